#pragma once

#include "Core/Base/Report.h"
#include "Core/Formats/Pack.h"
#include "Core/Model/BlockSource.h"

#include <unordered_set>

namespace sluice {

/// Chooses which neighbours in a pack file to prefetch along with a block that is needed: those
/// that are expected to save most time, by the pack's flow graph. Thread-safe.
///
/// It keeps account, and stops guessing while its guesses have cost more than they have saved.
class PackGuide {
public:
  /// `blocks` are the reader's: the pack's, but that axes may wrap.
  PackGuide(const PackIndex& pack, Index recordBytes, const Blocking& blocks, Report& report);

  /// The other blocks of the run around `id`, the nearest first. `isHad`: a block is in memory, or
  /// on its way.
  std::vector<BlockId> RunAround(BlockId id, const BlockSource::Demand& wanted,
                                 const std::function<bool(BlockId)>& isHad);

  /// Says that a block is read; `guessed`, though nobody waits for it.
  void NoteRead(BlockId id, bool guessed);
  void NoteUse(BlockId id);
  bool WasRead(BlockId id) const;

private:
  /// The chance that particles in a block of the pack go on to each of the others.
  std::map<BlockId, double> Chances(BlockId from, int headings) const;

  const PackIndex& Pack;
  const Blocking Blocks;
  /// What a seek costs, in blocks that could be read meanwhile.
  const double SeekBlocks;
  Report& Counts;

  mutable std::mutex Lock;
  std::unordered_set<BlockId> Unused;
  std::vector<bool> Read;
  Index Used = 0;
  /// The slot after the last run.
  Index Head = -1;
};

} // namespace sluice
