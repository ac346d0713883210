#include "Core/Jobs/Slicing.h"

#include "Core/Base/Error.h"
#include "Core/Cache/Slabs.h"
#include "Core/Jobs/Contour.h"
#include "Core/Jobs/ReadPiece.h"

namespace sluice {
namespace {

constexpr const char* DistanceName = "Distance from the plane";

/// How far the points of a grid lie above a plane. Those on the plane count as above it, but as
/// below on the grid's first layers, so that a plane on any layer cuts the grid once.
class PlaneDistances {
public:
  PlaneDistances(const Piece& grid, const Box& whole, const SlicePlane& plane)
      : Extent(grid.Extent), Whole(whole), Plane(plane) {
    if (!(Norm(plane.Normal) > 0) || !std::isfinite(Norm(plane.Normal) + Norm(plane.Origin)))
      throw InputError("The plane has the normal ", Join(plane.Normal), " and the origin ",
                       Join(plane.Origin), ". Give numbers, and a normal that is not 0.");
    if (grid.Points)
      Points = grid.Points->As(NumberType::Float64);
    const double level =
        Dot(plane.Normal, plane.Origin - (grid.IsRotated() ? grid.Origin : plane.Origin));
    for (int a = 0; a < 3 && !Points; ++a) {
      const double slope =
          Dot(plane.Normal, {grid.Direction[a], grid.Direction[3 + a], grid.Direction[6 + a]});
      for (const double place : grid.Axes[a])
        Terms[a].push_back(slope * (place - (grid.IsRotated() ? grid.Origin : plane.Origin)[a]) -
                           (a == 0 ? level : 0));
    }
    // The way in which the indices rise is then the way up.
    const int steepest = static_cast<int>(
        std::max_element(plane.Normal.begin(), plane.Normal.end(),
                         [](double a, double b) { return std::abs(a) < std::abs(b); }) -
        plane.Normal.begin());
    Sign = plane.Normal[steepest] < 0 ? -1 : 1;
    Across = steepest;
  }

  double At(const Index3& at) const {
    const Index3 i = at - Extent.Lo;
    const double distance =
        Sign * (Points
                    ? Dot(Points->Data<Vector3>()[Extent.PlaceOf(at)] - Plane.Origin, Plane.Normal)
                    : Terms[0][i[0]] + Terms[1][i[1]] + Terms[2][i[2]]);
    return distance == 0 && at[Across] == Whole.Lo[Across]
               ? -std::numeric_limits<double>::denorm_min()
               : distance;
  }

  /// The points of those cells of `box` that the plane may meet.
  Box Shrunk(const Box& box) const { return Points ? ShrunkByPoints(box) : ShrunkByAxes(box); }

private:
  Box ShrunkByPoints(const Box& box) const {
    Box met;
    ForEachIndex(box, [&](const Index3& at) {
      for (int a = 0; a < 3; ++a)
        if (Index3 next = at; ++next[a] < box.Hi[a] && (At(at) < 0) != (At(next) < 0)) {
          // All cells around the edge.
          Box cells = Grow({at, next + Index3{1, 1, 1}}, 1, box);
          std::tie(cells.Lo[a], cells.Hi[a]) = std::pair(at[a], next[a] + 1);
          met = Enclose(met, cells);
        }
    });
    return met;
  }

  Box ShrunkByAxes(const Box& box) const {
    const auto termAt = [&](int a, Index i) {
      return Terms[a][std::min(i, box.Hi[a] - 1) - Extent.Lo[a]];
    };
    const auto rangeOf = [&](int a, Index first, Index last) {
      return Range{std::min(termAt(a, first), termAt(a, last)),
                   std::max(termAt(a, first), termAt(a, last))};
    };
    Box met{box.Hi, box.Lo};
    for (int a = 0; a < 3; ++a)
      for (Index i = box.Lo[a]; i < CellsOf(box).Hi[a]; ++i) {
        Range reach{};
        for (int b = 0; b < 3; ++b)
          for (const int end : {0, 1})
            reach[end] += (a == b ? rangeOf(b, i, i + 1) : rangeOf(b, box.Lo[b], box.Hi[b]))[end];
        if (reach[0] <= 0 && reach[1] >= 0)
          std::tie(met.Lo[a], met.Hi[a]) =
              std::pair(std::min(met.Lo[a], i), std::min(i + 2, box.Hi[a]));
      }
    return met;
  }

