#pragma once

#include "Core/Advection/Evaluators/FlowDomain.h"
#include "Core/Formats/Pack.h"
#include "Core/Model/View.h"

namespace sluice {

/// The fractions of the lines through a block, by the face that they enter and the face that they
/// leave by. The last of each is for lines that start or end within it.
using Passages = std::array<std::array<float, FaceCount + 1>, FaceCount + 1>;

/// Their sums, as a pack keeps them.
Exits ExitsOf(const Passages& passages);

/// Finds how the flow passes some `blocks`, and adds that to their `shares`, which are in that
/// order. `values` has the vector's components on all their points. The blocks must not wrap.
///
/// Seeds fill a block evenly, and are traced both ways until they leave it. Each counts by the
/// inverse of the length of its path, so that the shares are those of the lines that enter.
void SurveyExits(const FlowDomain& domain, const Blocking& blocking,
                 const std::vector<BlockId>& blocks, const std::vector<View>& values, int threads,
                 std::vector<Passages>& shares);

} // namespace sluice
