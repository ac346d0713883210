#pragma once

#include "Core/Cache/BlockCache.h"
#include "Core/Catalog/Members.h"

#include <set>

namespace sluice {

/// The reader's properties that say what to read and how.
struct ReaderSettings {
  std::vector<std::string> FileNames;
  std::vector<std::string> Indices;
  std::vector<std::string> VectorComponents;
  /// Whether each array is selected; empty for the default.
  std::map<std::string, bool> ArrayStatus;
  Selection Choice;
  CacheSettings Cache;
};

/// Files that are scanned, understood as one data set, and ready to give its blocks. An update
/// redoes only as much as a change of the files or of the settings calls for.
class FileSource {
public:
  /// Gives the ranks that share the scanning. It is called only if there is any to do, with bytes
  /// that are equal on ranks that have the same files.
  using ScanningRanks = std::function<Communicator(const std::string&)>;

  explicit FileSource(ScanningRanks ranks) : Scanners(std::move(ranks)) {}

  /// Of the files it looks only at those of the step at `time`, since a series may have thousands.
  /// Throws Error, and then has no cache.
  void Update(const ReaderSettings& settings, double time);
  /// No file has changed since it was scanned, of those that fall to one of `parts`.
  bool IsCurrent(std::size_t part = 0, std::size_t parts = 1) const;
  /// While this is above 0, an update takes the files to be as they were, so that to read one that
  /// has changed is an error.
  int Holds = 0;
  /// Makes the next update list and scan the files again.
  void Forget();

  /// Null unless the last update succeeded.
  const std::shared_ptr<BlockCache>& Cache() const { return Blocks; }
  /// Equal on ranks whose caches have the same data set.
  const std::string& Signature() const { return Recipe; }
  /// Of all files, and of the raw files that they describe.
  const std::vector<std::string>& Paths() const { return AllPaths; }
  /// All that can be selected.
  const std::vector<std::string>& Arrays() const { return Offered; }
  std::vector<std::string> GridNames() const;
  /// Whether the files have several grids, several levels, longitudes and latitudes, and time.
  std::array<int, 4> Traits() const;
  /// What `settings` select, but for their Bounds, TimeRange and Stride. Null if that is nothing.
  std::shared_ptr<const DataSet> Whole(const ReaderSettings& settings) const;
  bool IsOnMainGrid(const std::string& array) const {
    return Files && (array == VectorName ? Files->Grids()[0].VectorMerit.first > 0
                                         : Files->Grids()[0].Has(array) || IsIn(array, Formulas));
  }
  /// Those of the last update that were not given before.
  std::vector<std::string> TakeWarnings();

private:
  void Scan(const ReaderSettings& settings, const Communicator& ranks);
  /// `blocks` are kept if they still fit the settings.
  void Select(const ReaderSettings& settings, std::shared_ptr<BlockCache> blocks);
  Selection ChoiceOf(const ReaderSettings& settings) const;
  std::optional<std::vector<std::string>> WantedArrays(const ReaderSettings& settings) const;

  const ScanningRanks Scanners;
  std::vector<std::string> FileNames;
  HeaderList Headers;
  /// Kept apart, since each loop through time asks for them, and headers are dear to expand.
  std::vector<std::string> AllPaths;
  std::uint64_t HeadersHash = 0;
  std::unique_ptr<Members> Catalogs;
  /// The first of those, or null.
  const Catalog* Files = nullptr;
  std::string FilesRecipe;
  std::string DiskRecipe;
  std::vector<std::string> Offered;
  std::vector<std::string> Formulas;
  /// The names that any files of this reader have had.
  std::set<std::string> EverOffered;
  std::shared_ptr<BlockCache> Blocks;
  std::string Recipe;
  std::vector<std::string> Warnings;
  std::set<std::string> WarningsGiven;
};

} // namespace sluice
