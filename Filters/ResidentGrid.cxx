#include "Filters/ResidentGrid.h"

#include "Core/Advection/Evaluators/Evaluator.h"
#include "Core/Base/Error.h"
#include "Core/Cache/BlockCache.h"
#include "Core/Parallel/Values.h"

namespace sluice {
namespace {

Axis Picked(Axis axis, const std::vector<Index>& indices) {
  const std::vector<double> all = std::exchange(axis.Points, {});
  for (std::size_t i = 0; i < indices.size(); ++i) {
    axis.Points.push_back(all[indices[i]]);
    axis.Uniform =
        axis.Uniform && (i < 2 || indices[i] - indices[i - 1] == indices[1] - indices[0]);
  }
  return axis;
}

} // namespace

ResidentGrid::ResidentGrid(const Communicator& ranks, const GridSurvey& survey, vtkDataSet* piece,
                           BlockCache* origin, double time)
    : Whole(survey.Extent) {
  Known = origin && Adopt(ranks, survey, *origin, time) && Fits(ranks, survey, piece);
  if (Known)
    return;
  Grid = {};
  FreeHeights = false;
  LonLat = {};
  if (survey.IsRotated() || !TakeAxes(survey.Axes, Grid))
    GatherPoints(ranks, survey, piece);
  if (!Fits(ranks, survey, piece))
    throw InputError("The input's pieces are not parts of one grid. Resample To Image makes one.");
}

bool ResidentGrid::Adopt(const Communicator& ranks, const GridSurvey& survey, BlockCache& origin,
                         double time) {
  const DataSet& data = origin.Data();
  const bool curved = data.Grid.HasExplicitPoints();
  if (survey.IsRotated() || data.Grid.Structured || data.Grid.Mesh ||
      curved != survey.Axes[0].empty() ||
      (curved && !(Intersect(Whole, data.Grid.Extent()) == Whole)))
    return false;
  Grid = data.Grid;
  std::array<std::vector<Index>, 3> picks;
  for (int a = 0; a < 3; ++a) {
    picks[a] = Grid.Axes[a].IndicesOf(survey.Axes[a]);
    for (Index i = Whole.Lo[a]; curved && i < Whole.Hi[a]; ++i)
      picks[a].push_back(i);
    if (picks[a].empty())
      return false;
    Grid.Axes[a] = Picked(Grid.Axes[a], picks[a]);
  }
  Grid.WholeAngle = Grid.WholeAngle && Grid.Axes[1].Size() == data.Grid.Axes[1].Size();
  if (Grid.Heights) {
    Grid.Heights->AtSurface = Grid.Heights->AtSurface && Whole.Hi[2] == data.Grid.Axes[2].Size();
    if (Whole.Size(2) == 1)
      Grid.Heights.reset();
    FreeHeights = true;
  }
  const ColumnLonLat all = origin.ReadLonLat(data.StepAt(time), ranks);
  for (std::size_t which = 0; which < 2 && !all[0].empty(); ++which) {
    std::vector<double> picked;
    for (const Index j : picks[1])
      for (const Index i : picks[0])
        picked.push_back(all[which][i + j * data.Grid.Axes[0].Size()]);
    LonLat[which] = std::move(picked);
  }
  return true;
}

void ResidentGrid::GatherPoints(const Communicator& ranks, const GridSurvey& survey,
                                vtkDataSet* piece) {
  const Box held = HeldExtent(piece);
  std::vector<Vector3> mine;
  ranks.RunCollectively([&] {
    Points = std::vector<Vector3>(Whole.Count(), {NAN, NAN, NAN});
    ForEachIndex(survey.Own[ranks.Rank()], [&](const Index3& index) {
      piece->GetPoint(held.PlaceOf(index), mine.emplace_back().data());
    });
  });
  const auto all = AllGatherValues(ranks, mine);
  for (std::size_t rank = 0; rank < all.size(); ++rank)
    for (Index i = 0; i < survey.Own[rank].Count(); ++i)
      Points[Whole.PlaceOf(survey.Own[rank].IndexAt(i))] = all[rank][i];
  if (TakeRectilinearAxes(Whole.Shape(), Points, Grid))
    Points = {};
}

Vector3 ResidentGrid::CoordinatesAt(const Index3& index) const {
  const Index place = Box{{}, Whole.Shape()}.PlaceOf(index);
  if (Curvilinear || !Points.empty())
    return Curvilinear ? Curvilinear->Cells()->Node(index) : Points[place];
  const double z = Grid.Axes[2].Points[index[2]];
  if (!Grid.Curvilinear)
    return {Grid.Axes[0].Points[index[0]], Grid.Axes[1].Points[index[1]], z};
  const Index column = index[0] + index[1] * Whole.Size(0);
  return {LonLat[0][column], LonLat[1][column], z};
}

bool ResidentGrid::Fits(const Communicator& ranks, const GridSurvey& survey,
                        vtkDataSet* piece) const {
  const Box& own = survey.Own[ranks.Rank()];
  const Box held = HeldExtent(piece);
  const auto expected = [&](const Index3& index, const Vector3& found) {
    Vector3 point = CoordinatesAt(index - Whole.Lo);
    if (FreeHeights)
      point[2] = (Grid.Sphere ? Grid.Sphere->Locate(found) : found)[2];
    return Grid.Place(point);
  };
  // A lattice of samples, corners included: all would take as long as to trace.
  constexpr Index samples = 17;
  bool fits = survey.Extent == Whole;
  Vector3 largest{};
  Vector3 furthest{};
  if (fits && !own.Empty())
    ForEachIndex({{}, {samples, samples, samples}}, [&](Index3 index) {
      for (int a = 0; a < 3; ++a)
        index[a] = own.Lo[a] + (own.Size(a) - 1) * index[a] / (samples - 1);
      Vector3 point{};
      piece->GetPoint(held.PlaceOf(index), point.data());
      const Vector3 off = point - expected(index, point);
      for (int a = 0; a < 3; ++a) {
        largest[a] = std::fmax(largest[a], Grid.Sphere ? 1 : std::abs(point[a]));
        furthest[a] = std::fmax(furthest[a], std::abs(off[a]));
      }
    });
  for (int a = 0; a < 3; ++a)
    fits = fits &&
           furthest[a] <=
               1e-6 * std::max(largest[a], Grid.Axes[Grid.Cylindrical && a == 1 ? 0 : a].Length());
  return ranks.Agree(fits);
}

std::vector<double> ResidentGrid::HeightsOf(vtkDataSet* piece) const {
  std::vector<double> heights;
  for (vtkIdType i = 0; i < piece->GetNumberOfPoints(); ++i) {
    Vector3 point{};
    piece->GetPoint(i, point.data());
    heights.push_back((Grid.Sphere ? Grid.Sphere->Locate(point) : point)[2]);
  }
  return heights;
}

void ResidentGrid::MeasureHeights(const Communicator& ranks, vtkDataSet* piece) {
  if (!Grid.Heights)
    return;
  HeightRange = {INFINITY, -INFINITY};
  for (const double z : HeightsOf(piece))
    Widen(HeightRange, z);
  HeightRange = {ranks.Least(HeightRange[0]), -ranks.Least(-HeightRange[1])};
}

FlowDomain ResidentGrid::MakeDomain(const Velocity& velocity, VectorBasis basis,
                                    const FieldRequest& request, Report& report) {
  Geometry grid = Grid;
  if (Grid.Heights) {
    grid.Axes[2] = Grid.Vertical();
    grid.Axes[2].SetPoints({HeightRange[0], HeightRange[1]}, 0);
  }
  if (Points.empty())
    return DomainOf(grid, LonLat, velocity, basis, request.MapFactor, report);
  FlowDomain domain =
      DomainOfPoints(Whole.Shape(), std::exchange(Points, {}), velocity, request.Periodic, report);
  Curvilinear = domain.Grid->SearchedAxes == 3 ? domain.Grid : nullptr;
  return domain;
}

} // namespace sluice
