#pragma once

#include "Core/Analysis/ArrayStatistics.h"
#include "InSitu/Data/Snapshot.h"

#include <map>

namespace sluice::insitu {

/// One rank's running sums of all fields over the steps of one period.
class PeriodSums {
public:
  /// On the mesh of `data`, with no step yet.
  PeriodSums(const Snapshot& data, AccumulationRule rule);

  /// Whether it has the same parts and fields.
  bool Fits(const Snapshot& data) const;
  void Add(const Snapshot& data);

  /// Copies a step whose weight is not known yet, and gives the bytes.
  Index Hold(std::size_t number, const Snapshot& data);
  /// Adds it, if it is held.
  void Release(std::size_t number, double weight);

  /// The memory of the sums and the copies, as fields.
  Snapshot State();
  /// They point into `values`.
  Snapshot Results(std::vector<DataArray>& values);

private:
  struct StepCopy {
    Scratch Memory;
    /// As `Sums`.
    std::vector<View> Values;
  };

  const AccumulationRule Rule;
  const std::string Fingerprint;
  const std::vector<ArrayDescriptor> Forms;
  /// The step with no field, packed.
  Buffer Mesh;
  /// By part, field and component.
  std::vector<ArrayStatistics> Sums;
  std::map<std::size_t, StepCopy> Held;
  /// The last that was released, since new memory is slow to fill.
  StepCopy Spare;
};

} // namespace sluice::insitu
