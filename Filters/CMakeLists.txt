vtk_module_add_module(Sluice::Filters
  CLASSES vtkSluiceAnnotateDate vtkSluiceContour vtkSluiceFractalDimension vtkSluiceFTLE vtkSluicePathTracer
          vtkSluiceStreamTracer
          vtkSluiceTemporalStatistics vtkSluiceTimeTracer vtkSluiceTracer
  SOURCES Flow.cxx LineOutput.cxx MergeTallies.cxx PatchInput.cxx ResidentFlow.cxx ResidentGrid.cxx
          StoredFlow.cxx
          SurfaceOutput.cxx SweptTally.cxx Tally.cxx)
sluice_finish_module(Filters)
