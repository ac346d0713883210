#pragma once

#include "Core/Model/View.h"

namespace sluice {

/// Sets one bit per value, least significant first: in `above` if it is at or above the isovalue
/// `level`, and in `valid` if it is finite. The rest of the last word is 0.
void ClassifyRow(const void* values, Precision type, Index count, double level,
                 std::uint64_t* above, std::uint64_t* valid);

} // namespace sluice
