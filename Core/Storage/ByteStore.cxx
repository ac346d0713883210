#include "Core/Storage/ByteStore.h"

namespace sluice {
namespace {

struct LocalFile : ByteStore {
  explicit LocalFile(const std::string& path) : Source(File::ForReading(path)) {}
  FileIdentity Read(std::int64_t offset, void* data, std::size_t size) override {
    Source.Read(offset, data, size);
    return Source.Identity();
  }
  const File Source;
};

} // namespace

std::unique_ptr<ByteStore> OpenByteStore(const std::string& path) {
  return std::make_unique<LocalFile>(path);
}

} // namespace sluice
