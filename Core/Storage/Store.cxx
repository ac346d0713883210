#include "Core/Storage/Store.h"

#include "Core/Base/Error.h"
#include "Core/Storage/Ledger.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <atomic>
#include <cstring>
#include <filesystem>
#include <iomanip>

namespace sluice {
namespace {

namespace fs = std::filesystem;

/// Ties a part to its entry and place, so that intact bytes from elsewhere fail too.
std::uint64_t Checksum(const StoreKey& key, std::int64_t offset, const std::byte* data,
                       std::size_t size) {
  return XXH3_64bits_withSeed(data, size,
                              key.High ^ (key.Low + static_cast<std::uint64_t>(offset)));
}

void MakePrivateFolder(const fs::path& folder) {
  std::error_code ignored;
  if (folder.has_relative_path() && !fs::exists(folder.parent_path(), ignored))
    MakePrivateFolder(folder.parent_path());
  if (mkdir(folder.c_str(), 0700) != 0 && errno != EEXIST) {
    const std::string cause = std::generic_category().message(errno);
    throw IoError(folder.string(), ": cannot make the cache folder: ", cause, ".");
  }
}

} // namespace

StoreKey StoreKey::Of(std::string_view description) {
  const XXH128_hash_t hash =
      XXH3_128bits_withSeed(description.data(), description.size(), Store::FormatVersion);
  return {hash.high64, hash.low64};
}

std::string Store::FolderFor(const std::string& directory) {
  const char* fromEnvironment = std::getenv("SLUICE_CACHE_DIR");
  // On clusters, home folders are remote and /tmp is often memory.
  const fs::path base = !directory.empty()                    ? directory
                        : fromEnvironment && *fromEnvironment ? fromEnvironment
                                                              : "/var/tmp";
  // A folder of our own, so that nothing else in `base` is ever counted or removed.
  return fs::absolute(base / Text("sluice-", geteuid(), "-v", FormatVersion));
}

Store::Store(const std::string& directory, std::int64_t capacity)
    : Given(directory, capacity), Root(FolderFor(directory)), Limit(capacity) {
  MakePrivateFolder(Root);
  struct stat status {};
  if (lstat(Root.c_str(), &status) != 0 || !S_ISDIR(status.st_mode) || status.st_uid != geteuid())
    throw IoError(Root, ": the cache folder is not a folder of this user's.");
  if ((status.st_mode & 077) != 0 && chmod(Root.c_str(), 0700) != 0)
    throw IoError(Root, ": cannot make the cache folder private.");
  if (Limit == 0) {
    std::error_code error;
    const auto available = static_cast<std::int64_t>(fs::space(Root, error).available);
    Limit = ((error ? 0 : available) + Used()) / 4;
  }
}

std::string Store::PathOf(const StoreKey& key) const {
  return Text(Root, '/', std::hex, std::setfill('0'), std::setw(16), key.High, std::setw(16),
              key.Low, Ledger::EntrySuffix);
}

std::optional<Store::Entry> Store::Find(const StoreKey& key) const {
  Entry entry;
  entry.Content = File::TryOpen(PathOf(key), O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
  entry.Key = key;
  struct stat status {};
  if (!entry.Content.IsOpen() || fstat(entry.Content.Descriptor(), &status) != 0 ||
      status.st_uid != geteuid())
    return std::nullopt;
  // The modification time is the time of last use; to the second is enough, and spares writes.
  if (status.st_mtime != time(nullptr))
    futimens(entry.Content.Descriptor(), nullptr);
  return entry;
}

bool Store::Entry::Read(std::int64_t offset, std::byte* data, std::size_t size) const {
  bool intact = false;
  try {
    Content.Read(offset, data, size + ChecksumSize);
    const std::uint64_t expected = Checksum(Key, offset, data, size);
    intact = std::memcmp(&expected, data + size, ChecksumSize) == 0;
  } catch (const IoError&) {
    intact = false;
  }
  if (!intact)
    unlink(Content.Path().c_str());
  return intact;
}

std::optional<Store::Draft> Store::Begin(const StoreKey& key, std::int64_t size) const {
  static std::atomic<unsigned> drafts{0};
  try {
    // The folder may have been removed under a running job.
    mkdir(Root.c_str(), 0700);
    Ledger ledger(Root);
    if (!ledger.Reserve(size, Limit))
      return std::nullopt;
    Draft draft;
    draft.Key = key;
    draft.FinalPath = PathOf(key);
    draft.Content = File(Text(draft.FinalPath, '.', getpid(), '.', drafts++, Ledger::DraftSuffix),
                         O_WRONLY | O_CREAT | O_EXCL);
    // Done under the ledger's lock, so that a recount sees the draft as alive and at full size.
    const int fd = draft.Content.Descriptor();
    flock(fd, LOCK_EX | LOCK_NB);
    if (ftruncate(fd, size) != 0)
      return std::nullopt;
    return draft;
  } catch (const IoError&) {
    return std::nullopt;
  }
}

Store::Draft::~Draft() {
  if (Content.IsOpen())
    unlink(Content.Path().c_str());
}

void Store::Draft::Append(std::byte* data, std::size_t size) {
  const std::uint64_t checksum = Checksum(Key, Written, data, size);
  std::memcpy(data + size, &checksum, ChecksumSize);
  try {
    if (!Failed)
      Content.Write(Written, data, size + ChecksumSize);
  } catch (const IoError&) {
    Failed = true;
  }
  Written += static_cast<std::int64_t>(size + ChecksumSize);
}

bool Store::Draft::Commit() {
  try {
    // A recount that listed the draft and then found it gone would miss the entry.
    const Ledger noRecount(fs::path(FinalPath).parent_path());
    // No fsync: what a power cut tears, the checksums catch.
    if (Failed || rename(Content.Path().c_str(), FinalPath.c_str()) != 0)
      return false;
  } catch (const IoError&) {
    return false;
  }
  Content = File();
  return true;
}

std::optional<std::string> Store::Get(const StoreKey& key) const {
  constexpr std::int64_t largest = std::int64_t{1} << 30;
  const auto entry = Find(key);
  const std::int64_t size = entry ? Identify(entry->Content.Path()).Size : 0;
  if (size < static_cast<std::int64_t>(ChecksumSize) || size > largest)
    return std::nullopt;
  std::string content(size, 0);
  if (!entry->Read(0, reinterpret_cast<std::byte*>(content.data()), size - ChecksumSize))
    return std::nullopt;
  content.resize(size - ChecksumSize);
  return content;
}

bool Store::Put(const StoreKey& key, std::string content) const {
  content.append(ChecksumSize, 0);
  auto draft = Begin(key, static_cast<std::int64_t>(content.size()));
  if (draft)
    draft->Append(reinterpret_cast<std::byte*>(content.data()), content.size() - ChecksumSize);
  return draft && draft->Commit();
}

std::optional<File> Store::TryClaim(const StoreKey& key) const {
  // One byte of an empty file per key. These locks belong to the open file, so they also keep
  // threads apart.
  File claims = File::TryOpen(Root + "/claims", O_RDWR | O_CREAT | O_NOFOLLOW);
  struct flock range {};
  range.l_type = F_WRLCK;
  range.l_whence = SEEK_SET;
  range.l_start = static_cast<off_t>(key.Low >> 2);
  range.l_len = 1;
  // Where locks do not work, everybody fetches.
  if (claims.IsOpen() && fcntl(claims.Descriptor(), F_OFD_SETLK, &range) != 0 &&
      (errno == EAGAIN || errno == EACCES))
    return std::nullopt;
  return claims;
}

std::int64_t Store::Used() const {
  return Ledger(Root).Used();
}

StoreStatus Store::Status() const {
  return Ledger::Count(Root);
}

StoreStatus Store::Clear() const {
  const StoreStatus before = Status();
  Ledger(Root).Shrink(0);
  return before;
}

} // namespace sluice
