vtk_module_add_module(Sluice::Readers
  CLASSES vtkSluiceReader)
sluice_finish_module(Readers)
