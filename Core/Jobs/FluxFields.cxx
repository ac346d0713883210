#include "Core/Advection/Evaluators/Domains.h"
#include "Core/Advection/Evaluators/Evaluator.h"
#include "Core/Base/Bytes.h"
#include "Core/Base/Error.h"
#include "Core/Catalog/Heights.h"
#include "Core/Jobs/TracedFields.h"
#include "Core/Jobs/Transports.h"
#include "Core/Model/Units.h"

namespace sluice {
namespace {

/// The velocities are on the grid's own points, and the model's cells lie between those.
bool IsBetweenPoints(const DataSet& data, const TracedVariables& variables) {
  return data.IsOnCorners && variables.Vector[0]->Terms.size() == 1 &&
         variables.Vector[1]->Terms.size() == 1;
}

/// How many columns go once round a curvilinear grid along an axis; 0 if they do not close. Models
/// repeat up to three.
Index PeriodOfColumns(const ColumnGrid& columns, int axis, const FlowDomain& domain) {
  const Index count = columns.Extent.Size(axis);
  if (domain.Wraps()[axis])
    return count;
  const Index middle = columns.Extent.Size(1 - axis) / 2;
  const auto at = [&](Index i) {
    const Vector3& place = axis == 0 ? columns.At(i, middle) : columns.At(middle, i);
    return domain.Geographic ? Globe::Up(place[0], place[1]) : place;
  };
  for (Index i = 0; i < 3 && count > 6; ++i)
    if (Norm(at(i) - at(count - 1)) < 0.01 * Norm(at(1) - at(0)))
      return count - 1 - i;
  return 0;
}

class FluxPlanner {
public:
  FluxPlanner(BlockCache& cache, const TracedVariables& variables, const Nest& nest,
              FlowDomain& domain)
      : Cache(cache), Data(cache.Data()), Variables(variables), Columns(nest), Domain(domain),
        Between(IsBetweenPoints(Data, variables)) {}

  void MakeGrid(const Table<Vector3>& points, bool mapFactor) {
    const Surface surface{Domain.Geographic,
                          {Domain.Radius, Domain.Radius},
                          {Domain.Axes[0].UnitLength, Domain.Axes[1].UnitLength, 0}};
    Box period;
    ColumnMap chart = Domain.Grid->SearchedAxes > 0 ? ChartOfColumns(points, surface, period)
                                                    : ChartOnAxes(surface, period);
    std::optional<ColumnMap> ground;
    if (Domain.Map) {
      ColumnGrid corners =
          ColumnGrid::Of({{}, chart.Cells() + Index3{1, 1, 0}}, [&](const Index3& at) {
            const Index3 cell{std::min(at[0], chart.Cells()[0] - 1),
                              std::min(at[1], chart.Cells()[1] - 1), 0};
            return Domain.Map->LonLatOf(chart.CornersOf(cell)[Dot(at - cell, {1, 2, 0})]);
          });
      ground.emplace(std::move(corners), Surface{true, Data.Grid.Figure});
    }
    Grid = std::make_shared<FluxGrid>(std::move(chart), std::move(ground),
                                      mapFactor && !Domain.Geographic, Columns.Shape[2]);
    Grid->Period = How->Period = period;
    Grid->Folds = Data.Grid.Curvilinear && period.Size(0) > 0;
  }

