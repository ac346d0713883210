#include "Core/Output/StoredGrid.h"

#include "Core/BlockIO/SourceReader.h"
#include "Core/Cache/FieldReads.h"

namespace sluice {
namespace {

/// Whether no filter has moved the points, by the corners of the piece and by one column.
bool IsWhereItWasRead(const Provenance& provenance, Index step, const Piece& piece) {
  const DataSet& data = *provenance.Source;
  const Geometry& grid = data.Grid;
  const Box& held = piece.Extent;
  if (held.Empty() || provenance.Direct)
    return true;
  if (!(Intersect(held, grid.Extent()) == held))
    return false;
  const auto isNear = [&](const Index3& at, int axis, double expected, double size) {
    const double found = piece.Points->Component(held, axis).ValueAt(at);
    return !(std::abs(found - expected) > 1e-6 * (std::abs(expected) + size));
  };
  const Index3 last = held.Hi - Index3{1, 1, 1};
  bool same = true;
  for (const Index3& at : {held.Lo, last}) {
    const Vector3 place = grid.Place(
        {grid.Axes[0].Points[at[0]], grid.Axes[1].Points[at[1]], grid.Axes[2].Points[at[2]]});
    for (int axis = 0; axis < (grid.Heights ? 2 : 3) && !grid.Curvilinear && !grid.Structured;
         ++axis)
      same = same && isNear(at, axis, place[axis], grid.Axes[grid.Cylindrical ? 0 : axis].Length());
  }
  if (!grid.Heights)
    return same;
  const Box column{held.Lo, {held.Lo[0] + 1, held.Lo[1] + 1, held.Hi[2]}};
  std::vector<WeightedStep> steps(1);
  if (grid.Heights->Move)
    steps = provenance.Times.empty() ? std::vector<WeightedStep>() : provenance.SourceStepsOf(step);
  std::vector<double> mean(column.Count());
  for (const auto& [number, weight] : steps) {
    const std::vector<double> heights = ReadUncached(data, *data.Heights, number, column);
    for (std::size_t k = 0; k < mean.size(); ++k)
      mean[k] += weight * heights[k];
  }
  for (Index k = 0; k < column.Count(); ++k)
    same = same && isNear(column.IndexAt(k), 2, mean[k], std::abs(mean.back() - mean[0]));
  return same && !steps.empty();
}

} // namespace

Piece OnStoredAxes(const Communicator& ranks, const Provenance& provenance, Index step,
                   Piece grid) {
  const Geometry* source = provenance.Source ? &provenance.Source->Grid : nullptr;
  if (!source || !(source->Heights || source->Cylindrical) || source->Sphere ||
      provenance.Reduced != Flags3{})
    return grid;
  bool fits = grid.Kind == MeshKind::Structured;
  ranks.RunCollectively([&] { fits = fits && IsWhereItWasRead(provenance, step, grid); });
  if (!ranks.Agree(fits))
    return grid;
  const Box& held = grid.Extent;
  if (!source->Curvilinear && !source->Structured) {
    grid.Kind = MeshKind::Rectilinear;
    grid.Points.reset();
    for (int axis = 0; axis < 3 && !held.Empty(); ++axis) {
      const auto first = source->Axes[axis].Points.begin();
      grid.Axes[axis].assign(first + held.Lo[axis], first + held.Hi[axis]);
    }
    return grid;
  }
  ranks.RunCollectively([&] {
    if (held.Empty())
      return;
    const DataArray drawn = grid.Points->As(NumberType::Float64);
    Vector3* points = grid.NewPoints(held.Count());
    ForEachIndex(held, [&](const Index3& at) {
      const Vector3& point = drawn.Data<Vector3>()[held.PlaceOf(at)];
      *points++ = {point[0], point[1], source->Axes[2].Points[at[2]]};
    });
  });
  return grid;
}

std::vector<double> ReadUncached(const DataSet& data, const Field& field, Index step,
                                 const Box& box) {
  std::vector<double> values(box.Count());
  FieldReads reads(data, {&field}, step);
  reads.Add(0, View::Dense(box, values.data(), Precision::Double));
  MemoryTier none(0);
  IoPool threads(2);
  Report counts;
  SourceReader(64 * MiB, none, threads, counts).Read(reads.Requests());
  reads.Finish();
  return values;
}

} // namespace sluice
