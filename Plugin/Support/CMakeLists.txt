vtk_module_add_module(Sluice::Support
  CLASSES vtkSluiceErrors vtkSluiceMonitor vtkSluiceRecipeHelper vtkSluiceSurvey vtkSMSluiceInputDomain
    vtkSMSluiceArrayListDomain vtkSMSluiceArraySelectionDomain vtkSMSluiceReaderProxy
  SOURCES LoadGui.cxx)
vtk_module_link(Sluice::Support PRIVATE ${CMAKE_DL_LIBS})
sluice_finish_module(Support)