  /// Collective.
  void ChooseVerticalMotion(const Communicator& ranks, Index step) {
    How->LevelFaces = Grid->HasLevels() ? FacesAlong(Data, 2) : std::vector{0.0, 1.0};
    const Axis& z = Domain.Vertical;
    const std::optional<TrueHeights>& heights = Domain.Heights;
    if (!Grid->HasLevels())
      return;
    if (!heights)
      Domain.Axes[2].Reach = {How->LevelFaces.front(), How->LevelFaces.back()};
    Grid->Slopes = heights && !heights->Stepped;
    const double thickness = How->LevelFaces[1] - How->LevelFaces[0];
    Grid->Closed = heights
                       ? std::array{heights->OnFloor, heights->AtSurface}
                       : std::array{std::abs(How->LevelFaces[0]) < 1e-3 * thickness && z.Measured,
                                    z.NearsSurface()};
    W = Variables.Vector[2];
    const auto omega = FindIf(Data.Nearby, std::mem_fn(&Field::CrossesLevels));
    if (!W && !Data.VectorIsNamed && omega != Data.Nearby.end())
      W = &*omega;
    const bool isHeight = z.Measured && !z.Parametric &&
                          (UnitFactor(z.Units, "m") || (z.Units.empty() && !Domain.Geographic));
    const bool continuous =
        (isHeight && !(heights && heights->InAir)) && (Grid->Closed[0] || Grid->Closed[1]);
    if (W && W->CrossesLevels() && isHeight) {
      How->Factors[2] = z.Scale * UnitFactor(W->Units, "m/s").value_or(1);
      Grid->Vertical = FluxGrid::Motion::AcrossLevels;
      if (UnitFactor(W->Units, "m3/s") && !TellOmega(ranks, step) && continuous)
        W = nullptr;
    } else if (W && Domain.Axes[2].Rate != 0) {
      How->Factors[2] = Domain.Axes[2].Rate;
      Grid->Vertical = Grid->Slopes ? FluxGrid::Motion::Upward : FluxGrid::Motion::AcrossLevels;
    } else if (!std::exchange(W, nullptr) && !Data.VectorIsNamed && continuous) {
      Grid->Vertical = FluxGrid::Motion::AcrossLevels;
    } else if (!Variables.Vector[2] && !Data.VectorIsNamed && !z.Parametric) {
      Cache.GetReport().Warn(
          Text("Particles keep their level: the files have no vertical velocity, and ",
               "continuity does not tell it on the levels of ", z.Name,
               ". To say that this is meant, give the reader two VectorComponents."));
    }
    How->ByContinuity = !W && Grid->Vertical != FluxGrid::Motion::KeepLevel;
    if (Variables.Vector[2] && W)
      Domain.Axes[2].Rate = How->Factors[2];
    // So that FTLE counts the distances along z.
    if (!Variables.Vector[2] && Grid->Vertical != FluxGrid::Motion::KeepLevel)
      Domain.Axes[2].Rate = z.Scale;
  }

  TracedFields Finish(bool mapFactor) {
    const Field& u = *Variables.Vector[0];
    How->Grid = Grid;
    How->Origins = Columns.Origins;
    How->Stored = ColumnsOf(Data.Grid.Extent());
    How->OnCorners = Between || u.IsStaggered(1);
    for (const int a : {0, 1})
      AddVelocity(a);
    if (!u.Masks.empty() && !Between) {
      Field sea{{"sea"}};
      sea.Masks = u.Masks;
      sea.Flat = AllOf(u.Masks, std::mem_fn(&Mask::Flat));
      sea.Constant = true;
      How->From.Sea = Add(sea);
    }
    if (Data.Heights) {
      Field faces = *Data.FaceHeights;
      faces.Beyond[2] = 1;
      How->From.Heights = Add(faces);
    }
    if (W) {
      Field w = OnFaces(InCells(*W), 2);
      // The mask of the cells closes the faces.
      w.Walls.resize(
          How->From.Sea > 0 && !W->Masks.empty() && w.Terms.size() == 1 ? 0 : w.Walls.size());
      How->From.W = Add(w);
    }
    AddCopies();

    std::vector<const Field*> stored(Variables.Vector.begin(), Variables.Vector.end());
    stored.insert(stored.end(), Variables.Samples.begin(), Variables.Samples.end());
    const Precision type = How->InputType = CommonPrecision(stored);
    const std::size_t count = FluxGrid::Count + How->Inputs.size() - How->From.FirstCopy;
    Blocking blocks = Cache.ColumnBlocking(Grid->Cells + Index3{1, 1, Grid->HasLevels() ? 1 : 0},
                                           static_cast<Index>(count) * SizeOf(type));
    blocks.Halo = {1, 1, 0};
    Domain.Fluxes = Grid;
    Domain.ReachesPole = false;
    return {How, count, "fluxes" + ToBytes(mapFactor, How->WIsTransport, How->ByContinuity), type,
            blocks};
  }

private:
  ColumnMap ChartOfColumns(const Table<Vector3>& points, const Surface& surface,
                           Box& period) const {
    const ColumnGrid columns = points.empty() ? ColumnGridOf(Columns.Shape, Columns.LonLat)
                                              : ColumnGrid{ColumnsOf({{}, Columns.Shape}), points};
    for (const int a : {0, 1})
      if (const Index length = Columns.Moves() ? 0 : PeriodOfColumns(columns, a, Domain);
          length > 0)
        period.Hi[a] = (period.Lo[a] = (Columns.Shape[a] - length) / 2) + length;
    const ColumnGrid all = WithRim(columns, surface, period.Shape());
    if (!Between)
      return {CornersBetween(all, surface), surface};
    return {
        ColumnGrid::Of(CellsOf(all.Extent), [&](const Index3& at) { return all.At(at[0], at[1]); }),
        surface};
  }

