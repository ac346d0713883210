#pragma once

#include <QStringList>

#include <vector>

class vtkSMProxy;

namespace sluice {

/// The times, variables and bounds of the data, as choices for property widgets. Empty if unknown.
struct Offer {
  /// Of a filter's input, or of all that a reader's files have.
  static Offer For(vtkSMProxy* proxy);
  /// On the calendar of that data. NaN if the text is no date there, and empty if it has none.
  static double TimeOf(vtkSMProxy* proxy, const QString& date);
  static QString DateOf(vtkSMProxy* proxy, double time);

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
