#pragma once

#include "Core/Grid/Box.h"
#include "Core/Parallel/Communicator.h"

namespace sluice {

/// Even bins. Each has its lower edge, and the last its upper one too, as in NumPy.
struct Histogram {
  std::vector<double> Edges;
  std::vector<Index> Counts;
};

/// Is given some values, and their count.
using ValueTaker = std::function<void(const double*, Index)>;

/// Collective. `values` hands all of this rank's to its argument. Those outside `range`, or not
/// finite, are not counted. Without a range it is that of the values, and there is no bin if there
/// is no value.
Histogram ComputeHistogram(const Communicator& ranks,
                           const std::function<void(const ValueTaker&)>& values, Index bins,
                           std::optional<Range> range);

} // namespace sluice
