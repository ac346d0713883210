#include "Core/Base/Buffer.h"

#include <sys/mman.h>

#include <new>

namespace sluice {
namespace {
constexpr std::size_t SmallestMapping = 128 * KiB;
constexpr std::size_t HugePage = 2 * MiB;
} // namespace

Buffer::Buffer(std::size_t size) {
  void* data = size < SmallestMapping ? ::operator new(size)
                                      : mmap(nullptr, size, PROT_READ | PROT_WRITE,
                                             MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (data == MAP_FAILED)
    throw std::bad_alloc();
  Bytes = {static_cast<std::byte*>(data), Release{size}};
  // All of it: mappings that lie side by side then share huge pages, and blocks are read at random.
  if (size >= SmallestMapping)
    madvise(data, size, MADV_HUGEPAGE);
}

void Buffer::Release::operator()(std::byte* bytes) const {
  if (Size < SmallestMapping)
    ::operator delete(bytes);
  else
    munmap(bytes, Size);
}

void AdviseHugePages(void* data, std::size_t size) {
  if (std::align(HugePage, HugePage, data, size))
    madvise(data, size / HugePage * HugePage, MADV_HUGEPAGE);
}

} // namespace sluice
