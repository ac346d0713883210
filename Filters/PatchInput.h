#pragma once

#include "Core/Model/Patches.h"
#include "Core/Model/Piece.h"

class vtkDataObject;

namespace sluice {

/// One scalar of a grid as patches: of one grid in pieces, or of blocks of image data, with levels
/// of refinement or without.
class PatchInput {
public:
  /// Collective. Throws the same InputError on all ranks.
  PatchInput(const Communicator& ranks, vtkDataObject* data, const std::string& name, bool onCells);

  std::optional<Hierarchy> Grid;
  /// This rank's, by their numbers.
  std::vector<View> Values;

private:
  View ViewOf(const Piece& piece, const std::string& name, bool onCells);

  std::vector<DataArray> Kept;
};

} // namespace sluice
