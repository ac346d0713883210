vtk_module_add_module(Sluice::Filters
  CLASSES vtkSluiceStreamTracer
  SOURCES LineOutput.cxx)
vtk_module_link(Sluice::Filters PRIVATE Sluice::Core SluiceWarnings)
