function(sluice_finish_module name)
  vtk_module_link(Sluice::${name} PRIVATE Sluice::Core SluiceWarnings)
  set_target_properties(${name} PROPERTIES UNITY_BUILD "${SLUICE_UNITY}" UNITY_BUILD_BATCH_SIZE 0)
endfunction()

# ParaView adds the folder of a paraview.plugin as a subdirectory, so it is shown the link to ours
# that is in Plugin/.
paraview_plugin_scan(
  PLUGIN_FILES "${PROJECT_SOURCE_DIR}/Plugin/paraview.plugin"
  PROVIDES_PLUGINS plugins
  ENABLE_BY_DEFAULT ON)
paraview_plugin_build(
  PLUGINS ${plugins}
  RUNTIME_DESTINATION bin
  LIBRARY_DESTINATION lib
  LIBRARY_SUBDIRECTORY "${SLUICE_PLUGIN_SUBDIR}"
  INSTALL_HEADERS OFF)
