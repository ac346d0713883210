#include "Core/Storage/ObjectStore.h"

#include "Core/Base/Error.h"
#include "Core/Base/Strings.h"

#include <fcntl.h>

#include <filesystem>
#include <iomanip>

namespace sluice {
namespace {

class FolderStore : public ObjectStore {
public:
  explicit FolderStore(std::string root) : Root(std::move(root)) {}

  std::optional<Download> Get(const std::string& key, const ByteRange& range, Index most,
                              const FileIdentity& /*known*/) const override {
    const std::string path = FileOf(key);
    const File file = File::TryOpen(path, O_RDONLY | O_NONBLOCK);
    if (const int cause = errno; !file.IsOpen()) {
      // A link to nowhere, or a store that has gone, is lost data and no absent key.
      std::error_code error;
      if (cause == ENOENT && !std::filesystem::is_symlink(path, error) && Identify(Root).Size >= 0)
        return std::nullopt;
      throw IoError(path, ": cannot open the file: ", std::generic_category().message(cause), ".");
    }
    Download got{"", file.Identity()};
    const ByteRange part = PartOf(range, got.Identity.Size, most, path);
    got.Bytes.resize(part.Size);
    file.Read(part.Offset, got.Bytes.data(), got.Bytes.size());
    return got;
  }

  std::vector<std::string> FoldersIn(const std::string& prefix) const override {
    std::vector<std::string> names;
    std::error_code error;
    for (std::filesystem::directory_iterator next(FileOf(prefix), error), end;
         !error && next != end; next.increment(error))
      if (std::error_code ignored; next->is_directory(ignored))
        names.push_back(next->path().filename());
    if (error)
      throw IoError(FileOf(prefix), ": cannot list the folder: ", error.message(), ".");
    return names;
  }

  std::string FileOf(const std::string& key) const override { return Root + "/" + key; }

private:
  const std::string Root;
};

class ServerStore : public ObjectStore {
public:
  ServerStore(std::string root, const DownloadCache& cache)
      : Root(std::move(root)), Client(cache) {}

  std::optional<Download> Get(const std::string& key, const ByteRange& range, Index most,
                              const FileIdentity& known) const override {
    std::string url = Root + "/";
    for (const unsigned char c : key)
      url += (c < 128 && std::isalnum(c)) || Contains("/-._~", std::string(1, static_cast<char>(c)))
                 ? std::string(1, static_cast<char>(c))
                 : Text('%', std::hex, std::uppercase, std::setw(2), std::setfill('0'), int{c});
    return Client.Get(url, range, most, known);
  }

private:
  const std::string Root;
  const HttpClient Client;
};

} // namespace

ByteRange PartOf(const ByteRange& range, Index size, Index most, const std::string& name) {
  const Index first = std::clamp<Index>(range.Offset + (range.Offset < 0 ? size : 0), 0, size);
  const Index count = range.Size < 0 ? size - first : std::min(range.Size, size - first);
  if (count > most)
    throw IoError(name, ": it has ", count, " bytes, and can have ", most, " at most.");
  return {first, count};
}

std::unique_ptr<ObjectStore> OpenObjectStore(const std::string& path, const DownloadCache& cache,
                                             const FileIdentity& identity) {
  if (IsUrl(path))
    return std::make_unique<ServerStore>(path, cache);
  if (std::error_code error; std::filesystem::is_regular_file(path, error))
    return OpenZipStore(path, identity);
  return std::make_unique<FolderStore>(path);
}

} // namespace sluice