  ColumnMap ChartOnAxes(const Surface& surface, Box& period) const {
    std::array<std::vector<double>, 2> faces;
    for (const int a : {0, 1}) {
      const DomainAxis& axis = Domain.Axes[a];
      const std::vector<double> points(axis.Points.begin(), axis.Points.begin() + Columns.Shape[a]);
      const double slack = 1e-3 * (points[1] - points[0]);
      if (axis.Period > 0)
        period.Hi[a] =
            std::lower_bound(points.begin(), points.end(), points[0] + axis.Period - slack) -
            points.begin();
      if (Between) {
        faces[a] = points;
        faces[a].insert(faces[a].begin(), 2 * points[0] - points[1]);
      } else {
        faces[a] =
            Data.Grid.Structured || Data.Faces[a].empty() ? FacesAround(points) : Data.Faces[a];
      }
      if (const Index length = period.Size(a); length > 0)
        faces[a][0] = faces[a][length] - axis.Period;
    }
    for (double& latitude : faces[1])
      latitude = Domain.Geographic ? std::clamp(latitude, -90.0, 90.0) : latitude;
    return {faces, surface};
  }

  /// ROMS writes omega in m/s, and many of its files call that m3/s. True transports are larger by
  /// a cell's area. Collective. False if the values do not tell.
  bool TellOmega(const Communicator& ranks, Index step) {
    const Index3 shape = Data.Grid.Shape();
    const Box row{{0, shape[1] / 2, 0}, {shape[0], shape[1] / 2 + 1, shape[2]}};
    const auto values = Cache.ReadFields({W}, step, row, ranks);
    double most = 0;
    for (const double value : values[0])
      most = std::fmax(most, std::abs(value));
    How->WIsTransport =
        most > 1e-3 * std::sqrt(Grid->ColumnAt({shape[0] / 2, shape[1] / 2, 0}).Area);
    return most > 0;
  }

  /// On the model's cells.
  Field InCells(const Field& field) const {
    if (!Between)
      return field;
    Field moved = OnFaces(OnFaces(field, 0), 1);
    moved.Beyond = {};
    return moved;
  }

  std::size_t Add(const Field& input) {
    How->Inputs.push_back(input);
    return How->Inputs.size() - 1;
  }

  void AddVelocity(int axis) {
    const Field& centred = *Variables.Vector[axis];
    Field field = OnFaces(InCells(centred), axis);
    if (How->OnCorners)
      field = OnFaces(field, 1 - axis);
    else if (!centred.Masks.empty())
      field.Walls.clear();
    Add(field);
    How->Factors[axis] = Domain.Axes[axis].Rate * Domain.Axes[axis].UnitLength;
    const AxisSubset& subset = Data.Subsets[axis];
    const Index first = subset.First + field.Terms[0][axis];
    if (Grid->Period.Size(axis) == 0)
      How->LacksRim[axis] = {first < 0 && !Between,
                             subset.Period == 0 &&
                                 first + subset.Count >= field.Stored.Of->Axes[axis].Size()};
  }

