#pragma once

// Tracing through a mesh of any cells that is in memory, in pieces on several ranks.

#include "Core/Advection/Meshes/MeshLayout.h"
#include "Core/Jobs/FieldSource.h"

namespace sluice {

/// Collective: the domain of a mesh, by its first step. `units` has the axes' names and units.
/// `arrays` are those of `own`: the vector that `velocity` names, and then the sampled ones. Throws
/// the same InputError on all ranks.
FlowDomain DomainOfMesh(const Communicator& ranks, const CellSet& own,
                        const std::vector<ArrayDescriptor>& arrays, Geometry units,
                        const Velocity& velocity, const FieldRequest& request, Report& report);

/// Collective: the blocks of one step. Each is put together from the ranks that have its cells when
/// a particle reaches it, and kept within `budget`. `type` is that of the records.
std::shared_ptr<BlockSource> OpenMeshBlocks(const Communicator& ranks, const FlowDomain& domain,
                                            std::shared_ptr<const CellSet> own, Precision type,
                                            std::size_t budget, Report& report);

} // namespace sluice
