#pragma once

#include "Core/Catalog/Slice.h"

#include <memory>

namespace sluice {

/// The reads that need the HDF5 library. Thread-safe, under one lock. Throws InputError.
class Hdf5Access {
public:
  Hdf5Access();
  ~Hdf5Access();

  /// `origin` is the stored index of the chunk's first value.
  ChunkPlace Locate(const Slice& slice, const std::vector<Index>& origin);
  /// Reads the chunk's stored bytes, and sets `place.Skipped`.
  void ReadChunk(const Slice& slice, const std::vector<Index>& origin, ChunkPlace& place,
                 std::byte* data);
  /// Reads the chunk's numbers through the library's filters, in the file's byte order.
  void ReadValues(const Slice& slice, const std::vector<Index>& origin, std::byte* data);

  void CloseAll();

private:
  struct State;
  std::unique_ptr<State> Open;
};

} // namespace sluice
