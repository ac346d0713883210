#pragma once

#include "Core/Catalog/HeaderList.h"
#include "Core/Catalog/Placement.h"
#include "Core/Formats/Decoding.h"
#include "Core/Model/Quantity.h"
#include "Core/Model/Units.h"

#include <functional>

namespace sluice {

/// One variable through all the files that have it, which may split its time and its space.
struct Series : Quantity {
  /// The variable in one of the files, with that file's header.
  struct Part : FileVariable {
    Decoding Decode;
  };
  struct Form : VariableForm {
    /// To the units of the series.
    Conversion ToUnits;
  };

  Precision Type = Precision::Single;
  Index Components = 1;
  /// The places that a value may be in, of which the first valid one counts.
  Index Slots = 1;
  std::array<Axis, 3> Axes;
  std::shared_ptr<const Placement> Placed;
  HeaderList Files;
  std::vector<Form> Forms;
  /// It stands for all, and is the only part that has its `Times`.
  Part First;
  /// Besides those of its placement.
  std::vector<std::string> Warnings;
  /// Why it cannot be read; empty if it can.
  std::vector<std::string> Problems;
  /// What Change was given.
  std::vector<std::function<void(Part&)>> Changes;

  const std::vector<double>& Times() const { return Placed->Times; }
  /// One of the placement's parts. This may have to expand its file's header.
  Part Open(std::size_t part) const;
  /// Changes all parts, each as it is opened.
  void Change(const std::function<void(Part&)>& change);
};
using SeriesRef = std::shared_ptr<const Series>;

/// The arrays of some files, in the order in which they first appear. `units` are as for
/// OrderSteps.
std::vector<SeriesRef> AssembleSeries(const HeaderList& files, const FileSurvey& survey,
                                      std::optional<TimeUnits>& units);

} // namespace sluice
