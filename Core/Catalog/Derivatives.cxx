#include "Core/Catalog/Derivatives.h"

#include "Core/Catalog/Placeholders.h"
#include "Core/Model/Units.h"
#include "Core/Parallel/Resources.h"
#include "Core/Parallel/Threads.h"

namespace sluice {

std::optional<Derivatives::Output> Derivatives::OutputNamed(const std::string& name) {
  const std::array<std::string, 9> names{"vorticity_x", "vorticity_y", "vorticity_z",
                                         "divergence",  "q_criterion", "vorticity_magnitude",
                                         "ddx",         "ddy",         "ddz"};
  const auto found =
      std::find(names.begin(), names.end(), name == "vorticity" ? names[VorticityZ] : name);
  return found == names.end() ? std::nullopt
                              : std::optional(static_cast<Output>(found - names.begin()));
}

Derivatives::Derivatives(const DataSet& data, const std::vector<const Field*>& of)
    : Grid(data.Grid), IsVector(of.size() > 1),
      OnEarth(Grid.IsGeographic() || !data.LonLat.empty()),
      AlongGrid(IsVector && !data.VectorIsTurned && (!data.LonLat.empty() || Grid.Structured)) {
  HasHalo = true;
  const auto add = [&](const Field& field) {
    Inputs.push_back(field);
    return static_cast<int>(Inputs.size()) - 1;
  };
  const auto unitsOf = [&](int a) {
    return data.Points[a] ? data.Points[a]->Units
           : a == 2       ? Grid.Vertical().Units
                          : Grid.Axes[a].Units;
  };
  InMetres = OnEarth || UnitFactor(unitsOf(0), "m");
  for (int a = 0; a < 3; ++a) {
    Metres[a] = InMetres ? UnitFactor(unitsOf(a), "m").value_or(1) : 1;
    if (a < 2 && !data.LonLat.empty())
      Inputs[Places[a] = add(data.LonLat[a])].Flat = true;
    else if (data.Points[a] || (a == 2 && data.Heights))
      Places[a] = add(data.Points[a] ? *data.Points[a] : *data.Heights);
  }
  const Axis z = Grid.Vertical();
  const bool isLength =
      UnitFactor(unitsOf(2), "m")
          ? z.Measured || data.Points[2]
          : !OnEarth && !z.Parametric && z.Kind == AxisKind::Plain && !z.IsVertical;
  PerZ[0] = Metres[2] / (data.Points[2] ? 1 : z.Scale);
  PerZ[1] = isLength && !z.Parametric ? PerZ[0] : 0;

  std::vector<const Field*> used;
  for (std::size_t c = 0; c < of.size(); ++c) {
    if (!of[c] || (c == 2 && (PerZ[1] == 0 || of[c]->CrossesLevels())))
      continue;
    Components[c] = add(*used.emplace_back(of[c]));
    const auto factor = IsVector && InMetres ? UnitFactor(of[c]->Units, "m/s") : std::nullopt;
    Factors[c] = factor.value_or(1) * (c == 2 && of[c]->IsDownward() ? -1 : 1);
    if (used.size() == 1)
      InputUnits = factor ? "m s-1" : of[c]->Units;
  }
  InputType = Places == std::array{-1, -1, -1} ? CommonPrecision(used) : Precision::Double;

  const Axis& round = Grid.Axes[Grid.Cylindrical ? 1 : 0];
  const double turn = Grid.Cylindrical ? 2 * M_PI / round.RadiansPerUnit() : 360;
  const bool repeatsFirst = std::abs(round.Length() - turn) < 0.1 * round.MeanSpacing();
  if (Grid.Cylindrical ? repeatsFirst : round.IsGlobal() && data.LonLat.empty())
    Period.Hi[Grid.Cylindrical ? 1 : 0] = round.Size() - (repeatsFirst ? 1 : 0);
}

std::string Derivatives::UnitsOf(Output output) const {
  if (!InMetres || InputUnits.empty())
    return "";
  if (InputUnits == "m s-1")
    return output == QCriterion ? "s-2" : "s-1";
  return output == QCriterion ? "" : InputUnits + " m-1";
}

Box Derivatives::InputBox(std::size_t input, const Box& box) const {
  // A neighbour's directions take its own neighbours, and each is judged by two more.
  const auto number = static_cast<int>(input);
  const Index reach = number == Places[0] || number == Places[1] ? 4 : 1;
  Box around = Grow(box, reach, Grid.Extent());
  for (const int a : {0, 1})
    if (Period.Size(a) > 0) {
      around.Lo[a] = box.Lo[a] - reach;
      around.Hi[a] = box.Hi[a] + reach;
    }
  return Inputs[input].Flat ? ColumnsOf(around) : around;
}

/// The differences around the points of one box.
template <typename Real>
class Derivatives::Stencil {
public:
  Stencil(const Derivatives& how, const Box& box, const std::vector<View>& inputs)
      : How(how), Grid(how.Grid), Inputs(inputs), Around(how.InputBox(how.Inputs.size() - 1, box)) {
    Around.Lo[2] = std::max<Index>(0, box.Lo[2] - 1);
    Around.Hi[2] = std::min(Grid.Shape()[2], box.Hi[2] + 1);
    if (!How.OnEarth || How.Places[0] < 0)
      return;
    for (const int a : {0, 1}) {
      const auto* degrees = reinterpret_cast<const Real*>(inputs[a].Data);
      LonLat[a].assign(degrees, degrees + inputs[a].Extent.Count());
    }
    DropPlaceholders(inputs[0].Extent, LonLat);
  }

