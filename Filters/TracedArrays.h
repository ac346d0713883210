#pragma once

#include "Core/Jobs/FieldSource.h"
#include "Core/Model/DataArray.h"

class vtkDataObject;

namespace sluice {

/// The arrays of a VTK input that a tracer takes, and how it must go through that input.
struct TracedArrays {
  /// Collective. Sets the request's vector if it names none. Throws the same InputError on all
  /// ranks.
  TracedArrays(const Communicator& ranks, vtkDataObject* data, FieldRequest& request);

  /// The vector, and then the sampled ones.
  std::vector<ArrayDescriptor> All;
  Precision Type = Precision::Single;
  /// It is one grid, perhaps in pieces, with all of those on its points.
  bool AreOnOneGrid = true;
};

} // namespace sluice
