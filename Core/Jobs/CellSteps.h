#pragma once

#include "Core/Jobs/FieldSource.h"
#include "Core/Jobs/TracedFields.h"
#include "Core/Model/CellSet.h"

#include <deque>

namespace sluice {

/// The flow on a mesh of VTK's cells that is in files. Each rank holds its share of two steps.
class CellSteps : public StepSource {
public:
  /// All three must outlive it.
  CellSteps(BlockCache& cache, const TracedVariables& variables, const FlowDomain& domain)
      : Cache(cache), Variables(variables), Domain(domain) {}

  /// Collective. Throws the same Error on all ranks.
  static FlowDomain DomainOf(const Communicator& ranks, BlockCache& cache,
                             const TracedVariables& variables, const FieldRequest& request);

  std::shared_ptr<BlockSource> Open(const Communicator& ranks, Index step) override;

private:
  BlockCache& Cache;
  const TracedVariables& Variables;
  const FlowDomain& Domain;
  std::deque<std::pair<Index, std::shared_ptr<BlockSource>>> Kept;
};

} // namespace sluice
