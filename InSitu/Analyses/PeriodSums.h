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
  /// `elapsed` is the time since the period began, in the unit of a trend.
  void Add(const Snapshot& data, double elapsed);

  /// Copies a step whose weight is not known yet, and gives the bytes.
  Index Hold(std::size_t number, const Snapshot& data);
  /// Adds it, if it is held.
  void Release(std::size_t number, double weight, double elapsed);

  /// The memory of the sums and the copies, as fields.
  Snapshot State();
  /// They point into `values`.
  Snapshot Results(std::vector<DataArray>& values);

private:
  struct StepCopy {
    Scratch Memory;
    /// By part, field and component.
    std::vector<View> Values;
  };

  /// `components` are by part, field and component.
  void AddAll(const std::vector<View>& components, const Sample& when) const;
  ArrayStatistics SumsFor(const Operands& fields, Index count) const;
  /// Among the components of one part; their count, for a field that is not there.
  std::size_t FirstComponentOf(const ArrayDescriptor& field) const;

  const AccumulationRule Rule;
  const std::string Fingerprint;
  const std::vector<ArrayDescriptor> Forms;
  /// Each field, and then the pairs.
  const std::vector<Operands> Series;
  /// The step with no field, packed.
  Buffer Mesh;
  /// By part, series and component.
  std::vector<ArrayStatistics> Sums;
  std::map<std::size_t, StepCopy> Held;
  /// The last that was released, since new memory is slow to fill.
  StepCopy Spare;
};

} // namespace sluice::insitu
