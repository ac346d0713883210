#pragma once

#include "Core/Base/File.h"

#include <memory>

namespace sluice {

/// A place where a format's values are read by byte range. One thread uses it at a time.
class ByteStore {
public:
  virtual ~ByteStore() = default;
  /// Gives the version of the content that the bytes are from. Throws IoError.
  virtual FileIdentity Read(std::int64_t offset, void* data, std::size_t size) = 0;
};

/// The store for a FileHeader's `Path`. Throws IoError.
std::unique_ptr<ByteStore> OpenByteStore(const std::string& path);

} // namespace sluice
