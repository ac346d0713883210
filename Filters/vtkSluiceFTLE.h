/**
 * @class vtkSluiceFTLE
 * @brief The finite-time Lyapunov exponent of a series, on a lattice.
 *
 * Puts out image data; or a structured grid, if its input is drawn on a globe.
 */
#pragma once

#include "vtkSluiceTimeTracer.h"

class vtkDataSet;

class SLUICEFILTERS_EXPORT vtkSluiceFTLE : public vtkSluiceTimeTracer {
public:
  static vtkSluiceFTLE* New();
  vtkTypeMacro(vtkSluiceFTLE, vtkSluiceTimeTracer);

  sluiceSet3Macro(Dimensions, int, Lattice.Dimensions);
  sluiceSet6Macro(Bounds, double, Lattice.Bounds);

protected:
  vtkSluiceFTLE();

  int RequestDataObject(vtkInformation*, vtkInformationVector**, vtkInformationVector*) override;
  int RequestInformation(vtkInformation*, vtkInformationVector** inputs,
                         vtkInformationVector* outputs) override;
  int RequestData(vtkInformation*, vtkInformationVector** inputs,
                  vtkInformationVector* outputs) override;

private:
  /// Of the lattice; 0 along an axis if that cannot be told.
  sluice::Index3 GetShape();
  void Compute(const sluice::Communicator& ranks, vtkInformation* request);
  void PutOut(const sluice::Box& box, vtkDataSet* output) const;

  sluice::LatticeRequest Lattice;
  /// The last result, with a margin: filters downstream ask again for ghost levels.
  std::optional<sluice::Piece> Kept;
};
