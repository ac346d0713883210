#include "Core/Storage/ByteStore.h"

#include "Core/Base/Error.h"

namespace sluice {
namespace {

class RemoteFile : public ByteStore {
public:
  RemoteFile(std::string url, const DownloadCache& cache, const FileIdentity& known)
      : Url(std::move(url)), Client(cache), Version(known) {}

  const std::string& Path() const override { return Url; }
  FileIdentity Identity() const override {
    if (Version.Size < 0)
      Version = Found(Client.Identify(Url));
    return Version;
  }
  std::size_t ReadSome(Index offset, void* data, std::size_t size) const override {
    const Index count = std::min(static_cast<Index>(size), Identity().Size - offset);
    if (count <= 0)
      return 0;
    const Download got = Found(Client.Get(Url, {offset, count}, count, Version));
    Version = got.Identity;
    return got.Bytes.copy(static_cast<char*>(data), size);
  }

private:
  template <typename Value>
  Value Found(std::optional<Value> reply) const {
    if (!reply)
      throw IoError(Url, ": the server has no such file. Check the address.");
    return std::move(*reply);
  }

  const std::string Url;
  const HttpClient Client;
  mutable FileIdentity Version;
};

} // namespace

void ByteStore::Read(Index offset, void* data, std::size_t size) const {
  if (ReadSome(offset, data, size) != size)
    throw IoError(Path(), ": the file ends before byte ", offset + size,
                  ". It was cut short; copy or write it again.");
}

std::string ByteStore::BytesAt(Index offset, Index most) const {
  std::string bytes(most, 0);
  bytes.resize(ReadSome(offset, bytes.data(), bytes.size()));
  return bytes;
}

std::unique_ptr<ByteStore> OpenByteStore(const std::string& path, const DownloadCache& cache,
                                         const FileIdentity& known) {
  if (IsUrl(path))
    return std::make_unique<RemoteFile>(path, cache, known);
  return std::make_unique<LocalFile>(path);
}

} // namespace sluice
