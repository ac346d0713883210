install(FILES LICENSE README.md DESTINATION "${CMAKE_INSTALL_DOCDIR}")
install(DIRECTORY docs Examples DESTINATION "${CMAKE_INSTALL_DOCDIR}" PATTERN __pycache__ EXCLUDE)
if(SLUICE_QT)
  install(FILES Plugin/Gui/sluice.desktop DESTINATION share/applications)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The Sluice developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "ParaView plugins for gridded data that is too big or too slow to read")
set(CPACK_PACKAGE_DESCRIPTION "Reads series of NetCDF, HDF5 and raw files in parallel, traces fields larger than
memory, takes the statistics and isosurfaces of every step, and analyses in situ.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

# What no library names. A plugin loads only in the minor version that it was built for.
set(depends openmpi-bin libudunits2-data)
if(SLUICE_PLUGIN)
  math(EXPR next "${ParaView_VERSION_MINOR} + 1")
  list(APPEND depends python3-paraview
    "paraview (>= ${ParaView_VERSION_MAJOR}.${ParaView_VERSION_MINOR})"
    "paraview (<< ${ParaView_VERSION_MAJOR}.${next}~)")
  if(SLUICE_QT AND PARAVIEW_QT_MAJOR_VERSION EQUAL 6)
    list(APPEND depends qt6-svg-plugins)
  endif()
endif()
list(JOIN depends ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS gmt-gshhg-low)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "xvfb, python3-netcdf4, libncarg-data")
include(CPack)
