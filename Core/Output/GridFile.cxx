#include "Core/Output/GridFile.h"

#include "Core/Base/Error.h"
#include "Core/Base/EventLog.h"
#include "Core/BlockIO/CollectiveWrite.h"
#include "Core/BlockIO/Decode.h"
#include "Core/BlockIO/SharedWrite.h"
#include "Core/Parallel/Resources.h"

#include <fcntl.h>

#include <cmath>
#include <numeric>

namespace sluice {
namespace {

constexpr Index WriteBufferBytes = 32 * MiB;
constexpr Index WriteRunBytes = 4 * MiB;

template <typename Value>
void PackRow(const Value* from, Index stride, Index count, Value fill, Value* to) {
  if constexpr (std::is_integral_v<Value>) {
    for (Index i = 0; i < count; ++i)
      to[i] = from[i * stride];
  } else {
    // A true value that equals the fill value, as a deviation of 0 may, must not turn invalid.
    const Value beside = std::nextafter(fill, std::numeric_limits<Value>::infinity());
    const auto stored = [&](Value value) {
      return std::isnan(value) ? fill : value == fill ? beside : value;
    };
    if (stride == 1)
      std::transform(from, from + count, to, stored);
    else
      for (Index i = 0; i < count; ++i)
        to[i] = stored(from[i * stride]);
  }
}

} // namespace

GridFile::GridFile(FileHeader header, CfLayout layout, const Box& extent)
    : Header(std::make_shared<const FileHeader>(std::move(header))), Layout(std::move(layout)),
      Extent(extent), Threads(IoThreadsPerRank()) {
  for (const Variable& variable : Header->Variables)
    if (!variable.Stored.Strides.empty())
      Variables.try_emplace(variable.Name, &variable);
  for (const CfLayout::Column& column : Layout.Columns)
    if (Variables.count(column.Name) == 0)
      throw IoError(Header->Name, ": cannot find the place of ", column.Name,
                    " in the new file. Give the array a plainer name.");
}

Box GridFile::InFile(const Box& box, const Index3& shape) const {
  Box stored{box.Lo - Extent.Lo, box.Hi - Extent.Lo};
  for (int axis = 0; axis < 3; ++axis)
    if (Layout.Reversed[axis])
      stored.Lo[axis] = shape[axis] - std::exchange(stored.Hi[axis], shape[axis] - stored.Lo[axis]);
  return box.Empty() ? Box() : stored;
}

Slice GridFile::SliceOf(const Variable& variable, Index step) const {
  Slice slice{Header,
              &variable,
              Decoding::Of(variable),
              {{}, {1, 1, 1}},
              std::vector<Index>(variable.Shape.size())};
  auto dimension = static_cast<int>(variable.Shape.size());
  for (int axis = 0; axis < 3; ++axis)
    if (Layout.Present[axis]) {
      slice.Dimension[axis] = --dimension;
      slice.Extent.Hi[axis] = variable.Shape[dimension];
    }
  if (dimension > 0)
    slice.Start[0] = step;
  return slice;
}

void GridFile::Pack(const GridValues& values, const CfLayout::Column& column,
                    const View& to) const {
  const Box& own = values.Own;
  ParallelFor(ThreadsPerRank(), own.Size(1) * own.Size(2), [&](std::size_t row, std::size_t end) {
    for (; row < end; ++row) {
      const Index3 offset{0, static_cast<Index>(row) % own.Size(1),
                          static_cast<Index>(row) / own.Size(1)};
      Index3 from{};
      for (int axis = 0; axis < 3; ++axis)
        from[axis] =
            Layout.Reversed[axis] ? own.Hi[axis] - 1 - offset[axis] : own.Lo[axis] + offset[axis];
      const Index first = values.Held.PlaceOf(from);
      const Index way = Layout.Reversed[0] ? -1 : 1;
      VisitType(to.Type, [&](auto zero) {
        using Value = decltype(zero);
        auto* out = reinterpret_cast<Value*>(to.Data) + row * own.Size(0);
        const auto fill = static_cast<Value>(column.Fill);
        PackRow(static_cast<const Value*>(values.Data) + first * values.Components +
                    column.Component,
                way * values.Components, own.Size(0), fill, out);
        for (Index i = 0; values.Flags && i < own.Size(0); ++i)
          out[i] = (values.Flags[first + way * i] & values.Mask) != 0 ? fill : out[i];
      });
    }
  });
}

void GridFile::Write(const Communicator& ranks, Index step,
                     const std::function<GridValues(int)>& valuesOf) {
  std::set<std::string> written;
  for (const CfLayout::Column& column : Layout.Columns) {
    if (column.Array == CfLayout::Places && step > 0)
      continue;
    const Variable& variable = *Variables.at(column.Name);

    std::vector<Request> requests{{{SliceOf(variable, step)}, {}}};
    ranks.RunCollectively([&] {
      const GridValues values = valuesOf(column.Array);
      if (values.Own.Empty())
        return;
      const NumberType type = variable.Type;
      if (const std::size_t bytes = values.Own.Count() * SizeOf(type); Packed.Size() < bytes)
        Packed = Buffer(bytes);
      const Box box = InFile(values.Own, requests[0].Slices[0].Extent.Shape());
      Pack(values, column, requests[0].Targets.emplace_back(View::Dense(box, Packed.Data(), type)));
    });
    written.merge(WriteCollectively(ranks, Threads, requests, WriteBufferBytes));
  }
  SyncCollectively(ranks, Threads, written);
}

void GridFile::WriteTile(Index step, const std::function<GridValues(int)>& valuesOf) {
  for (const CfLayout::Column& column : Layout.Columns) {
    const GridValues values = valuesOf(column.Array);
    if (values.Own.Empty())
      continue;
    const Variable& variable = *Variables.at(column.Name);
    const Slice slice = SliceOf(variable, step);
    Writing.Wait();
    if (const std::size_t bytes = values.Own.Count() * SizeOf(variable.Type); Packed.Size() < bytes)
      Packed = Buffer(bytes);
    const Box box = InFile(values.Own, slice.Extent.Shape());
    const View packed = View::Dense(box, Packed.Data(), variable.Type);
    Pack(values, column, packed);
    if (!Output.IsOpen())
      Output = File(Header->Path, O_WRONLY);
    // One thread: file systems let only one at a time write to a file's cached pages.
    Writing.Start([this, slice, packed] { Store(slice, packed); });
  }
}

void GridFile::Store(const Slice& slice, const View& packed) const {
  const Span span("write");
  const Variable& variable = *slice.Source;
  const Box& box = packed.Extent;
  const Index size = SizeOf(variable.Type);
  // What lies between the runs is other tiles'.
  Index3 run{box.Size(0), 1, 1};
  for (int a = 1; a < 3 && box.Size(a - 1) == slice.Extent.Size(a - 1); ++a)
    run[a] = std::min(box.Size(a), std::max<Index>(1, WriteRunBytes / (size * run[0] * run[1])));
  run[2] = run[1] == box.Size(1) ? run[2] : 1;
  const auto offsetOf = [&](const Index3& point) {
    const std::vector<Index> index = slice.StoredIndex(point);
    return std::inner_product(index.begin(), index.end(), variable.Stored.Strides.begin(),
                              variable.Stored.Offset);
  };
  for (const Box& each : Tile(box, run)) {
    const View part = packed.Cut(each);
    if (variable.Stored.BigEndian != HostIsBigEndian)
      CopyStored({part.Extent, part.Data, part.Strides, !HostIsBigEndian}, variable.Type, part);
    WriteShared(Output, offsetOf(each.Lo), part.Data, each.Count() * size);
  }
  if (run[0] == slice.Extent.Size(0))
    Output.StartSync(offsetOf(box.Lo),
                     offsetOf(box.Hi - Index3{1, 1, 1}) + size - offsetOf(box.Lo));
}

void GridFile::SyncTiles() {
  const Span span("sync");
  Writing.Wait();
  if (const File written = std::exchange(Output, {}); written.IsOpen())
    written.Sync();
}

void GridFile::WriteInPlace(const Communicator& ranks, const Box& within,
                            const std::function<std::vector<View>(int, int)>& viewsOf) {
  std::vector<Request> requests;
  for (const CfLayout::Column& column : Layout.Columns) {
    Slice slice = SliceOf(*Variables.at(column.Name), 0);
    const Box covered = InFile(within, {});
    slice.Start = slice.StoredIndex(covered.Lo);
    slice.Extent = Intersect(slice.Extent, covered);
    Request& request = requests.emplace_back(Request{{slice}, {}});
    for (const View& view : viewsOf(column.Array, column.Component))
      if (!view.Extent.Empty())
        request.Targets.push_back({InFile(view.Extent, {}), view.Data, view.Type, view.Strides});
  }
  SyncCollectively(ranks, Threads, WriteCollectively(ranks, Threads, requests, WriteBufferBytes));
}

} // namespace sluice
