#pragma once

#include "Core/Storage/HttpRequest.h"
#include "Core/Storage/Store.h"

namespace sluice {

/// Anything with a scheme, such as "https://".
bool IsUrl(const std::string& name);

/// Throws InputError unless it is HTTP or HTTPS and has no place for a secret: no user, password or
/// query. Any other URL may then stand in messages, state files and cache keys.
void RequirePlainUrl(const std::string& url);

/// The settings of the Store that keeps what was downloaded.
struct DownloadCache {
  bool IsOn = false;
  std::string Directory;
  Index Capacity = 0;
  SLUICE_SERIALIZE(IsOn, Directory, Capacity);
};

/// Requests with the disk in front of them. Both methods give nothing if the server has no such
/// object, and throw IoError if they fail. Thread-safe.
class HttpClient {
public:
  explicit HttpClient(const DownloadCache& cache);

  std::optional<FileIdentity> Identify(const std::string& url, bool* isLasting = nullptr) const;

  /// Bytes that were kept serve if they are of the `known` identity, or of the one that the server
  /// gives now.
  std::optional<Download> Get(const std::string& url, const ByteRange& range, Index most,
                              const FileIdentity& known = {}) const;

private:
  std::optional<Store> Kept;
};

} // namespace sluice
