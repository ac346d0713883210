#pragma once

#include "Core/Formats/FileHeader.h"

namespace sluice {

/// An index along each dimension of a variable.
using Indices = std::vector<Index>;

/// Reads the variables of one file that have an `Encoding`. The header must outlive it.
/// Thread-safe. Throws InputError or IoError.
class ChunkReader {
public:
  explicit ChunkReader(const FileHeader& header) : Header(header) {}
  virtual ~ChunkReader() = default;

  /// Fills `to` with the chunk that starts at `origin`: all of its shape, row-major, in this
  /// machine's byte order. Gives the bytes that it read.
  virtual Index Read(const Variable& variable, const Indices& origin, std::byte* to) = 0;

  /// Changes with the values from `first` to `last`, where the file's identity would not.
  virtual std::string VersionOf(const Variable& /*variable*/, const Indices& /*first*/,
                                const Indices& /*last*/) {
    return "";
  }

  const FileHeader& Header;
};

std::unique_ptr<ChunkReader> OpenChunkReader(const FileHeader& file);

/// Calls `visit` with each index from `first` up to and with `last`, in row-major order.
template <typename Visit>
void ForEachBetween(const Indices& first, const Indices& last, Visit visit) {
  for (Indices at = first;;) {
    visit(std::as_const(at));
    std::size_t d = at.size();
    for (; d > 0 && ++at[d - 1] > last[d - 1]; --d)
      at[d - 1] = first[d - 1];
    if (d == 0)
      return;
  }
}

/// A box of a variable, as Read gives a chunk.
std::string ReadBox(ChunkReader& reader, const Variable& variable, const Indices& start,
                    const Indices& count);

/// The same as numbers.
std::vector<double> ReadNumbers(ChunkReader& reader, const Variable& variable, const Indices& start,
                                const Indices& count);

/// Loads the `Values` or `Texts` of those coordinates that have none yet.
void LoadCoordinates(FileHeader& file, ChunkReader& reader);

/// Whole rows, layers and so on, up to `values` in all.
Indices ChunkShapeFor(const Indices& shape, Index values);

/// Turns the byte order of `count` numbers of `size` bytes.
void SwapBytes(std::byte* numbers, Index count, Index size);

/// Throws IoError if `now` is not the identity that the file had when it was scanned.
void RequireUnchanged(const std::string& path, const FileIdentity& scanned,
                      const FileIdentity& now);

} // namespace sluice
