// h5py offers LZF and NetCDF 4.9 offers Zstandard, and HDF5 has neither without a plugin that few
// ParaView installations can find. These filters only read.

#include "Core/Catalog/Hdf5.h"

extern "C" {
#include <lzf.h>
}
#include <zstd.h>

#include <climits>

namespace sluice::hdf5 {
namespace {

/// Replaces a filter's buffer with what `expand(to)` makes of it, which must be `size` bytes.
template <typename Expand>
std::size_t Replace(unsigned flags, unsigned long long size, std::size_t* capacity, void** buffer,
                    Expand expand) {
  void* expanded = (flags & H5Z_FLAG_REVERSE) != 0 && size > 0 && size <= UINT_MAX
                       ? H5allocate_memory(size, false)
                       : nullptr;
  const bool done = expanded && expand(expanded) == size;
  if (done) {
    std::swap(*buffer, expanded);
    *capacity = size;
  }
  H5free_memory(expanded);
  return done ? size : 0;
}

std::size_t ExpandLzf(unsigned flags, std::size_t count, const unsigned* settings,
                      std::size_t bytes, std::size_t* capacity, void** buffer) {
  // The third setting is the size of a chunk.
  const unsigned size = count >= 3 ? settings[2] : 0;
  return Replace(flags, size, capacity, buffer, [&](void* to) {
    return lzf_decompress(*buffer, static_cast<unsigned>(bytes), to, size);
  });
}

std::size_t ExpandZstd(unsigned flags, std::size_t /*count*/, const unsigned* /*settings*/,
                       std::size_t bytes, std::size_t* capacity, void** buffer) {
  const unsigned long long size = ZSTD_getFrameContentSize(*buffer, bytes);
  return Replace(flags, size, capacity, buffer,
                 [&](void* to) { return ZSTD_decompress(to, size, *buffer, bytes); });
}

} // namespace

void AddFilters() {
  // The numbers are those of the HDF Group's register of filters.
  for (const H5Z_class2_t& filter :
       {H5Z_class2_t{H5Z_CLASS_T_VERS, 32000, 0, 1, "lzf", nullptr, nullptr, ExpandLzf},
        H5Z_class2_t{H5Z_CLASS_T_VERS, 32015, 0, 1, "zstd", nullptr, nullptr, ExpandZstd}})
    if (H5Zfilter_avail(filter.id) <= 0)
      H5Zregister(&filter);
}

} // namespace sluice::hdf5
