#pragma once

#include "Core/Jobs/LayerColumns.h"
#include "Core/Model/StepSource.h"

namespace sluice {

/// The blocks of a LayeredMesh through time, kept in the cache's RAM tier. `columns` must outlive
/// the result.
std::unique_ptr<StepSource> MakeLayerSteps(const LayerColumns& columns);

} // namespace sluice
