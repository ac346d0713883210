#pragma once

#include "InSitu/Data/Snapshot.h"

namespace sluice::insitu {

/// The properties of a script's SluiceReader that the simulation replaces.
struct ReaderChoice {
  std::string Grid;
  /// Empty for all.
  std::vector<std::string> Arrays;
};

/// The fields of the reader's grid, with the arrays that it would add: single components and
/// Vectors. No value is copied.
Snapshot AsRead(const Snapshot& given, const ReaderChoice& choice);

} // namespace sluice::insitu
