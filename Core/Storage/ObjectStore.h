#pragma once

#include "Core/Storage/Http.h"

#include <memory>
#include <vector>

namespace sluice {

/// Byte strings by keys such as "a/b/c": a folder, a zip file, or all below a URL. Thread-safe. All
/// methods throw IoError.
class ObjectStore {
public:
  virtual ~ObjectStore() = default;

  /// Nothing if there is no such key, and fewer bytes if the object ends. More than `most` is an
  /// error. If its identity is `known`, that may spare a request.
  virtual std::optional<Download> Get(const std::string& key, const ByteRange& range, Index most,
                                      const FileIdentity& known) const = 0;
  /// The folders right below a prefix, which is empty or ends in "/". A server tells none.
  virtual std::vector<std::string> FoldersIn(const std::string& /*prefix*/) const { return {}; }
  /// The object's own file; empty if it has none.
  virtual std::string FileOf(const std::string& /*key*/) const { return ""; }
};

/// A zip file must stay as `identity` says.
std::unique_ptr<ObjectStore> OpenObjectStore(const std::string& path, const DownloadCache& cache,
                                             const FileIdentity& identity);
std::unique_ptr<ObjectStore> OpenZipStore(const std::string& path, const FileIdentity& identity);

/// The part of an object of `size` bytes that a range means. Throws IoError if it exceeds `most`.
ByteRange PartOf(const ByteRange& range, Index size, Index most, const std::string& name);

} // namespace sluice
