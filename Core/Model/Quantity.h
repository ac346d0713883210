#pragma once

#include <string>

namespace sluice {

/// What a variable's attributes say that it measures.
struct Quantity {
  std::string Name;
  std::string Units;
  std::string StandardName;
  /// "up", "down" or empty.
  std::string Positive;
  /// It is on the faces of a mesh, and not on its nodes.
  bool OnCells = false;

  bool IsDownward() const { return Positive == "down" || StandardName.rfind("downward", 0) == 0; }
};

} // namespace sluice
