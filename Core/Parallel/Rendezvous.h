#pragma once

#include "Core/Parallel/Communicator.h"

#include <cstdint>

namespace sluice {

enum class Meeting { Met, OtherPurposes, SomeAbsent };

/// Finds out whether all ranks of `comm` are about to do the same thing. It is not collective:
/// ranks that never call it cost the others `patienceSeconds`, and nothing else.
///
/// They have `Met` either on all ranks of `comm`, which then all gave the same `purpose`, or on
/// none. A pipeline may run a reader on any subset of ranks, so the reader asks this before it does
/// anything collective, and otherwise works alone.
///
/// Its messages may stay unreceived, so nobody else may receive with MPI_ANY_TAG on `comm`.
Meeting Rendezvous(MPI_Comm comm, std::uint64_t purpose, double patienceSeconds);

} // namespace sluice
