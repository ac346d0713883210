#include "Core/Advection/Recording/Polylines.h"

#include "Core/Base/EventLog.h"
#include "Core/Parallel/Threads.h"

#include <cstring>
#include <numeric>

namespace sluice {
namespace {

template <typename Value>
Value LoadAt(const std::byte* at) {
  Value value;
  std::memcpy(&value, at, sizeof value);
  return value;
}

} // namespace

LineWriter::LineWriter(const FlowDomain& domain, const RecordLayout& layout,
                       const LineFormat& format)
    : Domain(domain), Layout(layout), Format(format), AsVertices(format.Record != Recording::Lines),
      // A globe has no seam.
      Wraps(!domain.Sphere &&
            AnyOf(domain.Axes, [](const DomainAxis& axis) { return axis.Period > 0; })) {
  const auto add = [&](const ArrayDescriptor& array, int counted = 0) {
    return &Columns.emplace_back(Column{array, array.OnCells ? 1 : counted, {}});
  };
  Points = add({"Points", false, NumberType::Float64, 3});
  Offsets = add({"offsets", false, NumberType::Int64}, 1);
  Connectivity = add({"connectivity", false, NumberType::Int64}, 2);
  Ages = add({"IntegrationTime"});
  Vectors = add({Format.Vector, false, NumberTypeOf(Layout.Type), 3});
  for (const std::string& name : Format.Samples)
    Samples.push_back(add({name, false, NumberTypeOf(Layout.Type)}));
  if (Layout.HasSpin) {
    Vorticity = add({"Vorticity", false, NumberType::Float64, 3});
    AngularVelocity = add({"AngularVelocity"});
    Rotation = add({"Rotation"});
  }
  if (Domain.Map) {
    Longitudes = add({"lon"});
    Latitudes = add({"lat"});
  }
  SeedIds = add({"SeedIds", true, NumberType::Int32});
  Reasons = add({"ReasonForTermination", true, NumberType::Int32});
  if (Format.Schedule) {
    Times = add({"Time"});
    ReleaseTimes = add({"ReleaseTime", true});
  }
}

/// Calls `visit` with the number of points in each of a line's cells.
template <typename Visit>
void LineWriter::ForEachCell(const Line& line, Visit visit) const {
  for (Index i = 0; AsVertices && i < line.Path.Size(); ++i)
    visit(1);
  if (AsVertices)
    return;
  if (!Wraps)
    return visit(line.Path.Size());
  Index size = 0;
  Vector3 laps{};
  line.Path.ForEachRun(Layout.Size(), [&](const std::byte* records, Index count) {
    for (Index i = 0; i < count; ++i, ++size) {
      const auto position = LoadAt<Vector3>(records + i * Layout.Size());
      const Vector3 now{Domain.Axes[0].Laps(position[0]), Domain.Axes[1].Laps(position[1]),
                        Domain.Axes[2].Laps(position[2])};
      if (std::exchange(laps, now) != now && size > 0)
        visit(std::exchange(size, 0));
    }
  });
  visit(size);
}

LineWriter::Place LineWriter::Measure(LineList& lines) const {
  std::sort(lines.begin(), lines.end(), [](const Line& a, const Line& b) { return a.Id < b.Id; });
  Place room{};
  for (const Line& line : lines)
    ForEachCell(line, [&](Index size) { room = room + Place{size, 1, EntriesFor(size)}; });
  return room;
}

void LineWriter::Resize(const Place& capacity) {
  for (Column& column : Columns) {
    // Whole huge pages, so that the system aligns them. The padding holds the last offset too.
    const std::size_t bytes = capacity[column.Counted] * column.Of.TupleBytes() + Block::Padding;
    column.Values.Resize(bytes < 8 * MiB ? bytes : (CeilMiB(bytes) + 1) / 2 * 2 * MiB);
  }
  Capacity = capacity;
}

void LineWriter::Write(const LineList& lines, Place at) const {
  for (const Line& line : lines) {
    if (Layout.Type == Precision::Single)
      WritePoints<float>(line, at[0]);
    else
      WritePoints<double>(line, at[0]);
    ForEachCell(line, [&](Index size) {
      const auto [point, cell, entry] = at;
      Offsets->Data<std::int64_t>()[cell] = entry;
      SeedIds->Data<int>()[cell] = static_cast<int>(line.Id / 2 / Format.Releases);
      Reasons->Data<int>()[cell] = static_cast<int>(line.Why);
      if (Format.Schedule)
        ReleaseTimes->Data<double>()[cell] = Format.Schedule->ValueAt(line.Born);
      std::int64_t* corners = Connectivity->Data<std::int64_t>() + entry;
      std::iota(corners, corners + size, point);
      corners[EntriesFor(size) - 1] = point + size - 1;
      at = at + Place{size, 1, EntriesFor(size)};
    });
  }
}

template <typename Stored>
void LineWriter::WritePoints(const Line& line, Index first) const {
  const Index start = first;
  line.Path.ForEachRun(Layout.Size(), [&](const std::byte* records, Index count) {
    // Copies, which the stores below cannot be taken to change.
    const std::size_t size = Layout.Size();
    const std::array components{Domain.Axes[0].Component, Domain.Axes[1].Component,
                                Domain.Axes[2].Component};
    const auto valueOf = [=](Index i, int component) {
      return LoadAt<Stored>(records + i * size + sizeof(RecordHead) + component * sizeof(Stored));
    };
    Vector3* points = Points->Data<Vector3>() + first;
    double* ages = Ages->Data<double>() + first;
    Stored* vectors = Vectors->Data<Stored>() + 3 * first;
    const bool asStored = components == std::array{0, 1, 2};
    for (Index i = 0; i < count; ++i) {
      const std::byte* record = records + i * size;
      // The chunks of a trail lie too far apart for the hardware to follow.
      __builtin_prefetch(record + 1024);
      std::memcpy(points + i, record, sizeof(Vector3));
      ages[i] = LoadAt<double>(record + offsetof(RecordHead, Time));
      if (asStored)
        std::memcpy(vectors + 3 * i, record + sizeof(RecordHead), 3 * sizeof(Stored));
      for (int a = 0; a < 3 && !asStored; ++a)
        vectors[3 * i + a] = components[a] < 0 ? 0 : valueOf(i, components[a]);
    }
    for (Index i = 0; Format.Schedule && i < count; ++i) {
      const double sign = Format.Schedule->Backward ? -1 : 1;
      Times->Data<double>()[first + i] = Format.Schedule->ValueAt(sign * ages[i]);
      ages[i] -= sign * line.Born;
    }
    for (Index i = 0; Wraps && i < count; ++i)
      for (int a = 0; a < 3; ++a)
        points[i][a] -= Domain.Axes[a].Laps(points[i][a]) * Domain.Axes[a].Period;
    for (Index i = 0; Domain.Map && i < count; ++i) {
      const Vector3 place = Domain.Map->LonLatOf(points[i]);
      Longitudes->Data<double>()[first + i] = place[0];
      Latitudes->Data<double>()[first + i] = place[1];
    }
    for (Index i = 0; Domain.Sphere && i < count; ++i) {
      const Vector3 vector = Globe::Rotate(
          points[i], {vectors[3 * i], vectors[3 * i + 1], vectors[3 * i + 2] * Domain.Upward});
      points[i] = Domain.Sphere->Place(points[i]);
      std::copy(vector.begin(), vector.end(), vectors + 3 * i);
    }
    for (std::size_t sample = 0; sample < Samples.size(); ++sample)
      for (Index i = 0; i < count; ++i)
        Samples[sample]->Data<Stored>()[first + i] =
            valueOf(i, Layout.VectorComponents + static_cast<int>(sample));
    for (Index i = 0; Layout.HasSpin && i < count; ++i) {
      const auto spin = LoadAt<Spin>(records + i * size + Layout.SpinOffset());
      std::copy_n(spin.Vorticity.data(), 3, Vorticity->Data<double>() + 3 * (first + i));
      AngularVelocity->Data<double>()[first + i] = spin.AngularVelocity;
      Rotation->Data<double>()[first + i] = spin.Rotation;
    }
    first += count;
  });
  // A backward streamline that ends at once has nothing else to tell its direction by.
  if (!Format.Schedule && line.Id % 2 == 1 && first == start + 1 &&
      Ages->Data<double>()[start] == 0)
    Ages->Data<double>()[start] = -0.0;
}

void LineWriter::WriteShelves(const std::function<std::optional<Shelf>()>& next,
                              SpareSlabs& spares) {
  for (;;) {
    std::unique_lock turn(Ordering);
    std::optional<Shelf> shelf = next();
    if (!shelf)
      return;
    const Place at = std::exchange(Used, Used + Measure(shelf->Lines));
    if (Used[0] > Capacity[0] || Used[1] > Capacity[1] || Used[2] > Capacity[2]) {
      // Pages that are never touched take no memory, so it leaves room for the shelves to come.
      constexpr Index mostSpare = 16 << 20;
      Place capacity{};
      for (int i = 0; i < 3; ++i)
        capacity[i] = std::max(Capacity[i],
                               Used[i] * 5 / 4 + std::min(Used[i] * Arena::ShelfCount, mostSpare));
      const std::unique_lock alone(Growing);
      Resize(capacity);
    }
    const std::shared_lock writing(Growing);
    turn.unlock();
    Write(shelf->Lines, at);
    spares.Give(std::move(shelf->Slabs));
  }
}

Piece LineWriter::Finish(AdvectionResult traced) {
  const Span span("assemble lines", Activity::Compute);
  traced.Spares->Clear();
  std::vector<Place> starts(Arena::ShelfCount + 1, Used);
  ParallelForEach(traced.Threads(), Arena::ShelfCount,
                  [&](std::size_t shelf) { starts[shelf + 1] = Measure(traced.Lines[shelf]); });
  for (std::size_t i = 1; i < starts.size(); ++i)
    starts[i] = starts[i - 1] + starts[i];
  Resize(starts.back());
  // A shelf per thread: threads that fill one stretch of fresh memory fault on the same pages.
  ParallelForEach(traced.Threads(), Arena::ShelfCount, [&](std::size_t shelf) {
    Write(traced.TakeShelf(static_cast<int>(shelf)).Lines, starts[shelf]);
  });
  Offsets->Data<std::int64_t>()[Capacity[1]] = Capacity[2];

  Piece piece{{MeshKind::Polygonal}};
  CellList& cells =
      piece.Cells.emplace_back(CellList{AsVertices ? CellList::Verts : CellList::Lines});
  for (Column& column : Columns) {
    const Index tuples = Capacity[column.Counted] + (&column == Offsets ? 1 : 0);
    const auto owner = std::make_shared<Buffer>(std::move(column.Values));
    DataArray array{column.Of, tuples, {owner, owner->Data()}, tuples * column.Of.TupleBytes()};
    if (&column == Vectors)
      array.Roles = {"Vectors"};
    if (&column == Points) {
      piece.Points = array;
    } else if (&column == Offsets || &column == Connectivity) {
      (&column == Offsets ? cells.Offsets : cells.Connectivity) = array;
    } else if (&column != Rotation || Format.Record != Recording::Punctures) {
      // Rotation is summed over all points of a line. A sample may have the name of one of ours.
      piece.Remove(array.Name, array.OnCells);
      piece.Arrays.push_back(array);
    }
  }
  return piece;
}

} // namespace sluice
