#include "Core/Storage/ScratchFile.h"

#include "Core/Base/Error.h"
#include "Core/Storage/Store.h"

#include <fcntl.h>
#include <sys/mman.h>

namespace sluice {
namespace {

File InMemory() {
  return File::Adopt(memfd_create("sluice scratch", MFD_CLOEXEC), "scratch memory");
}

} // namespace

ScratchFile::ScratchFile(Index capacity) : Bytes(InMemory()), Capacity(capacity) {}

ScratchFile::ScratchFile(const std::string& directory, Index capacity, Index capacityInMemory)
    : Capacity(capacityInMemory) {
  try {
    const Store store(directory, capacity);
    Bytes = File(store.Folder(), O_RDWR | O_TMPFILE);
    Capacity = store.Capacity();
  } catch (const IoError&) {
    Bytes = InMemory();
  }
}

std::optional<Index> ScratchFile::Append(const void* data, Index size) {
  const Index offset = End.fetch_add(size);
  try {
    if (!Full && offset + size <= Capacity) {
      Bytes.Write(offset, data, size);
      return offset;
    }
  } catch (const IoError&) {
    // The disk is full.
    Full = true;
    return std::nullopt;
  }
  Full = true;
  return std::nullopt;
}

} // namespace sluice
