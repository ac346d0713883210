#pragma once

/**
 * @class vtkSluiceSurfaceFilter
 * @brief The base of the filters that cut a surface out of one step of a grid, loaded or on demand.
 */

#include "Bridge/vtkSluiceAlgorithm.h"
#include "Core/Jobs/GridSource.h"
#include "SluiceFiltersModule.h"

class vtkPolyData;

class SLUICEFILTERS_EXPORT vtkSluiceSurfaceFilter : public vtkSluiceAlgorithm {
public:
  vtkAbstractTypeMacro(vtkSluiceSurfaceFilter, vtkSluiceAlgorithm);

protected:
  vtkSluiceSurfaceFilter() : vtkSluiceAlgorithm("vtkPolyData") {}

  int FillInputPortInformation(int port, vtkInformation* information) override;
  int RequestUpdateExtent(vtkInformation*, vtkInformationVector** inputs,
                          vtkInformationVector*) override;
  int RequestData(vtkInformation*, vtkInformationVector** inputs,
                  vtkInformationVector* outputs) override;

#ifndef __VTK_WRAP__
  /// The ghost levels that it needs.
  virtual int GetMargin() const {
    return 0;
  }
  /// It takes a cell array to the points, which needs a ghost level more.
  virtual bool NeedsCellValues() {
    return false;
  }
  /// Takes up the properties. Only `isFirstPiece` warns. These three throw sluice::Error.
  virtual void Prepare(bool isFirstPiece) = 0;
  /// As sluice::Contour and sluice::ContourInSlabs.
  virtual sluice::Piece Cut(const sluice::Piece& grid, const sluice::Box& whole,
                            std::vector<sluice::Index>* cells) const = 0;
  virtual sluice::Piece CutOnDemand(sluice::GridSource& source, sluice::Index step, int part,
                                    int parts, const sluice::ProgressHook& progress,
                                    const sluice::PartOutlet& outlet) const = 0;
#endif

private:
  void Execute(vtkInformation* input, vtkInformation* request);
  /// `whole` is empty for a block of a composite input.
  void CutBlock(vtkDataSet* block, const sluice::Box& whole, vtkPolyData* output) const;
};
