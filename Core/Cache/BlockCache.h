#pragma once

#include "Core/BlockIO/MemoryTier.h"
#include "Core/Cache/DiskTier.h"
#include "Core/Cache/FieldReads.h"
#include "Core/Cache/ReadAhead.h"
#include "Core/Catalog/DataSet.h"
#include "Core/Parallel/Communicator.h"
#include "Core/Parallel/Table.h"

namespace sluice {

/// A field's values in memory, or a place for them.
struct FieldView {
  const Field* Of;
  View Values;
};

/// One rank's way to a data set's values: RAM, then local disk, then the source.
class BlockCache {
public:
  BlockCache(std::shared_ptr<const DataSet> data, CacheSettings settings);

  const DataSet& Data() const { return *Set; }
  const std::shared_ptr<const DataSet>& SharedData() const { return Set; }
  const CacheSettings& GetSettings() const { return Settings; }
  std::size_t Budget() const { return Settings.MemoryBudget; }
  /// Whether whole steps go to the disk tier.
  bool KeepsSteps() const {
    return Settings.Disk == DiskMode::On || Settings.Disk == DiskMode::StageAll;
  }
  /// The figures and warnings of all that goes through this cache.
  Report& GetReport() { return Counts; }

  /// Collective: fills `targets` with a step's values, and starts to read the likely next step.
  /// All ranks name the same fields in the same order, with an empty view where they want nothing.
  /// Throws the same Error on all.
  void Read(Index step, const std::vector<FieldView>& targets, const Communicator& ranks = {});

  /// The same on this rank alone, and with nothing read ahead.
  void ReadOnly(Index step, const std::vector<FieldView>& targets);
  /// Collective: fills the targets of requests from any steps, and reads nothing ahead. True if
  /// that took the source. Throws the same Error on all ranks.
  bool ReadAside(const std::vector<Request>& requests, const Communicator& ranks);
  /// On this rank alone: fills the targets of each of `steps`, all in one go, so that a chunk that
  /// has several is inflated once. `again`: other parts of the same chunks will be read, so the
  /// disk tier keeps them if that pays. Throws Error.
  void ReadTile(const std::vector<Index>& steps, const std::vector<std::vector<FieldView>>& targets,
                bool again);
  /// Collective, with nothing read ahead. On one rank it is thread-safe, and `again` is as above.
  void ReadScattered(Index step, const std::vector<FieldView>& targets, bool again,
                     const Communicator& ranks);
  /// For `bytes` that are needed again. They stay in memory if they fit in a quarter of the budget.
  std::shared_ptr<ScratchFile> OpenScratch(double bytes = HUGE_VAL) const;
  /// Collective: the values of each field on `box`, or on its columns if the field is flat.
  std::vector<std::vector<double>> ReadFields(const std::vector<const Field*>& fields, Index step,
                                              const Box& box, const Communicator& ranks = {});
  /// Collective: those of all columns, as the reader puts them out. Empty if the grid has none.
  std::array<Table<double>, 2> ReadLonLat(Index step, const Communicator& ranks = {});
  /// Collective: the points of `box` of a structured grid at a step.
  std::vector<Vector3> ReadPoints(Index step, const Box& box, const Communicator& ranks = {});

  /// Collective: the least and the greatest of the true heights at a step, outer faces included.
  Range RangeOfHeights(Index step, const Communicator& ranks = {});

  /// Says which step will be read after the next one, or that none will, in place of a guess.
  void Expect(std::optional<Index> step) { Promise = step.value_or(-1); }
  void GuessAgain() { Promise.reset(); }

  /// Under DiskMode::StageAll, copies a step of `fields` to the disk tier. Throws Error.
  void Stage(const std::vector<const Field*>& fields, Index step,
             const std::function<void(double)>& progress);

  /// The usual blocks of the grid.
  const Blocking& GetBlocking() const { return Blocks; }
  /// Blocks of whole columns, of a grid of `shape` with so many bytes at each point.
  Blocking ColumnBlocking(const Index3& shape, Index pointBytes) const;

  /// The blocks of `fields` at a step. Those that lie within `loaded`, values of that step which
  /// must outlive the result and be padded as a block is, are taken from there. Throws BudgetError
  /// if a block cannot fit.
  std::unique_ptr<BlockSource> Open(const std::vector<const Field*>& fields, Index step,
                                    const Blocking& blocks,
                                    const std::vector<FieldView>& loaded = {});

  /// For blocks that others make of these values, and the first number of their keys.
  MemoryTier& GetMemory() { return Memory; }
  int NumberOf(const std::string& content) {
    return Contents.try_emplace(content, Contents.size()).first->second;
  }

  /// Closes files, and frees I/O buffers unless a step is read ahead; blocks stay. No source may be
  /// open.
  void EndRun();

private:
  friend class CachedBlocks;
  friend class Sweep;

  /// How the budget is spent.
  struct Shares {
    std::size_t Reading;
    std::size_t Staging;
    std::size_t Blocks;
  };
  static Shares Divide(const DataSet& data, std::size_t budget);
  /// Throws BudgetError if a chunk is too large.
  FieldReads ReadsFor(const std::vector<const Field*>& fields, Index step,
                      const std::optional<Box>& within = {}) const;
  /// Those for `targets`, which are added to them.
  FieldReads ReadsInto(const std::vector<FieldView>& targets, Index step,
                       const std::optional<Box>& within = {}) const;
  void ReadSource(const std::vector<const Field*>& fields, Index step,
                  const std::vector<Request>& requests, const Communicator& ranks);
  bool CanStage(const std::vector<Request>& requests) const;
  /// Whether whole steps, or large parts of them, go through the disk tier.
  bool Keeps(const std::vector<Request>& requests);

  const std::shared_ptr<const DataSet> Set;
  const CacheSettings Settings;
  const Shares Share;
  const Blocking Blocks;
  Report Counts;
  IoPool Threads;
  MemoryTier Memory;
  ChunkSpool Chunks{[this] { return OpenScratch(); }};
  SourceReader Source;
  DiskTier Disk;
  std::unique_ptr<ReadAhead> Ahead;
  /// The step last read whole, and how far it lay from the one before.
  std::optional<Index> LastStep;
  Index Pace = 1;
  std::optional<Index> Promise;
  /// Numbers the combinations of fields, step and blocking for the RAM tier's keys.
  std::map<std::string, int> Contents;
};

} // namespace sluice
