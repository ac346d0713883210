#pragma once

/**
 * @class vtkSluiceSlice
 * @brief Cuts a grid with a plane. Of a grid that is on demand, it reads only what it cuts.
 *
 * Plugin/Looking.xml and docs/reference.md describe the properties.
 */

#include "Core/Jobs/Slicing.h"
#include "Filters/vtkSluiceSurfaceFilter.h"
#include "SluiceFiltersModule.h"

#include <vtkPlane.h>
#include <vtkSmartPointer.h>

class SLUICEFILTERS_EXPORT vtkSluiceSlice : public vtkSluiceSurfaceFilter {
public:
  static vtkSluiceSlice* New();
  vtkTypeMacro(vtkSluiceSlice, vtkSluiceSurfaceFilter);

  vtkSetSmartPointerMacro(Plane, vtkPlane);
  vtkMTimeType GetMTime() override {
    return std::max(Superclass::GetMTime(), Plane ? Plane->GetMTime() : 0);
  }

protected:
  vtkSluiceSlice() = default;

#ifndef __VTK_WRAP__
  void Prepare(bool isFirstPiece) override;
  sluice::Piece Cut(const sluice::Piece& grid, const sluice::Box& whole,
                    std::vector<sluice::Index>* cells) const override {
    return sluice::CutWithPlane(grid, whole, Settings, cells);
  }
  sluice::Piece CutOnDemand(sluice::GridSource& source, sluice::Index step, int part, int parts,
                            const sluice::ProgressHook& progress,
                            const sluice::PartOutlet& outlet) const override {
    return sluice::CutWithPlane(source, step, part, parts, Settings, progress, outlet);
  }
#endif

private:
  vtkSmartPointer<vtkPlane> Plane;
  sluice::SlicePlane Settings;
};