  /// All layers of a row of `box`.
  void Run(const Box& box, Index j, const std::vector<View>& outputs) const {
    const bool bends = Grid.Structured && AnyOf(std::array{0, 1}, [&](int a) {
                         return How.Places[a] >= 0 && !How.Inputs[How.Places[a]].Flat;
                       });
    std::vector<Links> links(box.Size(0));
    for (Index k = box.Lo[2]; k < box.Hi[2]; ++k)
      for (Index i = box.Lo[0]; i < box.Hi[0]; ++i) {
        Links& own = links[i - box.Lo[0]];
        if (k == box.Lo[2] || bends)
          own = LinksOf({i, j, k}, bends);
        Put(GradientAt({i, j, k}, own), {i, j, k}, outputs);
      }
  }

private:
  /// A column in Cartesian space: its place, the directions of the outputs, and those of the
  /// vector's first two components.
  struct Column {
    Vector3 Place;
    std::array<Vector3, 2> Frame{{{1, 0, 0}, {0, 1, 0}}};
    std::array<Vector3, 2> Basis = Frame;
  };
  /// From a point to a neighbour, in its frame: the indices, the way, and what turns the
  /// components.
  struct Link {
    Index3 Step{};
    bool Exists = false;
    std::array<double, 2> Way{};
    double Length = 0;
    std::array<double, 4> Turn{1, 0, 0, 1};
  };
  struct Links {
    Link Own;
    std::array<std::array<Link, 2>, 3> Sides;
  };
  /// Per component, along each direction.
  using Gradient = std::array<Vector3, 3>;

  double ValueOf(int input, Index3 at) const {
    at[2] = How.Inputs[input].Flat ? 0 : at[2];
    return *reinterpret_cast<const Real*>(Inputs[input].At(at));
  }

  double Coordinate(int a, const Index3& at) const {
    if (How.Places[a] >= 0)
      return How.OnEarth && a < 2 ? LonLat[a][Inputs[a].Extent.PlaceOf({at[0], at[1], 0})]
                                  : ValueOf(How.Places[a], at);
    const Index period = How.Period.Size(a);
    return Grid.Axes[a].Points[period > 0 ? at[a] - FloorDiv(at[a], period) * period : at[a]];
  }

