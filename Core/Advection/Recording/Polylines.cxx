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

class LineWriter {
public:
  LineWriter(const FlowDomain& domain, const RecordLayout& layout, const LineFormat& format)
      : Domain(domain), Layout(layout), Format(format),
        AsVertices(format.Record != Recording::Lines),
        // A globe has no seam.
        Wraps(!domain.Sphere &&
              AnyOf(domain.Axes, [](const DomainAxis& axis) { return axis.Period > 0; })) {}

  Piece Run(AdvectionResult& traced) {
    std::vector<Line>& lines = traced.Lines;
    std::sort(lines.begin(), lines.end(), [](const Line& a, const Line& b) { return a.Id < b.Id; });
    std::vector<Place> starts(lines.size() + 1);
    ParallelForEach(traced.Threads(), lines.size(), [&](std::size_t i) {
      for (const Index size : CellSizes(lines[i]))
        starts[i + 1] = starts[i + 1] + Place{size, 1, EntriesFor(size)};
    });
    for (std::size_t i = 1; i < starts.size(); ++i)
      starts[i] = starts[i - 1] + starts[i];
    AddArrays(starts.back());

    const auto startOf = [&](int shelf) {
      return std::partition_point(
                 lines.begin(), lines.end(),
                 [&](const Line& line) { return traced.Arenas[0].ShelfOf(line.Id) < shelf; }) -
             lines.begin();
    };
    // A shelf per thread: threads that fill one stretch of fresh memory fault on the same pages.
    ParallelForEach(traced.Threads(), Arena::ShelfCount, [&](int shelf) {
      for (auto i = startOf(shelf), last = startOf(shelf + 1); i < last; ++i) {
        WriteCells(lines[i], starts[i]);
        if (Layout.Type == Precision::Single)
          WritePoints<float>(lines[i], starts[i][0]);
        else
          WritePoints<double>(lines[i], starts[i][0]);
      }
      for (Arena& arena : traced.Arenas)
        arena.Free(shelf);
    });
    // It is summed over all points of a line.
    if (Format.Record == Recording::Punctures && Layout.HasSpin)
      Result.Remove("Rotation");
    return std::move(Result);
  }

private:
  /// Counts of points, of cells, and of entries in the connectivity.
  using Place = Index3;

  Index EntriesFor(Index points) const { return AsVertices ? points : std::max<Index>(2, points); }

  /// The number of points in each of a line's cells.
  std::vector<Index> CellSizes(const Line& line) const {
    if (AsVertices)
      return std::vector<Index>(line.Path.Size(), 1);
    if (!Wraps && line.Path.Size() > 0)
      return {line.Path.Size()};
    std::vector<Index> sizes;
    Vector3 laps{};
    line.Path.ForEachRun([&](const std::byte* records, Index count) {
      for (Index i = 0; i < count; ++i) {
        const auto position = LoadAt<Vector3>(records + i * Layout.Size());
        const Vector3 now{Domain.Axes[0].Laps(position[0]), Domain.Axes[1].Laps(position[1]),
                          Domain.Axes[2].Laps(position[2])};
        if (std::exchange(laps, now) != now || sizes.empty())
          sizes.push_back(0);
        ++sizes.back();
      }
    });
    return sizes;
  }

  void AddArrays(const Place& total) {
    // A sampled array may have the name of one of ours. Only one is put out, but both are filled.
    const auto add = [&](auto*& values, const std::string& name, bool onCells, int components = 1) {
      const NumberType type = TypeOf<std::remove_reference_t<decltype(*values)>>();
      values = static_cast<std::remove_reference_t<decltype(values)>>(
          Filled.emplace_back(Result.Add({name, onCells, type, components})).Data());
    };
    Points = Result.NewPoints(total[0]);
    const CellList& cells = Result.Cells.emplace_back(
        CellList::New(AsVertices ? CellList::Verts : CellList::Lines, total[1], total[2]));
    Offsets = cells.Offsets.Data<std::int64_t>();
    Offsets[total[1]] = total[2];
    Connectivity = cells.Connectivity.Data<std::int64_t>();
    add(Ages, "IntegrationTime", false);
    Result.Add({Format.Vector, false, NumberTypeOf(Layout.Type), 3}).Roles = {"Vectors"};
    Vectors = Filled.emplace_back(Result.Arrays.back()).Data();
    for (const std::string& name : Format.Samples)
      Samples.push_back(
          Filled.emplace_back(Result.Add({name, false, NumberTypeOf(Layout.Type)})).Data());
    if (Layout.HasSpin) {
      add(Vorticity, "Vorticity", false, 3);
      add(AngularVelocity, "AngularVelocity", false);
      add(Rotation, "Rotation", false);
    }
    if (Domain.Map) {
      add(Longitudes, "lon", false);
      add(Latitudes, "lat", false);
    }
    add(SeedIds, "SeedIds", true);
    add(Reasons, "ReasonForTermination", true);
    if (Format.Schedule) {
      add(Times, "Time", false);
      add(ReleaseTimes, "ReleaseTime", true);
    }
  }

