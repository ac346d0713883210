#pragma once

#include "Core/Advection/Layers/LayeredMesh.h"
#include "Core/Jobs/TracedFields.h"
#include "Core/Jobs/VertexValues.h"

namespace sluice {

/// Makes the blocks of a LayeredMesh from a data set's fields.
class LayerColumns {
public:
  /// Completes `mesh`, which must outlive it, as must the cache.
  LayerColumns(BlockCache& cache, const TracedVariables& variables, LayeredMesh& mesh);

  /// Collective: fills the block of each patch. On one rank, any thread may call it. Throws the
  /// same Error on all.
  void Fill(Index step, const std::vector<std::pair<BlockId, std::byte*>>& blocks,
            const Communicator& ranks) const;

  std::size_t BytesOf(BlockId patch) const {
    return Mesh.PatchVertices[patch].size() * Mesh.Rows * Mesh.Width * SizeOf(Type) +
           Block::Padding;
  }
  /// The runs of nodes, and then of faces, that are read as one and that a patch needs.
  const std::vector<Index>& StripsOf(BlockId patch) const { return Strips[patch]; }
  const Stencils& StencilsOf(const Field& field) const { return *Weights[field.OnCells]; }

  BlockCache& Cache;
  const LayeredMesh& Mesh;
  /// The vector's, of which the last may be null; and then what else is sampled.
  std::vector<const Field*> Fields;
  Precision Type;
  /// The heights of the levels and of the faces around them, if all columns have the same.
  std::vector<double> Levels;
  std::vector<double> Faces;

private:
  template <typename Value>
  class Batch;

  std::array<std::optional<Stencils>, 2> Weights;
  /// Per patch.
  std::vector<std::array<PlaceList, 2>> Places;
  std::vector<std::vector<Index>> Strips;
};

} // namespace sluice
