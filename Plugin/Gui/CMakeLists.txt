# ParaView 5.11 does not name its Qt.
if(NOT PARAVIEW_QT_MAJOR_VERSION)
  set(PARAVIEW_QT_MAJOR_VERSION 5)
endif()
find_package(Qt${PARAVIEW_QT_MAJOR_VERSION} REQUIRED COMPONENTS Widgets)

file(GLOB sources CONFIGURE_DEPENDS *.cxx *.h)
paraview_add_plugin(SluiceGui
  VERSION "${PROJECT_VERSION}"
  UI_INTERFACES pqSluiceInterface
  UI_RESOURCES Icons/Icons.qrc
  SOURCES ${sources})
target_link_libraries(SluiceGui PRIVATE Qt${PARAVIEW_QT_MAJOR_VERSION}::Widgets ParaView::pqApplicationComponents
  Sluice::Core SluiceWarnings)
set_target_properties(SluiceGui PROPERTIES UNITY_BUILD "${SLUICE_UNITY}" UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(SluiceGui PRIVATE $<$<CONFIG:Release>:-O1>)
# Its header has no guard in ParaView 5.13.
set_source_files_properties("${CMAKE_CURRENT_BINARY_DIR}/SluiceGuiPlugin.cxx" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
