#pragma once

#include "Core/Base/File.h"

#include <cstdint>
#include <optional>
#include <string>

namespace sluice {

/// Names an entry: a hash of all that its content depends on.
struct StoreKey {
  std::uint64_t High = 0;
  std::uint64_t Low = 0;

  static StoreKey Of(std::string_view description);
};

struct StoreStatus {
  std::int64_t Entries = 0;
  std::int64_t Bytes = 0;
};

/// Checksummed bytes by key on local disk, shared by all of one user's threads and processes.
///
/// An entry is a file of parts, each followed by its checksum, so that one part can be read
/// alone. It appears by rename. The least recently used entries go when the store is full.
/// Only the constructor, Used and Clear throw: any other failure is a miss, or an entry not kept.
class Store {
public:
  /// In the folder's name and in every checksum, so that no version reads another's entries.
  static constexpr int FormatVersion = 1;
  /// The bytes that follow each part.
  static constexpr std::size_t ChecksumSize = 8;

  /// The folder for a `CacheDirectory` setting, which may be empty.
  static std::string FolderFor(const std::string& directory);

  /// A `capacity` of 0 means a quarter of the free space. Throws IoError unless the folder can be
  /// made, and is this user's alone.
  Store(const std::string& directory, std::int64_t capacity);

  const std::string& Folder() const { return Root; }
  std::int64_t Capacity() const { return Limit; }
  /// As the constructor got them, for another node to open its own.
  const std::string& Directory() const { return Given.first; }
  std::int64_t GivenCapacity() const { return Given.second; }

  /// A whole entry, open for reading. It stays readable even if it is evicted.
  class Entry {
  public:
    /// Reads the part at `offset` into `data`, which needs ChecksumSize bytes to spare.
    /// If the part is damaged, removes the entry and gives false.
    bool Read(std::int64_t offset, std::byte* data, std::size_t size) const;

  private:
    friend class Store;
    File Content;
    StoreKey Key;
  };

  /// An entry being written. It vanishes unless it is committed.
  class Draft {
  public:
    Draft() = default;
    Draft(Draft&&) = default;
    ~Draft();
    /// Adds a part. `data` needs ChecksumSize bytes to spare.
    void Append(std::byte* data, std::size_t size);
    /// Whether the entry is now in the store.
    bool Commit();

  private:
    friend class Store;
    File Content;
    StoreKey Key;
    std::string FinalPath;
    std::int64_t Written = 0;
    bool Failed = false;
  };

  std::optional<Entry> Find(const StoreKey& key) const;
  /// Makes room for an entry of `size` bytes, checksums included; nothing if there can be none.
  std::optional<Draft> Begin(const StoreKey& key, std::int64_t size) const;

  /// For entries that are small, and read whole.
  std::optional<std::string> Get(const StoreKey& key) const;
  bool Put(const StoreKey& key, std::string content) const;

  /// The sole right, on this node, to fetch what `key` names, for as long as the result lives or
  /// its process does. Nothing if another has that right.
  std::optional<File> TryClaim(const StoreKey& key) const;

  /// Quick, since it lists nothing. It may count drafts that were given up. Throws IoError.
  std::int64_t Used() const;
  StoreStatus Status() const;
  /// Removes all entries, and tells what they were. Jobs that are running only lose time.
  StoreStatus Clear() const;

private:
  std::string PathOf(const StoreKey& key) const;

  std::pair<std::string, std::int64_t> Given;
  std::string Root;
  std::int64_t Limit = 0;
};

} // namespace sluice
