#pragma once

#include "Core/Advection/Recording/Recorder.h"
#include "Core/Advection/Scheduling/AdvectionResult.h"
#include "Core/Advection/Scheduling/TimeSchedule.h"
#include "Core/Model/Piece.h"

#include <shared_mutex>

namespace sluice {

struct LineFormat {
  Recording Record;
  /// The names of the vector, and of the arrays that follow it in a record.
  std::string Vector;
  std::vector<std::string> Samples;
  /// For pathlines: their time, and how many particles each seed can give.
  const TimeSchedule* Schedule = nullptr;
  Index Releases = 1;
};

/// Makes one rank's finished lines into cells, in seed order: a polyline per line, split where it
/// wraps around an axis, or a vertex per point. A polyline of one point names it twice, as VTK
/// needs. The arrays have the names of VTK's stream tracer. On a map, `lon` and `lat` have the true
/// places.
class LineWriter {
public:
  /// The arguments must outlive it.
  LineWriter(const FlowDomain& domain, const RecordLayout& layout, const LineFormat& format);

  /// Writes shelves while tracing goes on, for as long as `next` gives one. It is called by one
  /// thread at a time, so that they keep their order. Thread-safe.
  void WriteShelves(const std::function<std::optional<Shelf>()>& next, SpareSlabs& spares);
  /// Adds the lines that are left. It works once.
  Piece Finish(AdvectionResult traced);

private:
  /// Counts of points, of cells, and of entries in the connectivity.
  using Place = Index3;
  /// One of the result's arrays, while it grows.
  struct Column {
    ArrayDescriptor Of;
    /// Which count of a Place is its length.
    int Counted;
    Buffer Values;

    template <typename Value>
    Value* Data() const {
      return reinterpret_cast<Value*>(Values.Data());
    }
  };

  Index EntriesFor(Index points) const { return AsVertices ? points : std::max<Index>(2, points); }
  template <typename Visit>
  void ForEachCell(const Line& line, Visit visit) const;
  /// Sorts them, and gives the room that they take.
  Place Measure(LineList& lines) const;
  void Resize(const Place& capacity);
  void Write(const LineList& lines, Place at) const;
  template <typename Stored>
  void WritePoints(const Line& line, Index first) const;

  const FlowDomain& Domain;
  const RecordLayout Layout;
  const LineFormat& Format;
  const bool AsVertices;
  const bool Wraps;

  std::deque<Column> Columns;
  /// Null where the result has no such array.
  const Column *Points{}, *Offsets{}, *Connectivity{}, *Ages{}, *Vectors{}, *SeedIds{}, *Reasons{};
  const Column *Vorticity{}, *AngularVelocity{}, *Rotation{}, *Longitudes{}, *Latitudes{};
  const Column *Times{}, *ReleaseTimes{};
  std::vector<const Column*> Samples;

  std::mutex Ordering;
  /// Shared by those that write, since the columns move as they grow.
  std::shared_mutex Growing;
  Place Used{};
  Place Capacity{};
};

} // namespace sluice
