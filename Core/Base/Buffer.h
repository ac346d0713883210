#pragma once

#include <cstddef>
#include <memory>

namespace sluice {

constexpr std::size_t KiB = 1024;
constexpr std::size_t MiB = 1024 * KiB;

/// Whole MiB that hold `bytes`, for messages.
constexpr std::size_t CeilMiB(std::size_t bytes) {
  return (bytes + MiB - 1) / MiB;
}

/// Uninitialized bytes. Large buffers go back to the system when freed, which malloc's per-thread
/// arenas do not promise, so a budget on buffers is a budget on the process.
class Buffer {
public:
  Buffer() = default;
  /// Throws std::bad_alloc.
  explicit Buffer(std::size_t size);

  /// Keeps the bytes that it had, as far as they fit. Large ones are not copied, but may move.
  void Resize(std::size_t size);

  std::byte* Data() const { return Bytes.get(); }
  std::size_t Size() const { return Bytes ? Bytes.get_deleter().Size : 0; }

private:
  struct Release {
    std::size_t Size;
    void operator()(std::byte* bytes) const;
  };
  std::unique_ptr<std::byte, Release> Bytes{nullptr, Release{0}};
};

/// Likewise, but with small pages. Throws std::bad_alloc.
void* AllocatePages(std::size_t size);
void FreePages(void* data, std::size_t size);

/// For a container whose memory is to go back to the system.
template <typename Value>
struct PageAllocator {
  using value_type = Value;

  Value* allocate(std::size_t count) {
    return static_cast<Value*>(AllocatePages(count * sizeof(Value)));
  }
  void deallocate(Value* values, std::size_t count) { FreePages(values, count * sizeof(Value)); }
  bool operator==(PageAllocator) const { return true; }
  bool operator!=(PageAllocator) const { return false; }
};

/// Asks for huge pages under memory that is about to be filled: page faults otherwise cost more
/// than the filling.
void AdviseHugePages(void* data, std::size_t size);

} // namespace sluice
