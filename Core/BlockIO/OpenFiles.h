#pragma once

#include "Core/Formats/FileHeader.h"
#include "Core/Storage/ByteStore.h"

#include <list>
#include <mutex>

namespace sluice {

/// Throws IoError if `now` is not the identity that the file had when it was scanned.
void RequireUnchanged(const FileHeader& file, const FileIdentity& now);

/// Reads byte ranges of source files, keeping some open. Thread-safe.
class OpenFiles {
public:
  /// Throws IoError, also if the file has changed since it was scanned.
  void Read(const FileHeader& file, Index offset, std::byte* data, Index size);
  void CloseAll();

private:
  /// A handle serves one request at a time: file systems track read-ahead per handle, and would
  /// take interleaved runs for seeks.
  struct Handle {
    std::string Path;
    std::unique_ptr<ByteStore> Source;
    Index Next = 0;
  };
  Handle Take(const std::string& path, Index offset);

  std::mutex Lock;
  std::list<Handle> Idle;
};

} // namespace sluice
