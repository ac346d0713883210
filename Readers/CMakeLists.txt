vtk_module_add_module(Sluice::Readers
  CLASSES vtkSluiceReader vtkSluiceSeedReader)
sluice_finish_module(Readers)
