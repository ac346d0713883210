/**
 * @class vtkSluiceContour
 * @brief Isosurfaces of a grid, or isolines of a flat one, that leave out invalid cells.
 *
 * Behind a vtkSluiceReader that loads on demand, it reads the grid a part at a time.
 * Plugin/TimeSeries.xml and docs/reference.md describe the properties.
 */
#pragma once

#include "Core/Jobs/Contour.h"
#include "Filters/vtkSluiceSurfaceFilter.h"
#include "SluiceFiltersModule.h"

class SLUICEFILTERS_EXPORT vtkSluiceContour : public vtkSluiceSurfaceFilter {
public:
  static vtkSluiceContour* New();
  vtkTypeMacro(vtkSluiceContour, vtkSluiceSurfaceFilter);

  sluiceListMacro(Value, Values, double, Settings.Levels);
  sluiceSetMacro(ComputeNormals, int, Settings.Normals);
  sluiceSetMacro(ComputeScalars, int, Settings.Scalars);

protected:
  vtkSluiceContour() = default;

#ifndef __VTK_WRAP__
  int GetMargin() const override {
    return Settings.Normals ? 1 : 0;
  }
  bool NeedsCellValues() override;
  void Prepare(bool isFirstPiece) override;
  sluice::Piece Cut(const sluice::Piece& grid, const sluice::Box& whole,
                    std::vector<sluice::Index>* cells) const override {
    return sluice::Contour(grid, whole, Settings, cells);
  }
  sluice::Piece CutOnDemand(sluice::GridSource& source, sluice::Index step, int part, int parts,
                            const sluice::ProgressHook& progress,
                            const sluice::PartOutlet& outlet) const override {
    return sluice::ContourInSlabs(source, step, part, parts, Settings, progress, outlet);
  }
#endif

private:
  sluice::ContourSettings Settings;
};
