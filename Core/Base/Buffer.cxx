#include "Core/Base/Buffer.h"

#include <sys/mman.h>

#include <algorithm>
#include <new>
#include <tuple>

namespace sluice {
namespace {
constexpr std::size_t SmallestMapping = 96 * KiB;
constexpr std::size_t HugePage = 2 * MiB;
} // namespace

void* AllocatePages(std::size_t size) {
  void* data = size < SmallestMapping ? ::operator new(size)
                                      : mmap(nullptr, size, PROT_READ | PROT_WRITE,
                                             MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (data == MAP_FAILED)
    throw std::bad_alloc();
  return data;
}

void FreePages(void* data, std::size_t size) {
  if (size < SmallestMapping)
    ::operator delete(data);
  else
    munmap(data, size);
}

Buffer::Buffer(std::size_t size)
    : Bytes(static_cast<std::byte*>(AllocatePages(size)), Release{size}) {
  // All of it: mappings that lie side by side then share huge pages, and blocks are read at random.
  if (size >= SmallestMapping)
    madvise(Data(), size, MADV_HUGEPAGE);
}

void Buffer::Resize(std::size_t size) {
  if (std::min(size, Size()) < SmallestMapping) {
    Buffer other(size);
    std::copy_n(Data(), std::min(size, Size()), other.Data());
    Bytes = std::move(other.Bytes);
    return;
  }
  void* data = mremap(Data(), Size(), size, MREMAP_MAYMOVE);
  if (data == MAP_FAILED)
    throw std::bad_alloc();
  std::ignore = Bytes.release();
  Bytes = {static_cast<std::byte*>(data), Release{size}};
}

void Buffer::Release::operator()(std::byte* bytes) const {
  FreePages(bytes, Size);
}

void AdviseHugePages(void* data, std::size_t size) {
  if (std::align(HugePage, HugePage, data, size))
    madvise(data, size / HugePage * HugePage, MADV_HUGEPAGE);
}

} // namespace sluice
