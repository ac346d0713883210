vtk_module_add_module(Sluice::Filters
  CLASSES vtkSluiceAnnotateDate vtkSluiceAnomaly vtkSluiceCoastlines vtkSluiceContour
          vtkSluiceFractalDimension vtkSluiceFTLE
          vtkSluiceOverview vtkSluicePathTracer vtkSluiceSeriesFilter vtkSluiceSlice vtkSluiceSpatialStatistics
          vtkSluiceStreamTracer vtkSluiceSurfaceFilter vtkSluiceTemporalStatistics vtkSluiceTimeTracer vtkSluiceTracer
  SOURCES MergeAccumulators.cxx PatchInput.cxx PipelineFieldSource.cxx ResidentGrid.cxx SpatialInput.cxx
          TemporalAccumulator.cxx TracedArrays.cxx)
sluice_finish_module(Filters)
