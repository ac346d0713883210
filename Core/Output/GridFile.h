#pragma once

#include "Core/Base/Buffer.h"
#include "Core/Model/View.h"
#include "Core/Output/CfLayout.h"
#include "Core/Parallel/BackgroundTask.h"
#include "Core/Parallel/Communicator.h"
#include "Core/Parallel/Threads.h"

namespace sluice {

/// One array's values on one rank.
struct GridValues {
  /// Interleaved, on `Held`, and of the array's type.
  const void* Data = nullptr;
  int Components = 1;
  Box Held;
  /// The part that this rank writes.
  Box Own;
  /// Null, or a byte per index of `Held` that has a bit of `Mask` set where there is no value.
  const std::uint8_t* Flags = nullptr;
  std::uint8_t Mask = 0;
};

/// A CF file that is already laid out, whose steps any groups of ranks fill in any order.
class GridFile {
public:
  /// `header` is the file's as it was scanned, and `extent` has the grid's points.
  GridFile(FileHeader header, CfLayout layout, const Box& extent);

  /// Collective among the `ranks` that hold a step. `valuesOf` gives an array's values by the
  /// number that the layout has for it. Returns once they are on storage.
  /// Throws the same Error on all.
  void Write(const Communicator& ranks, Index step, const std::function<GridValues(int)>& valuesOf);

  /// The same for one box, on this rank alone. Arrays with no values are left out. The last is
  /// written while the caller goes on, and all are on storage only after SyncTiles.
  void WriteTile(Index step, const std::function<GridValues(int)>& valuesOf);
  void SyncTiles();
  /// As Write, for any number of boxes on each rank, straight from where they are. `viewsOf` gives
  /// those of an array's component, of the array's type. NaN stays NaN. No axis may be reversed.
  /// It writes all of the whole rows `within`, of a file that has one step, and leaves the others.
  void WriteInPlace(const Communicator& ranks, const Box& within,
                    const std::function<std::vector<View>(int, int)>& viewsOf);

  const FileHeader& GetHeader() const { return *Header; }
  const CfLayout& GetLayout() const { return Layout; }

private:
  /// The box that the file has for `box`, in a variable of `shape`.
  Box InFile(const Box& box, const Index3& shape) const;
  Slice SliceOf(const Variable& variable, Index step) const;
  void Pack(const GridValues& values, const CfLayout::Column& column, const View& to) const;
  void Store(const Slice& slice, const View& packed) const;

  const HeaderRef Header;
  const CfLayout Layout;
  const Box Extent;
  IoPool Threads;
  Buffer Packed;
  /// Open while tiles are written.
  File Output;
  /// Those of the header that can be written.
  std::map<std::string, const Variable*> Variables;
  /// Of what is in `Packed`. It is last, so that it ends before the rest goes.
  BackgroundTask Writing;
};

} // namespace sluice
