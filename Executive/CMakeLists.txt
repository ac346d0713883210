vtk_module_add_module(Sluice::Executive
  CLASSES vtkSluiceTeam
  SOURCES Borrowing.cxx GridPieces.cxx Recut.cxx TimeLoop.cxx Upstream.cxx
    vtkSluiceCompartmentPipeline.cxx)
sluice_finish_module(Executive)
