#pragma once

#include "Core/Advection/Scheduling/Scheduler.h"
#include "Core/Advection/Scheduling/TimeSchedule.h"
#include "Core/Model/Piece.h"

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

/// One rank's finished lines as cells, in seed order: a polyline per line, split where it wraps
/// around an axis, or a vertex per point. A polyline of one point names it twice, as VTK needs. The
/// arrays have the names of VTK's stream tracer. On a map, `lon` and `lat` have the true places.
Piece PieceOfLines(AdvectionResult traced, const FlowDomain& domain, const RecordLayout& layout,
                   const LineFormat& format);

} // namespace sluice
