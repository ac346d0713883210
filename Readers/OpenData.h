#pragma once

#include "Core/Cache/BlockCache.h"
#include "Core/Catalog/Catalog.h"
#include "SluiceReadersModule.h"

#include <set>

namespace sluice {

/// The reader's properties that say what to read and how.
struct ReaderSettings {
  std::vector<std::string> FileNames;
  /// Whether each array is selected; empty for the default.
  std::map<std::string, bool> ArrayStatus;
  Selection Choice;
  CacheSettings Cache;
};

/// A reader's files, understood and ready to give blocks: what Sluice's filters get from it.
/// It redoes only as much as a change of the files or the settings calls for.
class SLUICEREADERS_EXPORT OpenData {
public:
  /// Throws Error, and then has no cache.
  void Update(const ReaderSettings& settings);
  /// Makes the next update scan the files again.
  void Forget();

  /// Null unless the last update succeeded.
  const std::shared_ptr<BlockCache>& Cache() const { return Blocks; }
  /// All arrays that can be selected, and those that are.
  const std::vector<Catalog::ArrayInfo>& Arrays() const { return Offered; }
  const std::vector<std::string>& Selected() const { return Chosen; }
  /// Those of the last update that were not given before.
  std::vector<std::string> TakeWarnings() { return std::exchange(Warnings, {}); }

private:
  std::optional<std::vector<std::string>> WantedArrays(const ReaderSettings& settings) const;

  std::vector<std::string> FileNames;
  std::unique_ptr<Catalog> Files;
  std::vector<Catalog::ArrayInfo> Offered;
  /// The names that any files of this reader have had.
  std::set<std::string> EverOffered;
  std::vector<std::string> Chosen;
  std::shared_ptr<BlockCache> Blocks;
  /// All that `Blocks` was made from, but for the files.
  std::string Recipe;
  std::vector<std::string> Warnings;
  std::vector<std::string> WarningsGiven;
};

} // namespace sluice
