set(folders Readers Executive Filters Writers Plugin/Support)
list(TRANSFORM folders REPLACE "(.*/)?(.+)" "Sluice::\\2" OUTPUT_VARIABLE names)
list(TRANSFORM folders REPLACE ".+" "${PROJECT_SOURCE_DIR}/\\0/vtk.module" OUTPUT_VARIABLE files)
paraview_add_plugin(Sluice
  VERSION "${PROJECT_VERSION}"
  MODULES ${names}
  MODULE_FILES ${files}
  SERVER_MANAGER_XML Reader.xml Tracers.xml TimeTracers.xml TimeSeries.xml Fractal.xml Gui.xml
  REQUIRED_ON_CLIENT
  EXTRA_INCLUDES Plugin/Support/LoadGui.h
  INITIALIZERS sluice::LoadGui
  XML_DOCUMENTATION OFF)
target_include_directories(Sluice PRIVATE "${PROJECT_SOURCE_DIR}")

file(GLOB modules CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" sluice/*.py)
foreach(module IN LISTS modules)
  configure_file("${module}" "${PROJECT_BINARY_DIR}/${SLUICE_PYTHON_DIR}/${module}" COPYONLY)
endforeach()
install(FILES ${modules} DESTINATION "${SLUICE_PYTHON_DIR}/sluice")
