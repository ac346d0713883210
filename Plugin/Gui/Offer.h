#pragma once

#include <QStringList>

#include <vector>

class vtkSMProxy;

namespace sluice {

/// The times, variables and bounds of the data, as choices for property widgets. Empty if unknown.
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
