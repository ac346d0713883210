vtk_module_add_module(Sluice::Bridge
  CLASSES vtkSluiceAlgorithm
  SOURCES Arrays.cxx Boundary.cxx CallByName.cxx CellSets.cxx Consumers.cxx ErrorCapture.cxx FailedOutputs.cxx
          GridPieces.cxx NewGrid.cxx OnDemand.cxx Pieces.cxx Repartition.cxx RunRecord.cxx ScriptErrors.cxx
          StandIn.cxx)
sluice_finish_module(Bridge)
# It sets the exit status, after ParaView has unloaded its plugins.
vtk_module_link_options(Sluice::Bridge PRIVATE "LINKER:-z,nodelete")
