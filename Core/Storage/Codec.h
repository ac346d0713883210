#pragma once

#include <cstddef>
#include <string_view>

namespace sluice {

/// A way of compressing chunks, which any format may use.
struct Codec {
  const char* Name;
  /// Its number in the HDF Group's register of filters; -1 if HDF5 frames the bytes otherwise.
  int Hdf5Filter;
  /// False unless the bytes are intact and give exactly `toSize`. Threads may call it at once.
  bool (*Decode)(const std::byte* from, std::size_t fromSize, std::byte* to, std::size_t toSize);
  /// The optional library that it takes. `Decode` is null if that was left out.
  const char* Library = "";
};

/// Both give null if there is none.
const Codec* CodecNamed(std::string_view name);
const Codec* CodecOfHdf5Filter(int filter);

} // namespace sluice
