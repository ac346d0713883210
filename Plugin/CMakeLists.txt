paraview_add_plugin(Sluice
  VERSION "${PROJECT_VERSION}"
  MODULES Sluice::Readers Sluice::Filters
  MODULE_FILES "${PROJECT_SOURCE_DIR}/Readers/vtk.module" "${PROJECT_SOURCE_DIR}/Filters/vtk.module"
  SERVER_MANAGER_XML Reader.xml StreamTracers.xml
  XML_DOCUMENTATION OFF)

file(GLOB modules CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" sluice/*.py)
foreach(module IN LISTS modules)
  configure_file("${module}" "${PROJECT_BINARY_DIR}/${SLUICE_PYTHON_DIR}/${module}" COPYONLY)
endforeach()
install(FILES ${modules} DESTINATION "${SLUICE_PYTHON_DIR}/sluice")
