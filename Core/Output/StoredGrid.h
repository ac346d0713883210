#pragma once

#include "Core/Model/Piece.h"
#include "Core/Output/Provenance.h"
#include "Core/Parallel/Communicator.h"

namespace sluice {

/// Collective. A piece of the source's grid that is drawn at true heights or as a cylinder goes
/// back to the axes that the files have, since that is how CF stores it. Any other stays as it is.
/// `step` is one of the provenance's.
Piece OnStoredAxes(const Communicator& ranks, const Provenance& provenance, Index step, Piece grid);

/// The values of one of a source's fields, x fastest, read on this rank alone and with no cache.
std::vector<double> ReadUncached(const DataSet& data, const Field& field, Index step,
                                 const Box& box);

} // namespace sluice
