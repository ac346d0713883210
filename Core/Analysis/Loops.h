#pragma once

// The inner loops of this folder, built once per CPU type.

#include "Core/Analysis/Accumulator.h"

namespace sluice {

/// As Accumulator::AddPart. With `fresh`, the parts are first emptied there.
void AddSamples(const Accumulator::Parts& parts, Precision type,
                const std::vector<Accumulator::Sample>& samples, Index from, Index to, Index count,
                bool fresh);

void MergeParts(const Accumulator::Parts& into, const Accumulator::Parts& other, Precision type,
                Index from, Index to, Index count);

void FinishParts(const Accumulator::Parts& parts, Precision type, Statistic statistic,
                 void* results, Index begin, Index end);

/// Sets one bit per value, from the lowest of the first word on: whether it is at or above
/// `level`, and whether it is finite. The rest of the last word is 0.
void ClassifyRow(const void* values, Precision type, Index count, double level,
                 std::uint64_t* above, std::uint64_t* valid);

} // namespace sluice
