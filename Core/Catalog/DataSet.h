#pragma once

#include "Core/Catalog/Slice.h"
#include "Core/Grid/Geometry.h"
#include "Core/Grid/Quantity.h"

namespace sluice {

/// The name of the array that is assembled from a vector's components.
constexpr const char* VectorName = "Vectors";

/// A variable on the data set's grid, through all time steps.
struct Field : Quantity {
  Precision Type = Precision::Single;
  /// At the first step.
  Slice First;
  /// -1 if it does not change with time.
  int TimeDimension = -1;
};

/// What the user wants from the files.
struct Selection {
  /// Nothing means all arrays on the main grid.
  std::optional<std::vector<std::string>> Arrays;
  /// Empty means those that we find.
  std::vector<std::string> VectorComponents;
  double VerticalScale = 1;
};

/// Files understood as variables on one grid through time.
struct DataSet {
  /// For messages.
  std::string Name;
  Geometry Grid;
  /// Ascending; empty if the data has no time.
  std::vector<double> Times;
  /// Each step's index in the file.
  std::vector<Index> StoredSteps;
  /// All that are on the grid, selected or not.
  std::vector<Field> Fields;
  /// The fields along x, y and z that make `Vectors`. Empty where there is none.
  std::array<std::string, 3> Vector;
  /// The selected arrays that are on the grid.
  std::vector<std::string> Selected;
  /// What we assumed or left out.
  std::vector<std::string> Warnings;

  bool HasVector() const { return !Vector[0].empty() || !Vector[1].empty(); }
  /// Throws InputError that lists the fields there are.
  const Field& GetField(const std::string& name) const;
  /// The fields of an array: one, or for `Vectors` three, null where it has no component.
  /// Throws InputError.
  std::vector<const Field*> ComponentsOf(const std::string& array) const;
  /// The last step at or before `time`, or the first.
  Index StepAt(double time) const;
  /// Where the values of a step are. Points that no slice covers are invalid.
  std::vector<Slice> SlicesOf(const Field& field, Index step) const;
};

/// The precision that holds all of `fields`, of which some may be null.
Precision CommonPrecision(const std::vector<const Field*>& fields);

} // namespace sluice
