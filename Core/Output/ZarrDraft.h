#pragma once

#include "Core/Formats/FileHeader.h"
#include "Core/Parallel/Communicator.h"

namespace sluice {

bool IsZarrName(const std::string& name);

/// A Zarr 2 store in the making. Ranks hold a step in boxes that are not its chunks, so they first
/// write it to a NetCDF-3 file, and then each makes some chunks of it. That file stays sparse.
/// Methods throw Error.
class ZarrDraft {
public:
  /// `level` is that of Zstandard, or 0.
  ZarrDraft(std::string path, int level);

  bool Exists() const;
  void Remove() const;
  /// Throws InputError if something that is no store is in the way.
  void RequireReplaceable() const;

  /// Starts the store anew.
  void Create(const FileHeader& plain) const;
  /// Collective among the ranks that have written a step to `plain`.
  void TakeStep(const Communicator& ranks, const FileHeader& plain, Index step) const;
  /// Adds the times and the metadata, and gives the store its name.
  void Commit(const FileHeader& plain) const;

private:
  void WriteChunk(const File& from, const Variable& variable, const std::vector<Index>& shape,
                  const std::vector<Index>& origin) const;

  const std::string Path;
  const std::string Folder;
  const int Level;
};

} // namespace sluice
