#pragma once

#include "Core/Analysis/Reducer.h"
#include "Core/Base/Buffer.h"
#include "Core/Parallel/Shuffle.h"

namespace sluice {

/// The running sums of all reducers for one array on one rank, over the time steps added so far.
class ArrayStatistics {
public:
  /// `array` has a real type. With a `partner` it gives their covariance, and nothing else. Throws
  /// BudgetError.
  ArrayStatistics(ArrayDescriptor array, Index tuples, const AccumulationRule& rule,
                  std::optional<ArrayDescriptor> partner = {});
  /// Forgets all samples, to serve another part of the array that is no larger than its first.
  void Reset(Index tuples);
  /// The arrays that Finish gives, and the bytes per tuple of the sums.
  std::vector<ArrayDescriptor> Results() const;
  Index SumBytes() const;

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
  std::optional<ArrayDescriptor> Partner;
  Index Tuples;

private:
  void InParallel(const std::function<void(Index, Index)>& work) const;

  int Threads;
  /// Each with the place of its first in `Sums`.
  std::vector<std::pair<std::unique_ptr<Reducer>, std::size_t>> Reducers;
  Buffer Memory;
  std::vector<std::byte*> Sums;
  /// Nothing is written yet. The first sample sets the sums, which saves a pass over them.
  bool Fresh = true;
};

/// An array, and its partner in a covariance if it has one.
using Operands = std::pair<ArrayDescriptor, std::optional<ArrayDescriptor>>;

/// The two names in "u,v". Throws InputError.
std::array<std::string, 2> PairIn(const std::string& text);

/// Each of `arrays`, and then the rule's pairs. Throws InputError if it names others.
std::vector<Operands> OperandsOf(const std::vector<ArrayDescriptor>& arrays,
                                 const AccumulationRule& rule);

} // namespace sluice
