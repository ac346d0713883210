#pragma once

#include "Core/Advection/Space.h"
#include "Core/Grid/BlockSource.h"

namespace sluice {

/// The period of an axis that is said to be periodic. Some codes store the repeated last layer
/// and some leave it out, so this looks at the values: if the last layer equals the first, the
/// period is the axis's length; otherwise it is one cell more. It warns where the values cannot
/// tell. `blocks` must not wrap.
double MeasurePeriod(const Space& space, int axis, BlockSource& blocks, Report& report);

} // namespace sluice
