#pragma once

#include "Core/Formats/ChunkReader.h"
#include "Core/Storage/ByteStore.h"

#include <list>
#include <mutex>

namespace sluice {

/// Reads byte ranges of source files, keeping some open. Thread-safe.
class OpenFiles {
public:
  /// Throws IoError, also if the file has changed since it was scanned.
  void Read(const FileHeader& file, Index offset, std::byte* data, Index size);
  /// For the variables that have an `Encoding`.
  std::shared_ptr<ChunkReader> ChunksOf(const HeaderRef& file);
  void CloseAll();

private:
  /// A handle serves one request at a time: file systems track read-ahead per handle, and would
  /// take interleaved runs for seeks.
  struct Handle {
    std::string Path;
    std::unique_ptr<ByteStore> Source;
    Index Next = 0;
  };
  Handle Take(const FileHeader& file, Index offset);

  std::mutex Lock;
  std::list<Handle> Idle;
  /// The last used is first.
  std::list<std::pair<HeaderRef, std::shared_ptr<ChunkReader>>> Readers;
};

} // namespace sluice