  void AddCopies() {
    How->From.FirstCopy = How->Inputs.size();
    const auto copy = [&](const Field& field) {
      return static_cast<int>(FluxGrid::Count + Add(field) - How->From.FirstCopy);
    };
    Domain.FirstSample = FluxGrid::Count;
    for (const Field* sample : Variables.Samples)
      copy(InCells(*sample));
    for (int a = 0; a < Domain.Components() && Variables.Vorticity; ++a)
      if (const int component = copy(InCells(*Variables.Vector[a])); a == 0)
        Grid->PointVector = component;
    if (Grid->HasLevels() && How->Inputs.size() > How->From.FirstCopy)
      Grid->PointHeights = copy(Data.Heights ? *Data.Heights : LevelsAsField(Data));
    if (const Field* mixing = Variables.Mixing)
      Domain.MixingComponent = copy(mixing->Flat ? InCells(*mixing) : OnFaces(InCells(*mixing), 2));
  }

  BlockCache& Cache;
  const DataSet& Data;
  const TracedVariables& Variables;
  const Nest& Columns;
  FlowDomain& Domain;
  const bool Between;
  const std::shared_ptr<Transports> How = std::make_shared<Transports>();
  std::shared_ptr<FluxGrid> Grid;
  /// The vertical velocity that is used, or null.
  const Field* W = nullptr;
};

} // namespace

bool IsStaggered(const DataSet& data, const TracedVariables& variables) {
  const auto& [u, v, w] = variables.Vector;
  const auto isApart = [](const Field* field) {
    return field->IsStaggered(0) || field->IsStaggered(1);
  };
  return u && v && (isApart(u) || isApart(v) || data.IsOnCorners);
}

std::string WhyNoFluxes(const DataSet& data, const TracedVariables& variables, const Nest& nest,
                        const FlowDomain& domain) {
  const Field& u = *variables.Vector[0];
  const Field& v = *variables.Vector[1];
  const bool between = IsBetweenPoints(data, variables);
  if (!between && !(u.IsStaggered(0) && v.IsStaggered(1) && u.IsStaggered(1) == v.IsStaggered(0) &&
                    !u.IsStaggered(2) && !v.IsStaggered(2)))
    return "the grid being read is not that of the model's cells";
  if (AnyOf(data.Subsets, [](const AxisSubset& subset) { return subset.Stride > 1; }))
    return "a Stride leaves out faces";
  if (nest.Shape[0] < 2 || nest.Shape[1] < 2)
    return "the grid has one row or one column";
  if (data.Grid.Cylindrical || domain.Grid->SearchedAxes == 3 || domain.Axes[2].Period > 0 ||
      (data.Grid.Heights && (between || data.Grid.Heights->Descend)))
    return "that takes upright columns, from a bottom to a top";
  if (domain.Geographic && !domain.Converges)
    return u.Name + " is no speed";
  if (data.VectorIsTurned &&
      (data.Grid.Structured
           ? domain.Grid->SearchedAxes > 0
           : SphereGrid(nest.Shape[0], nest.Shape[1], nest.LonLat, true).IsTurned()))
    return "its components do not lie along the grid's axes";
  return "";
}

TracedFields FluxFields(const Communicator& ranks, BlockCache& cache, Index step,
                        const TracedVariables& variables, const Nest& nest,
                        const Table<Vector3>& points, bool mapFactor, FlowDomain& domain) {
  FluxPlanner planner(cache, variables, nest, domain);
  ranks.RunCollectively([&] { OncePerNode(ranks, [&] { planner.MakeGrid(points, mapFactor); }); });
  planner.ChooseVerticalMotion(ranks, step);
  return planner.Finish(mapFactor);
}

} // namespace sluice
