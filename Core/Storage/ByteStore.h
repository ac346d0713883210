#pragma once

#include "Core/Storage/Http.h"

#include <memory>

namespace sluice {

/// A file that is read by byte range, wherever it is. One thread uses it at a time. All methods
/// throw IoError.
class ByteStore {
public:
  virtual ~ByteStore() = default;
  virtual const std::string& Path() const = 0;
  /// The version of the content that the last bytes were from.
  virtual FileIdentity Identity() const = 0;
  /// Reads up to `size` bytes; fewer only at the end.
  virtual std::size_t ReadSome(Index offset, void* data, std::size_t size) const = 0;
  /// For a library that must open the file itself. Null if it is not in the file system.
  virtual const File* Local() const { return nullptr; }

  void Read(Index offset, void* data, std::size_t size) const;
  std::string BytesAt(Index offset, Index most) const;
};

class LocalFile : public ByteStore {
public:
  explicit LocalFile(const std::string& path) : Source(File::ForReading(path)) {}
  const std::string& Path() const override { return Source.Path(); }
  FileIdentity Identity() const override { return Source.Identity(); }
  std::size_t ReadSome(Index offset, void* data, std::size_t size) const override {
    return Source.ReadSome(offset, data, size);
  }
  const File* Local() const override { return &Source; }

private:
  const File Source;
};

/// Opens a path or a URL. If a URL's identity is `known`, bytes in the cache cost no request.
std::unique_ptr<ByteStore> OpenByteStore(const std::string& path, const DownloadCache& cache = {},
                                         const FileIdentity& known = {});

} // namespace sluice
