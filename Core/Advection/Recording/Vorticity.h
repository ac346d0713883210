#pragma once

#include "Core/Advection/Integration/Kernels.h"

namespace sluice {

/// For a lane whose first stage has just been sampled.
Curl CurlAt(const IntegrationContext& context, const Batch& batch, int lane);

} // namespace sluice