  /// `angle` is added to that of a cylinder.
  Column PlaceOf(const Index3& at, double angle = 0) const {
    const double x = Coordinate(0, at);
    const double y = Coordinate(1, at);
    if (How.OnEarth)
      return {Grid.Figure.MeanRadius() * Globe::Up(x, y), {Globe::East(x), Globe::North(x, y)}};
    if (!Grid.Cylindrical)
      return {{x * How.Metres[0], y * How.Metres[1], 0}};
    const auto [out, round, up] = Grid.BasisAt({x, y + angle / Grid.Axes[1].RadiansPerUnit(), 0});
    return {x * How.Metres[0] * out, {out, round}};
  }

  Column ColumnAt(const Index3& at, double angle = 0) const {
    Column column = PlaceOf(at, angle);
    for (int a = 0; a < 2 && How.AlongGrid; ++a) {
      const auto beside = [&](Index offset) {
        Index3 other = at;
        other[a] = std::clamp<Index>(at[a] + offset, 0, Grid.Shape()[a] - 1);
        const Vector3 place = PlaceOf(other).Place;
        return std::isnan(Dot(place, place)) ? column.Place : place;
      };
      const Vector3 chord = beside(1) - beside(-1);
      column.Basis[a] = Unit(Dot(chord, column.Frame[0]) * column.Frame[0] +
                             Dot(chord, column.Frame[1]) * column.Frame[1]);
    }
    return column;
  }

  Links LinksOf(const Index3& at, bool bends) const {
    const Column own = ColumnAt(at);
    const auto linkTo = [&](const Column& other, const Index3& step) {
      Link link{step, true};
      for (const int to : {0, 1}) {
        link.Way[to] = Dot(other.Place - own.Place, own.Frame[to]);
        for (int from = 0; from < 2 && How.IsVector; ++from)
          link.Turn[2 * to + from] = Dot(other.Basis[from], own.Frame[to]);
      }
      link.Length = std::hypot(link.Way[0], link.Way[1]);
      return link;
    };
    Links links{linkTo(own, {}), {}};
    for (int a = 0; a < 3; ++a)
      for (const int side : {0, 1}) {
        Index3 step{};
        step[a] = 2 * side - 1;
        // All is the same round the axis of symmetry, but the directions turn.
        constexpr double nudge = 1e-4;
        if (Grid.Cylindrical && a == 1 && Grid.Shape()[1] == 1)
          links.Sides[a][side] = linkTo(ColumnAt(at, nudge * static_cast<double>(step[a])), {});
        else if (a == 2 && !bends)
          links.Sides[a][side] = linkTo(own, step);
        else if (Around.Holds(at + step))
          links.Sides[a][side] = linkTo(ColumnAt(at + step), step);
      }
    return links;
  }

  Vector3 VectorAt(const Index3& at, const Link& link) const {
    Vector3 stored{};
    for (int c = 0; c < 3; ++c)
      stored[c] = How.Components[c] < 0 ? 0 : How.Factors[c] * ValueOf(How.Components[c], at);
    return {link.Turn[0] * stored[0] + link.Turn[1] * stored[1],
            link.Turn[2] * stored[0] + link.Turn[3] * stored[1], stored[2]};
  }

  /// The grid's line through a point along one axis, and how the components change along that.
  std::pair<Vector3, Vector3> DifferenceAlong(int a, const Index3& at, const Links& links,
                                              const Vector3& here, double z) const {
    std::array<Vector3, 2> ways{};
    std::array<Vector3, 2> changes{};
    std::array<double, 2> lengths{};
    for (const int side : {0, 1}) {
      const Link& link = links.Sides[a][side];
      const Index3 other = at + link.Step;
      if (!link.Exists || other[2] < Around.Lo[2] || other[2] >= Around.Hi[2])
        continue;
      const Vector3 way{link.Way[0], link.Way[1], How.PerZ[0] * (Coordinate(2, other) - z)};
      const Vector3 change = VectorAt(other, link) - here;
      const double length = a < 2 && !Grid.Structured ? link.Length
                            : link.Length == 0        ? std::abs(way[2])
                                                      : Norm(way);
      if (std::isnan(change[0] + change[1] + change[2] + way[2] + length))
        continue;
      ways[side] = way;
      changes[side] = change;
      lengths[side] = length;
    }
    const auto [before, after] = lengths;
    if (before + after == 0) {
      // Nothing changes along an axis that the grid lacks. Along another it is not known.
      Vector3 line{};
      line[a] = 1;
      const double change = Grid.Shape()[a] == 1 ? 0 : NAN;
      return {line, {change, change, change}};
    }
    // Their common factor cancels.
    const double back = after == 0 ? -1 : -after * after;
    const double ahead = before == 0 ? 1 : before * before;
    return {back * ways[0] + ahead * ways[1], back * changes[0] + ahead * changes[1]};
  }