  const Box Extent;
  const Box Whole;
  const SlicePlane Plane;
  std::optional<DataArray> Points;
  /// Without those: what each index along each axis adds to the distance.
  std::array<std::vector<double>, 3> Terms;
  double Sign = 1;
  int Across = 2;
};

/// Boxes of points that share no cell, and have all that the plane meets in `box`.
void FindCutBoxes(const PlaneDistances& distances, Box box, Index mostPoints,
                  std::vector<Box>& found) {
  box = distances.Shrunk(box);
  if (box.Empty())
    return;
  // Files are read by rows, so to split those gains nothing.
  constexpr Index thinEnough = 9;
  const int axis = box.Size(2) > box.Size(1) ? 2 : 1;
  const bool thin =
      std::min({box.Size(0), box.Size(1), box.Size(2)}) <= 3 || box.Size(axis) <= thinEnough;
  if (box.Size(axis) <= 2 || (thin && box.Count() <= mostPoints))
    return found.push_back(box);
  Box lower = box;
  Box upper = box;
  upper.Lo[axis] += box.Size(axis) / 2;
  lower.Hi[axis] = upper.Lo[axis] + 1;
  FindCutBoxes(distances, lower, mostPoints, found);
  FindCutBoxes(distances, upper, mostPoints, found);
}

} // namespace

Piece CutWithPlane(const Piece& grid, const Box& whole, const SlicePlane& plane,
                   std::vector<Index>* cells) {
  const PlaneDistances distances(grid, whole, plane);
  Piece measured = grid;
  auto* next = measured.Add({DistanceName}).Data<double>();
  ForEachIndex(grid.Extent, [&](const Index3& at) { *next++ = distances.At(at); });
  return Contour(measured, whole, {DistanceName, {0}, false, false}, cells);
}

Piece CutWithPlane(GridSource& source, Index step, int part, int parts, const SlicePlane& plane,
                   const ProgressHook& progress, const PartOutlet& outlet) {
  source.Data().RequireGrid("a slice");
  const Geometry& grid = source.Data().Grid;
  const Box whole = grid.Extent();
  const std::size_t room = source.Room() / 2;
  const Index most = source.TilePoints(room, source.PointBytes(true) + Index{sizeof(double)});
  std::vector<Box> boxes;
  if (grid.HasExplicitPoints()) {
    // Heights that are a mean are known only with the values.
    const bool atMeanHeights =
        !source.Steps.Pooled.empty() && source.ShownArrays().size() < source.Arrays.size();
    for (const Box& slab :
         CutSlabs(source.Data(), source.PointBytes(true) + 2 * Index{sizeof(Vector3)},
                  source.Cache->Budget(), 0, part, parts))
      FindCutBoxes({atMeanHeights ? ReadPiece(source, {{step}, slab, room, true})
                                  : ReadMesh(*source.Cache, source.MeshStepOf(step), slab),
                    whole, plane},
                   slab, most, boxes);
  } else {
    FindCutBoxes({Piece::OfGrid(MeshOf(grid)), whole, plane}, whole,
                 std::min(most, whole.Count() / parts), boxes);
    const auto count = static_cast<Index>(boxes.size());
    boxes = {boxes.begin() + count * part / parts, boxes.begin() + count * (part + 1) / parts};
  }
  SurfaceParts cuts(source, step, outlet);
  const bool again = boxes.size() > 1 && source.IsStored();
  for (std::size_t i = 0; i < boxes.size(); ++i)
    cuts.Add(CutWithPlane(
        ReadPiece(source, {{step}, boxes[i], room, again, PartOf(progress, i, boxes.size())}),
        whole, plane));
  return cuts.Take();
}

} // namespace sluice
