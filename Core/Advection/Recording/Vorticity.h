#pragma once

#include "Core/Advection/Integration/Kernels.h"

namespace sluice {

/// The true velocity along x, y and z, and its curl.
using Curl = std::array<Vector3, 2>;

/// For a lane whose first stage has just been sampled.
Curl CurlAt(const IntegrationContext& context, const Batch& batch, int lane);

} // namespace sluice
