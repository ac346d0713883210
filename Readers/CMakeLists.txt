vtk_module_add_module(Sluice::Readers
  CLASSES vtkSluiceReader
  SOURCES Arrays.cxx Boundary.cxx CurvedOutput.cxx GridOutput.cxx NewGrid.cxx OpenData.cxx Piece.cxx
          RunRecord.cxx Trap.cxx)
sluice_finish_module(Readers)
