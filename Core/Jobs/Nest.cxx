#include "Core/Jobs/Nest.h"

#include "Core/Cache/GridMotion.h"

namespace sluice {
namespace {

/// How many columns `after` lies past `before`; nothing unless it is a whole number.
std::optional<Index3> ShiftOfNest(const Box& columns, const ColumnLonLat& before,
                                  const ColumnLonLat& after) {
  const auto up = [&](const ColumnLonLat& lonLat, const Index3& at) {
    return Globe::Up(lonLat[0][columns.PlaceOf(at)], lonLat[1][columns.PlaceOf(at)]);
  };
  const Index3 last = columns.Hi - Index3{1, 1, 1};
  const double tolerance = 0.05 * Norm(up(before, {1, 0, 0}) - up(before, {}));
  // If the two overlap, one of its corners is in the other.
  for (const Index3& corner : {Index3(), Index3{last[0], 0, 0}, Index3{0, last[1], 0}, last}) {
    const Vector3 place = up(after, corner);
    for (Index at = 0; at < columns.Count(); ++at) {
      if (!(Norm(up(before, columns.IndexAt(at)) - place) < tolerance))
        continue;
      const Index3 shift = columns.IndexAt(at) - corner;
      bool fits = true;
      ForEachIndex(Intersect(columns, {shift, columns.Hi + shift}), [&](const Index3& shared) {
        fits = fits && !(Norm(up(before, shared) - up(after, shared - shift)) > tolerance);
      });
      return fits ? std::optional(shift) : std::nullopt;
    }
  }
  return std::nullopt;
}

} // namespace

Nest::Nest(BlockCache& cache, const std::vector<Index>& steps, const Communicator& ranks)
    : Shape(cache.Data().Grid.Shape()) {
  if (!cache.Data().LonLat.empty())
    ranks.RunCollectively([&] {
      OncePerNode(ranks, [&] {
        Tabulate(
            "places", [&] { LonLat = cache.ReadLonLat(steps[0]); }, LonLat);
      });
    });
  if (!cache.Data().Grid.Curvilinear)
    return;
  bool moved = false;
  ranks.RunCollectively([&] {
    GridMotion motion = GridMotion::Of(cache, steps[0]);
    for (std::size_t i = ranks.Rank(); i < steps.size() && !moved; i += ranks.Size())
      moved = motion.HasMovedAt(steps[i]);
  });
  if (ranks.Agree(!moved))
    return;

  const Box columns = ColumnsOf({{}, Shape});
  Box all = columns;
  ColumnLonLat before = LonLat;
  Index3 origin{};
  for (const Index step : steps) {
    ColumnLonLat now = cache.ReadLonLat(step, ranks);
    const std::optional<Index3> shift =
        Shape[0] > 1 ? ShiftOfNest(columns, before, now) : std::nullopt;
    if (!shift)
      GridMotion::Of(cache, steps[0])
          .Refuse(step, "Tracing through time needs a grid that is fixed, or that moves by whole "
                        "cells and by less than its size, as a nest does");
    Origins[step] = origin = origin + *shift;
    all = Enclose(all, {origin, origin + columns.Hi});
    before = std::move(now);
  }
  for (Table<double>& degrees : LonLat)
    degrees = std::vector<double>(all.Count(), NAN);
  for (auto& [step, first] : Origins) {
    ColumnLonLat now = cache.ReadLonLat(step, ranks);
    for (const int which : {0, 1})
      Copy(View::Dense({first, first + columns.Hi}, now[which].data(), Precision::Double),
           View::Dense(all, LonLat[which].data(), Precision::Double));
    first = first - all.Lo;
  }
  Shape = {all.Size(0), all.Size(1), Shape[2]};
}

} // namespace sluice
