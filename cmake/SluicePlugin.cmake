option(SLUICE_QT "Build the dock panel, the widgets and the icons" "${PARAVIEW_USE_QT}")

function(sluice_finish_module name)
  vtk_module_link(Sluice::${name} PUBLIC Sluice::Core PRIVATE SluiceWarnings)
  set_target_properties(${name} PROPERTIES UNITY_BUILD "${SLUICE_UNITY}" UNITY_BUILD_BATCH_SIZE 0)
endfunction()

function(sluice_build_plugin folder destination)
  paraview_plugin_scan(
    PLUGIN_FILES "${PROJECT_SOURCE_DIR}/${folder}/paraview.plugin"
    PROVIDES_PLUGINS plugins
    ENABLE_BY_DEFAULT ON)
  paraview_plugin_build(
    PLUGINS ${plugins}
    RUNTIME_DESTINATION bin
    LIBRARY_DESTINATION lib
    LIBRARY_SUBDIRECTORY "${destination}"
    INSTALL_HEADERS OFF)
endfunction()

# ParaView adds the folder of a paraview.plugin as a subdirectory, so it is shown the link to ours
# that is in Plugin/.
sluice_build_plugin(Plugin "${SLUICE_PLUGIN_SUBDIR}")

# Outside PV_PLUGIN_PATH, since only the GUI is to load it.
if(SLUICE_QT)
  sluice_build_plugin(Plugin/Gui sluice/gui)
endif()
