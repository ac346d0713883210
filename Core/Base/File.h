#pragma once

#include "Core/Base/Box.h"

#include <cstdint>
#include <string>
#include <utility>

namespace sluice {

/// What tells one version of a file from another. The change time catches a copy that kept the
/// size and the modification time.
struct FileIdentity {
  std::int64_t Size = -1;
  std::int64_t ModifiedNs = 0;
  std::int64_t ChangedNs = 0;

  bool operator==(const FileIdentity& other) const {
    return Size == other.Size && ModifiedNs == other.ModifiedNs && ChangedNs == other.ChangedNs;
  }
  bool operator!=(const FileIdentity& other) const { return !(*this == other); }
  SLUICE_SERIALIZE(Size, ModifiedNs, ChangedNs);
};

/// The identity of `path`; its size is -1 if there is no such file.
FileIdentity Identify(const std::string& path);

/// An open file. Every method throws IoError with the path and the cause.
class File {
public:
  File() = default;
  /// `flags` are those of open(2).
  File(std::string path, int flags, unsigned mode = 0600);
  File(File&& other) noexcept { *this = std::move(other); }
  File& operator=(File&& other) noexcept;
  ~File();

  /// Opens a regular file for reading.
  static File ForReading(const std::string& path);
  /// Like the constructor, but gives a closed file on failure.
  static File TryOpen(std::string path, int flags, unsigned mode = 0600);
  /// Takes over a descriptor. `name` is for messages.
  static File Adopt(int descriptor, std::string name);

  bool IsOpen() const { return Fd >= 0; }
  int Descriptor() const { return Fd; }
  const std::string& Path() const { return Name; }
  FileIdentity Identity() const;
  /// The size of request that the file system prefers; on a parallel one, the stripe.
  std::int64_t PreferredBytes() const;
  /// The identity, once the clock has moved on so far that any later write must change it.
  FileIdentity SettledIdentity() const;

  /// Reads up to `size` bytes; fewer only at the end of the file.
  std::size_t ReadSome(std::int64_t offset, void* data, std::size_t size) const;
  void Read(std::int64_t offset, void* data, std::size_t size) const;
  void Write(std::int64_t offset, const void* data, std::size_t size) const;
  /// Bytes that it gains are zero, and take no room yet.
  void Resize(std::int64_t size) const;
  /// Sends written bytes on their way to storage, so that Sync has less to wait for.
  void StartSync(std::int64_t offset, std::size_t size) const;
  /// Waits until what this node has written to the file is on storage.
  void Sync() const;

private:
  std::string Name;
  int Fd = -1;
};

} // namespace sluice
