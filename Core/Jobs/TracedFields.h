#pragma once

// What the blocks hold that particles move through, where that is not simply the stored variables.

#include "Core/Advection/Evaluators/FlowDomain.h"
#include "Core/Jobs/Nest.h"

namespace sluice {

/// The variables that a tracer reads.
struct TracedVariables {
  /// Null where the vector has no component.
  std::array<const Field*, 3> Vector{};
  std::vector<const Field*> Samples;
  /// The vertical diffusivity, or null.
  const Field* Mixing = nullptr;
  /// Particles diffuse along z, for which blocks must have whole columns.
  bool MixesVertically = false;
  bool Vorticity = false;

  /// Those that the vector has.
  std::vector<const Field*> Components() const {
    std::vector<const Field*> fields;
    std::copy_if(Vector.begin(), Vector.end(), std::back_inserter(fields),
                 [](const Field* field) { return field; });
    return fields;
  }
};

struct TracedFields {
  /// The `count` outputs of a derivation. `name` tells them from those of others in the cache.
  TracedFields(const std::shared_ptr<const Derivation>& derivation, std::size_t count,
               const std::string& name, Precision type, const Blocking& blocks);

  /// In the order of a block's components.
  std::vector<Field> Fields;
  Blocking Blocks;
};

/// For linear interpolation: the variables on all levels, with true heights if there are such, and
/// then with one more level at the bottom and at the top. Completes `domain`, which is that of the
/// nest's columns. Nothing if the stored variables serve as they are.
std::optional<TracedFields> LevelFields(const BlockCache& cache, const TracedVariables& variables,
                                        const Nest& nest, FlowDomain& domain);

/// Whether the vector lies on the faces or the corners of the model's cells.
bool IsStaggered(const DataSet& data, const TracedVariables& variables);

/// For such a vector: why it cannot be interpolated by its fluxes; or empty.
std::string WhyNoFluxes(const DataSet& data, const TracedVariables& variables, const Nest& nest,
                        const FlowDomain& domain);

/// Collective: the blocks of a FluxGrid, which it gives to `domain`. `points` are those of the
/// columns of a grid that is structured in a plane. Throws the same Error on all ranks.
TracedFields FluxFields(const Communicator& ranks, BlockCache& cache, Index step,
                        const TracedVariables& variables, const Nest& nest,
                        const Table<Vector3>& points, bool mapFactor, FlowDomain& domain);

} // namespace sluice
