#pragma once

#include "Core/Model/CellSet.h"
#include "InSitu/Data/Scene.h"

namespace sluice::insitu {

/// Collective: this rank's cells that are no ghosts and that no finer ones cover, with the values
/// of one field. Of an unstructured mesh, only those of the highest dimension count. Throws the
/// same Error on all ranks.
CellSet CellSetOf(Scene& scene, std::size_t field);

} // namespace sluice::insitu
