#include "Core/Base/SharedMemory.h"

#include "Core/Base/Error.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace sluice {
namespace {

std::uint64_t InodeOf(const File& file) {
  struct stat status {};
  return fstat(file.Descriptor(), &status) == 0 ? status.st_ino : 0;
}

} // namespace

File NewSharedMemory(std::string name) {
  return File::Adopt(memfd_create("sluice", MFD_CLOEXEC), std::move(name));
}

MemoryAddress MemoryAddress::Of(const File& memory) {
  return {Text("/proc/", getpid(), "/fd/", memory.Descriptor()), InodeOf(memory)};
}

File MemoryAddress::Open() const {
  File file = File::TryOpen(Path, O_RDONLY);
  // In another container the same number may be another process's.
  return file.IsOpen() && InodeOf(file) == Inode ? std::move(file) : File();
}

} // namespace sluice