  void WriteCells(const Line& line, Place at) const {
    for (const Index size : CellSizes(line)) {
      const auto [point, cell, entry] = at;
      Offsets[cell] = entry;
      SeedIds[cell] = static_cast<int>(line.Id / 2 / Format.Releases);
      Reasons[cell] = static_cast<int>(line.Why);
      if (Format.Schedule)
        ReleaseTimes[cell] = Format.Schedule->ValueAt(line.Born);
      std::iota(Connectivity + entry, Connectivity + entry + size, point);
      Connectivity[entry + EntriesFor(size) - 1] = point + size - 1;
      at = at + Place{size, 1, EntriesFor(size)};
    }
  }

  template <typename Stored>
  void WritePoints(const Line& line, Index first) const {
    line.Path.ForEachRun([&](const std::byte* records, Index count) {
      // Copies, which the stores below cannot be taken to change.
      const std::size_t size = Layout.Size();
      const std::array components{Domain.Axes[0].Component, Domain.Axes[1].Component,
                                  Domain.Axes[2].Component};
      const auto valueOf = [=](Index i, int component) {
        return LoadAt<Stored>(records + i * size + sizeof(RecordHead) + component * sizeof(Stored));
      };
      Vector3* points = Points + first;
      double* ages = Ages + first;
      Stored* vectors = static_cast<Stored*>(Vectors) + 3 * first;
      for (Index i = 0; i < count; ++i) {
        std::memcpy(points + i, records + i * size, sizeof(Vector3));
        ages[i] = LoadAt<double>(records + i * size + offsetof(RecordHead, Time));
        for (int a = 0; a < 3; ++a)
          vectors[3 * i + a] = components[a] < 0 ? 0 : valueOf(i, components[a]);
      }
      for (Index i = 0; Format.Schedule && i < count; ++i) {
        const double sign = Format.Schedule->Backward ? -1 : 1;
        Times[first + i] = Format.Schedule->ValueAt(sign * ages[i]);
        ages[i] -= sign * line.Born;
      }
      for (Index i = 0; Wraps && i < count; ++i)
        for (int a = 0; a < 3; ++a)
          points[i][a] -= Domain.Axes[a].Laps(points[i][a]) * Domain.Axes[a].Period;
      for (Index i = 0; Domain.Map && i < count; ++i) {
        const Vector3 place = Domain.Map->LonLatOf(points[i]);
        Longitudes[first + i] = place[0];
        Latitudes[first + i] = place[1];
      }
      for (Index i = 0; Domain.Sphere && i < count; ++i) {
        const Vector3 vector = Globe::Rotate(
            points[i], {vectors[3 * i], vectors[3 * i + 1], vectors[3 * i + 2] * Domain.Upward});
        points[i] = Domain.Sphere->Place(points[i]);
        std::copy(vector.begin(), vector.end(), vectors + 3 * i);
      }
      for (std::size_t sample = 0; sample < Samples.size(); ++sample)
        for (Index i = 0; i < count; ++i)
          static_cast<Stored*>(Samples[sample])[first + i] =
              valueOf(i, Layout.VectorComponents + static_cast<int>(sample));
      for (Index i = 0; Layout.HasSpin && i < count; ++i) {
        const auto spin = LoadAt<Spin>(records + i * size + Layout.SpinOffset());
        std::copy_n(spin.Vorticity.data(), 3, Vorticity + 3 * (first + i));
        AngularVelocity[first + i] = spin.AngularVelocity;
        Rotation[first + i] = spin.Rotation;
      }
      first += count;
    });
  }

  const FlowDomain& Domain;
  const RecordLayout Layout;
  const LineFormat& Format;
  const bool AsVertices;
  const bool Wraps;
  Piece Result{{MeshKind::Polygonal}};
  std::vector<DataArray> Filled;
  // The values of the result's arrays.
  Vector3* Points{};
  std::int64_t *Offsets{}, *Connectivity{};
  double *Ages{}, *Times{}, *ReleaseTimes{}, *Vorticity{}, *AngularVelocity{}, *Rotation{};
  double *Longitudes{}, *Latitudes{};
  int *SeedIds{}, *Reasons{};
  void* Vectors{};
  std::vector<void*> Samples;
};

} // namespace

Piece PieceOfLines(AdvectionResult traced, const FlowDomain& domain, const RecordLayout& layout,
                   const LineFormat& format) {
  const Span span("assemble lines", Activity::Compute);
  return LineWriter(domain, layout, format).Run(traced);
}

} // namespace sluice
