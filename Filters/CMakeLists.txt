vtk_module_add_module(Sluice::Filters
  CLASSES vtkSluiceContour vtkSluiceStreamTracer vtkSluiceTemporalStatistics
  SOURCES LineOutput.cxx MergeTallies.cxx SurfaceOutput.cxx SweptTally.cxx Tally.cxx)
sluice_finish_module(Filters)
