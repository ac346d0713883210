#pragma once

#include "Core/Jobs/FieldSource.h"
#include "Core/Jobs/LayerColumns.h"

namespace sluice {

/// Collective: marks the edges of a mesh's rim that are open, and gives their number. Files do not
/// tell them from coasts, so by default they are those that the model's own flow passes through, at
/// a few steps of the whole series. Throws the same Error on all ranks.
Index MarkOpenRims(const Communicator& ranks, const LayerColumns& columns, MeshRim choice,
                   Triangulation& mesh);

} // namespace sluice
