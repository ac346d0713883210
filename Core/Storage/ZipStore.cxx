#include "Core/Base/Error.h"
#include "Core/Base/Strings.h"
#include "Core/Storage/ObjectStore.h"

#if SLUICE_HAS_ZIP
#include <zip.h>

#include <map>
#include <mutex>
#include <set>

namespace sluice {
namespace {

class ZipStore : public ObjectStore {
public:
  ZipStore(std::string path, const FileIdentity& identity)
      : Path(std::move(path)), Identity(identity) {}

  std::optional<Download> Get(const std::string& key, const ByteRange& range, Index most,
                              const FileIdentity& /*known*/) const override {
    Archive archive = Take();
    std::optional<Download> got;
    if (const auto found = Members.find(key); found != Members.end())
      got = Download{ReadMember(archive.get(), key, found->second, range, most), Identity};
    const std::lock_guard lock(Lock);
    Idle.push_back(std::move(archive));
    return got;
  }

  std::vector<std::string> FoldersIn(const std::string& prefix) const override {
    const Archive listed = Take();
    std::set<std::string> names;
    for (auto next = Members.lower_bound(prefix);
         next != Members.end() && StartsWith(next->first, prefix); ++next)
      if (const std::size_t end = next->first.find('/', prefix.size()); end != std::string::npos)
        names.insert(next->first.substr(prefix.size(), end - prefix.size()));
    return {names.begin(), names.end()};
  }

private:
  using Archive = std::unique_ptr<zip_t, decltype(&zip_discard)>;

  [[noreturn]] void Damaged(const std::string& cause) const {
    throw IoError(Path, ": the zip file cannot be read: ", cause, ". Copy or write it again.");
  }

  /// One thread at a time may use an archive.
  Archive Take() const {
    const std::lock_guard lock(Lock);
    if (!Idle.empty()) {
      Archive archive = std::move(Idle.back());
      Idle.pop_back();
      return archive;
    }
    int code = 0;
    Archive archive(zip_open(Path.c_str(), ZIP_RDONLY, &code), zip_discard);
    if (Identify(Path) != Identity)
      throw IoError(Path, ": the file changed while it was being read. Reload it.");
    if (!archive) {
      zip_error_t error;
      zip_error_init_with_code(&error, code);
      const std::unique_ptr<zip_error_t, decltype(&zip_error_fini)> guard(&error, zip_error_fini);
      Damaged(zip_error_strerror(&error));
    }
    // Zarr's writers add a key again to change it, so the last of a name counts.
    for (Index i = Members.empty() ? zip_get_num_entries(archive.get(), 0) : 0; i-- > 0;)
      if (const char* name = zip_get_name(archive.get(), i, 0))
        Members.try_emplace(name, i);
    return archive;
  }

  std::string ReadMember(zip_t* archive, const std::string& key, zip_uint64_t number,
                         const ByteRange& range, Index most) const {
    zip_stat_t status;
    const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> member(
        zip_stat_index(archive, number, 0, &status) == 0 ? zip_fopen_index(archive, number, 0)
                                                         : nullptr,
        zip_fclose);
    if (!member)
      Damaged(key + ": " + zip_strerror(archive));
    const auto size = static_cast<Index>(std::min<zip_uint64_t>(status.size, Index{1} << 62));
    const ByteRange part = PartOf(range, size, most, Path + ": " + key);
    const auto read = [&](char* data, Index count) {
      if (zip_fread(member.get(), data, count) != count)
        Damaged(key + ": " + zip_file_strerror(member.get()));
    };
    const bool sought = part.Offset == 0 || (status.comp_method == ZIP_CM_STORE &&
                                             zip_fseek(member.get(), part.Offset, SEEK_SET) == 0);
    std::array<char, 16'384> passed{};
    for (Index left = sought ? 0 : part.Offset; left > 0; left -= passed.size())
      read(passed.data(), std::min<Index>(left, passed.size()));
    std::string bytes(part.Size, 0);
    read(bytes.data(), part.Size);
    // The checksum is compared when a read finds the end.
    if (part.Size == size && zip_fread(member.get(), passed.data(), 1) != 0)
      Damaged(key + ": " + zip_file_strerror(member.get()));
    return bytes;
  }

  const std::string Path;
  const FileIdentity Identity;
  mutable std::mutex Lock;
  mutable std::vector<Archive> Idle;
  mutable std::map<std::string, zip_uint64_t> Members;
};

} // namespace

std::unique_ptr<ObjectStore> OpenZipStore(const std::string& path, const FileIdentity& identity) {
  return std::make_unique<ZipStore>(path, identity);
}

} // namespace sluice

#else

std::unique_ptr<sluice::ObjectStore> sluice::OpenZipStore(const std::string& path,
                                                          const FileIdentity& /*identity*/) {
  throw LeftOut(path, "a zip file", "libzip");
}

#endif