  Gradient GradientAt(const Index3& at, const Links& links) const {
    const Vector3 here = VectorAt(at, links.Own);
    Gradient gradient{};
    if (std::isnan(here[0] + here[1] + here[2])) {
      gradient.fill({NAN, NAN, NAN});
      return gradient;
    }
    const double z = Coordinate(2, at);
    std::array<Vector3, 3> lines{};
    std::array<Vector3, 3> changes{};
    for (int a = 0; a < 3; ++a)
      std::tie(lines[a], changes[a]) = DifferenceAlong(a, at, links, here, z);
    const std::array duals{Cross(lines[1], lines[2]), Cross(lines[2], lines[0]),
                           Cross(lines[0], lines[1])};
    const double perVolume = 1 / Dot(lines[0], duals[0]);
    for (int a = 0; a < 3; ++a)
      for (int d = 0; d < 3; ++d)
        // A change that is not known must not spoil the directions that it has no part in.
        for (int c = 0; c < 3 && !(duals[a][d] == 0 && std::isfinite(perVolume)); ++c)
          gradient[c][d] += changes[a][c] * duals[a][d] * perVolume;
    return gradient;
  }

  void Put(const Gradient& g, const Index3& at, const std::vector<View>& outputs) const {
    const bool deep = How.HasThirdComponent();
    const Vector3 curl{g[2][1] - g[1][2], g[0][2] - g[2][0], g[1][0] - g[0][1]};
    const double level = g[0][0] * g[0][0] + g[1][1] * g[1][1] + 2 * g[0][1] * g[1][0];
    const double upright =
        deep ? g[2][2] * g[2][2] + 2 * (g[0][2] * g[2][0] + g[1][2] * g[2][1]) : 0;
    const std::array all{curl[0],
                         curl[1],
                         curl[2],
                         g[0][0] + g[1][1] + (deep ? g[2][2] : 0),
                         -(level + upright) / 2,
                         outputs.size() <= VorticityMagnitude ? 0
                         : deep                               ? Norm(curl)
                                                              : std::abs(curl[2]),
                         g[0][0],
                         g[0][1],
                         g[0][2]};
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      const double value = std::isfinite(all[i]) ? all[i] : NAN;
      if (outputs[i].Data && outputs[i].Type == NumberType::Float32)
        *reinterpret_cast<float*>(outputs[i].At(at)) = static_cast<float>(value);
      else if (outputs[i].Data)
        *reinterpret_cast<double*>(outputs[i].At(at)) = value;
    }
  }

  const Derivatives& How;
  const Geometry& Grid;
  const std::vector<View>& Inputs;
  /// The points that have values.
  Box Around;
  std::array<std::vector<double>, 2> LonLat;
};

void Derivatives::Compute(const Box& box, Index /*step*/, const std::vector<View>& inputs,
                          const std::vector<View>& outputs) const {
  // As an input, it may be asked for points that the grid lacks.
  const Box inside = Intersect(box, Grid.Extent());
  for (const View& output : outputs)
    if (output.Data && !(inside == box))
      Invalidate(output);
  const auto run = [&](const auto& stencil) {
    ParallelForEach(ThreadsPerRank(), inside.Size(1), [&](std::size_t row) {
      stencil.Run(inside, inside.Lo[1] + static_cast<Index>(row), outputs);
    });
  };
  if (InputType == Precision::Single)
    run(Stencil<float>(*this, box, inputs));
  else
    run(Stencil<double>(*this, box, inputs));
}

} // namespace sluice
