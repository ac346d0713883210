vtk_module_add_module(Sluice::Support
  CLASSES vtkSluiceMonitor vtkSluiceRecipeHelper vtkSluiceSurvey vtkSMSluiceInputDomain
  SOURCES LoadGui.cxx RunSummary.cxx)
vtk_module_link(Sluice::Support PRIVATE nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
sluice_finish_module(Support)
