#pragma once

#include "Core/Analysis/Reducer.h"
#include "Core/Base/Buffer.h"
#include "Core/Parallel/Shuffle.h"

namespace sluice {

/// The running sums of all reducers for one array on one rank, over the time steps added so far.
class ArrayStatistics {
public:
  /// `array` has a real type. Throws std::bad_alloc.
  ArrayStatistics(ArrayDescriptor array, Index tuples, const AccumulationRule& rule);

  /// Several at a time take little longer than one, since the sums pass through memory only once.
  void Add(const std::vector<Sample>& samples);
  /// As Reducer::Add. Threads may add to different values at once. EndParts is due when all values
  /// have had their turn.
  void AddPart(const std::vector<Sample>& samples, Index from, Index to, Index count) const;
  void EndParts() { Fresh = false; }
  /// Collective: sends parts of `from`, which lies on `held` and may be null, and merges them into
  /// these sums, which lie on `wanted`.
  void Merge(const Communicator& ranks, const std::vector<Move>& moves, const ArrayStatistics* from,
             const Box& held, const Box& wanted);
  /// The results. `flags` is null, or the ghost array of the points.
  std::vector<DataArray> Finish(const std::uint8_t* flags = nullptr);
  /// The sums, each with its bytes per tuple.
  std::vector<Plane> State() const;

  ArrayDescriptor Of;
  Index Tuples;

private:
  void InParallel(const std::function<void(Index, Index)>& work) const;

  int Threads;
  /// Each with the place of its first in `Sums`.
  std::vector<std::pair<std::unique_ptr<Reducer>, std::size_t>> Reducers;
  std::vector<Buffer> Memory;
  std::vector<std::byte*> Sums;
  /// Nothing is written yet. The first sample sets the sums, which saves a pass over them.
  bool Fresh = true;
};

} // namespace sluice
