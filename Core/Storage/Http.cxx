#include "Core/Storage/Http.h"

#include "Core/Base/Error.h"
#include "Core/Base/Strings.h"

#include <cstring>

namespace sluice {

bool IsUrl(const std::string& name) {
  const std::size_t end =
      Lower(name.substr(0, 16)).find_first_not_of("abcdefghijklmnopqrstuvwxyz3");
  return end != std::string::npos && end > 1 && name.compare(end, 3, "://") == 0;
}

void RequirePlainUrl(const std::string& url) {
  const std::size_t start = url.find("://") + 3;
  const std::string rest = url.substr(start, url.find_first_of("?#") - start);
  const std::size_t user = rest.rfind('@', rest.find('/'));
  const std::size_t anyUser = url.rfind('@');
  // A password may have any character, so all before the last "@" stays unsaid.
  const std::string after =
      anyUser == std::string::npos ? url.substr(start) : url.substr(anyUser + 1);
  const std::string shown = url.substr(0, start) + after.substr(0, after.find_first_of("?#"));
  if (!IsOneOf(Lower(url.substr(0, start)), {"http://", "https://"}))
    throw InputError(shown,
                     ": only http:// and https:// are read. Give the bucket's https address.");
  const std::string server = rest.substr(0, rest.find('/'));
  const std::size_t colon = server.rfind(':');
  const bool badPort = colon != std::string::npos && !EndsWith(server, "]") &&
                       server.find_first_not_of("0123456789", colon + 1) != std::string::npos;
  if (user != std::string::npos || badPort || start + rest.size() < url.size())
    throw InputError(shown, ": the address has a user, a password or a query, which state files "
                            "would keep. Leave that out, and put the password in ~/.netrc.");
}

HttpClient::HttpClient(const DownloadCache& cache) {
  try {
    if (cache.IsOn)
      Kept.emplace(cache.Directory, cache.Capacity);
  } catch (const std::runtime_error&) {
    // It only saves time.
    Kept.reset();
  }
}

std::optional<FileIdentity> HttpClient::Identify(const std::string& url, bool* isLasting) const {
  std::optional<Download> reply = HttpRequest(url, std::nullopt, 0);
  if (reply && reply->Identity.Size < 0)
    reply = HttpRequest(url, ByteRange{0, 1}, 1);
  if (isLasting)
    *isLasting = reply && reply->IsLasting;
  return reply ? std::optional(reply->Identity) : std::nullopt;
}

std::optional<Download> HttpClient::Get(const std::string& url, const ByteRange& range, Index most,
                                        const FileIdentity& known) const {
  // An entry is the bytes, and then the identity that they are of.
  const StoreKey key = StoreKey::Of(Text("download ", range.Offset, ' ', range.Size, ' ', url));
  if (std::optional<std::string> entry = Kept ? Kept->Get(key) : std::nullopt;
      entry && entry->size() >= sizeof(FileIdentity)) {
    Download kept{std::move(*entry), {}, true};
    const std::size_t size = kept.Bytes.size() - sizeof(FileIdentity);
    std::memcpy(&kept.Identity, &kept.Bytes[size], sizeof(FileIdentity));
    kept.Bytes.resize(size);
    if (kept.Identity == (known.Size >= 0 ? known : Identify(url)))
      return kept;
  }
  std::optional<Download> got = HttpRequest(url, range, most);
  if (got && got->IsLasting && Kept) {
    std::string entry;
    entry.reserve(got->Bytes.size() + sizeof(FileIdentity) + Store::ChecksumSize);
    entry.append(got->Bytes)
        .append(reinterpret_cast<const char*>(&got->Identity), sizeof(FileIdentity));
    Kept->Put(key, std::move(entry));
  }
  return got;
}

} // namespace sluice
