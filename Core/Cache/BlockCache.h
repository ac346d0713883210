#pragma once

#include "Core/Cache/DiskTier.h"
#include "Core/Cache/MemoryTier.h"
#include "Core/Catalog/DataSet.h"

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
  std::size_t Budget() const { return Settings.MemoryBudget; }
  /// The figures and warnings of all that goes through this cache.
  Report& GetReport() { return Counts; }

  /// Fills `targets` with a step's values, past the RAM tier. Throws Error.
  void Read(Index step, const std::vector<FieldView>& targets);

  /// Under DiskMode::StageAll, copies a step of `fields` to the disk tier. Throws Error.
  void Stage(const std::vector<const Field*>& fields, Index step,
             const std::function<void(double)>& progress);

  /// The blocks of `fields` at a step. Those that lie within `loaded`, values of that step which
  /// must outlive the result and be padded as a block is, are taken from there. Throws BudgetError
  /// if a block cannot fit.
  std::unique_ptr<BlockSource> Open(const std::vector<const Field*>& fields, Index step,
                                    const Flags3& wraps, const std::vector<FieldView>& loaded = {});

  /// Closes files and frees I/O buffers; blocks stay. No source may be open.
  void EndRun();

private:
  friend class CachedBlocks;

  /// How the budget is spent.
  struct Shares {
    std::size_t Reading;
    std::size_t Staging;
    std::size_t Blocks;
  };
  static Shares Divide(const DataSet& data, std::size_t budget);
  /// One request per field, with no targets. Throws BudgetError if a chunk is too large.
  std::vector<ReadRequest> RequestsFor(const std::vector<const Field*>& fields, Index step) const;
  bool CanStage(const std::vector<ReadRequest>& requests) const;

  const std::shared_ptr<const DataSet> Set;
  const CacheSettings Settings;
  const Shares Share;
  const Blocking Blocks;
  Report Counts;
  IoPool Threads;
  SourceReader Source;
  DiskTier Disk;
  MemoryTier Memory;
  /// Numbers the combinations of fields, step and wrapping for the RAM tier's keys.
  std::map<std::string, int> Contents;
};

} // namespace sluice
