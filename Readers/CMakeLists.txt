vtk_module_add_module(Sluice::Readers
  CLASSES vtkSluiceReader
  SOURCES Boundary.cxx CurvedOutput.cxx GridOutput.cxx OpenData.cxx)
vtk_module_link(Sluice::Readers PRIVATE Sluice::Core SluiceWarnings)
