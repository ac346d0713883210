# What several proxies share is pasted in, since a panel would show inherited properties first.
foreach(part AnySource ContourBy Integration Isosurfaces Recording Report Time)
  file(READ Parts/${part}.xml ${part})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS Parts/${part}.xml)
endforeach()
foreach(file Reader.xml Tracers.xml TimeTracers.xml TimeSeries.xml Statistics.xml Looking.xml Fractal.xml)
  configure_file(${file} ${file} @ONLY)
  list(APPEND proxies "${CMAKE_CURRENT_BINARY_DIR}/${file}")
endforeach()

sluice_can_make_help(help)
set(folders Bridge Readers Executive Filters Writers Plugin/Support)
list(TRANSFORM folders REPLACE "(.*/)?(.+)" "Sluice::\\2" OUTPUT_VARIABLE names)
list(TRANSFORM folders REPLACE ".+" "${PROJECT_SOURCE_DIR}/\\0/vtk.module" OUTPUT_VARIABLE files)
paraview_add_plugin(Sluice
  VERSION "${PROJECT_VERSION}"
  MODULES ${names}
  MODULE_FILES ${files}
  SERVER_MANAGER_XML ${proxies} Gui.xml
  REQUIRED_ON_CLIENT
  EXTRA_INCLUDES Plugin/Support/LoadGui.h Bridge/ScriptErrors.h
  INITIALIZERS sluice::LoadGui sluice::RecordErrorsOfServers
  XML_DOCUMENTATION ${help})
target_include_directories(Sluice PRIVATE "${PROJECT_SOURCE_DIR}")

file(GLOB modules CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" sluice/*.py)
foreach(module IN LISTS modules)
  configure_file("${module}" "${PROJECT_BINARY_DIR}/${SLUICE_PYTHON_DIR}/${module}" COPYONLY)
endforeach()
install(FILES ${modules} DESTINATION "${SLUICE_PYTHON_DIR}/sluice")
