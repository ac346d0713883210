#pragma once

#include "Core/Advection/Evaluators/FlowDomain.h"
#include "Core/Formats/Pack.h"
#include "Core/Model/View.h"

namespace sluice {

/// The fractions of a block's particles that leave through each face: forward, and backward.
using ExitShares = std::array<std::array<float, FaceCount>, 2>;

/// Finds where the flow leaves some `blocks`, and adds that to their `shares`. `values` has the
/// vector's components on all their points. The blocks must not wrap.
///
/// Seeds fill a block evenly, and are traced both ways until they leave it. Each counts by the
/// inverse of the length of its path, so that the shares are those of the lines that enter.
void SurveyExits(const FlowDomain& domain, const Blocking& blocking,
                 const std::vector<BlockId>& blocks, const std::vector<View>& values, int threads,
                 std::vector<ExitShares>& shares);

} // namespace sluice
