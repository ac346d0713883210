#pragma once

namespace sluice {

/// Asks the processor for the cache line at `address`, to be read soon.
inline void PrefetchLine(const void* address) {
  __builtin_prefetch(address);
  // GCC finds no effect in a function that only prefetches, and drops the calls of it.
  asm volatile("");
}

} // namespace sluice
