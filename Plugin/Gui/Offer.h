#pragma once

#include <QStringList>

#include <vector>

class vtkSMProxy;

namespace sluice {

/// What the data offers to a reader's or a filter's properties. Empty where that is not known.
struct Offer {
  /// Of a filter's input, or of all that a reader's files have.
  static Offer For(vtkSMProxy* proxy);

  std::vector<double> Times;
  QStringList Dates;
  QStringList Variables;
  std::vector<double> Dimensions;
  /// As `Bounds` properties take them: on a globe, in longitude, latitude and z.
  std::vector<double> Bounds;
  std::vector<double> LongestSide;
  std::vector<double> MemoryBudget;
};

} // namespace sluice
