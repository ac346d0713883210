#pragma once

#include "Core/Catalog/Slice.h"

#include <memory>

namespace sluice {

/// Where a chunk's stored bytes are.
struct ChunkPlace {
  /// -1 if only the library can get at them.
  Index Offset = -1;
  /// 0 if the chunk was never written.
  Index Size = 0;
  /// HDF5's mask of the filters that were skipped.
  unsigned Skipped = 0;
};

/// The reads that need the HDF5 library. Thread-safe, by taking turns. Throws InputError.
class Hdf5Access {
public:
  Hdf5Access();
  ~Hdf5Access();

  /// `origin` is the stored index of the chunk's first value.
  ChunkPlace Locate(const Slice& slice, const std::vector<Index>& origin);
  /// Reads the chunk's stored bytes, and sets `place.Skipped`.
  void ReadChunk(const Slice& slice, const std::vector<Index>& origin, ChunkPlace& place,
                 std::byte* data);
  /// Reads the numbers of `box` in the file's order and this machine's byte order.
  void ReadBox(const Slice& slice, const Box& box, std::byte* data);

  void CloseAll();

private:
  struct State;
  std::unique_ptr<State> Open;
};

} // namespace sluice
