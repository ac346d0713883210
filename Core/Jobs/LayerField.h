#pragma once

#include "Core/Jobs/FieldSource.h"
#include "Core/Jobs/LayerColumns.h"

namespace sluice {

/// A vector on the mesh of a cache's data set, ready to be traced.
struct LayerField {
  /// Collective. `step` is the first to be traced. Throws the same Error on all ranks.
  LayerField(const Communicator& ranks, BlockCache& cache, Index step,
             const TracedVariables& variables, const FieldRequest& request);

  std::shared_ptr<LayeredMesh> Mesh;
  std::optional<LayerColumns> Columns;
  std::optional<FlowDomain> Domain;
};

} // namespace sluice
