#pragma once

#include "Readers/RunRecord.h"

#include <nlohmann/json_fwd.hpp>

namespace sluice {

/// The ranks' runs on one clock, and which compartment took which steps, for the GUI's panel.
nlohmann::json DescribeActivities(const std::vector<RunRecord>& ranks);

template <typename Archive>
void serialize(Archive& archive, TakenSteps& turn) {
  archive(turn.Ranks, turn.Steps, turn.Begin, turn.End);
}

template <typename Archive>
void serialize(Archive& archive, RunRecord& record) {
  Activities& when = record.When;
  archive(record.Did, record.Saved, when.Seconds, when.SlotSeconds, when.Read, when.Compute,
          when.OnlyRead, when.Idle, when.Turns);
}

} // namespace sluice
