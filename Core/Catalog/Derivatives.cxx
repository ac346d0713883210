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
    for (Index first = box.Lo[0]; first < box.Hi[0]; first += RunLength) {
      const Box strip{{first, j, box.Lo[2]},
                      {std::min(box.Hi[0], first + RunLength), j + 1, box.Hi[2]}};
      RunStrip(strip, outputs);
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
  /// So many points of a row are taken at a time, in loops that the compiler vectorizes.
  static constexpr Index RunLength = 64;
  using Numbers = std::array<double, RunLength>;
  using Gradients = std::array<std::array<Numbers, 3>, 3>;
  /// The differences of columns that have all four neighbours, worked out once for all levels.
  struct Weights {
    /// The columns that have them.
    Index Begin = RunLength;
    Index End = 0;
    bool Turns = false;
    /// Per neighbour: its share in the derivatives along x and y.
    std::array<std::array<Numbers, 2>, 4> Of{};
    /// Those of the links to the neighbours, and last of the column's own.
    std::array<std::array<Numbers, 4>, 5> Turn{};
  };

  void RunStrip(const Box& strip, const std::vector<View>& outputs) const {
    const bool bends = Grid.Structured && AnyOf(std::array{0, 1}, [&](int a) {
                         return How.Places[a] >= 0 && !How.Inputs[How.Places[a]].Flat;
                       });
    const Index count = strip.Size(0);
    std::vector<Links> links;
    Weights weights;
    Gradients gradients{};
    for (Index3 row = strip.Lo; row[2] < strip.Hi[2]; ++row[2]) {
      if (bends)
        links.clear();
      for (auto i = static_cast<Index>(links.size()); i < count; ++i)
        if (links.push_back(LinksOf(row + Index3{i, 0, 0}, bends)); !Grid.Structured)
          AddWeights(links.back(), i, weights);
      TakeInterior(row, weights, gradients);
      for (Index i = 0; i < count; ++i) {
        if (i >= weights.Begin && i < weights.End &&
            std::isfinite(gradients[0][0][i] + gradients[1][0][i] + gradients[2][0][i]))
          continue;
        const Gradient own = GradientAt(row + Index3{i, 0, 0}, links[i]);
        for (int n = 0; n < 9; ++n)
          gradients[n / 3][n % 3][i] = own[n / 3][n % 3];
      }
      for (std::size_t output = 0; output < outputs.size(); ++output)
        if (outputs[output].Data) {
          Numbers values = ValuesOf(static_cast<Output>(output), gradients);
          Copy(View::Dense({row, row + Index3{count, 1, 1}}, values.data(), Precision::Double),
               outputs[output]);
        }
    }
  }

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
      link.Length = std::sqrt(link.Way[0] * link.Way[0] + link.Way[1] * link.Way[1]);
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

  static void AddWeights(const Links& links, Index i, Weights& weights) {
    std::array<std::array<double, 2>, 2> lines{};
    std::array<double, 4> shares{};
    for (int n = 0; n < 5; ++n) {
      const Link& link = n < 4 ? links.Sides[n / 2][n % 2] : links.Own;
      if (n < 4 && link.Step == Index3{})
        return;
      for (int entry = 0; entry < 4; ++entry)
        weights.Turn[n][entry][i] = link.Turn[entry];
      weights.Turns = weights.Turns || link.Turn != Link().Turn;
    }
    for (int n = 0; n < 4; ++n) {
      const double opposite = links.Sides[n / 2][1 - n % 2].Length;
      shares[n] = opposite == 0 ? NAN : (n % 2 == 0 ? -1 : 1) * opposite * opposite;
      for (const int d : {0, 1})
        lines[n / 2][d] += shares[n] * links.Sides[n / 2][n % 2].Way[d];
    }
    const double area = lines[0][0] * lines[1][1] - lines[0][1] * lines[1][0];
    for (int n = 0; n < 4; ++n) {
      const double share = (n < 2 ? 1 : -1) * shares[n] / area;
      weights.Of[n][0][i] = share * lines[1 - n / 2][1];
      weights.Of[n][1][i] = -share * lines[1 - n / 2][0];
    }
    weights.Begin = std::min(weights.Begin, i);
    weights.End = i + 1;
  }

  /// A component, or z as the fourth: at the six neighbours of a row's points, and last at those.
  /// A level that the grid lacks has the point's own value.
  void Gather(int c, const Index3& row, const Weights& weights,
              std::array<Numbers, 7>& values) const {
    const int input = c < 3 ? How.Components[c] : How.Places[2];
    const double factor = c < 3 ? How.Factors[c] : How.PerZ[0];
    for (int n = 0; n < 7; ++n) {
      Index3 at = row;
      at[0] += weights.Begin;
      if (n < 6)
        at[n / 2] += 2 * (n % 2) - 1;
      at[2] = std::clamp(at[2], Around.Lo[2], Around.Hi[2] - 1);
      if (input < 0) {
        values[n].fill(c < 3 ? 0 : factor * Coordinate(2, at));
        continue;
      }
      at[2] = How.Inputs[input].Flat ? 0 : at[2];
      const auto* first = reinterpret_cast<const Real*>(Inputs[input].At(at));
      std::transform(first, first + (weights.End - weights.Begin),
                     values[n].begin() + weights.Begin, [&](Real value) { return factor * value; });
    }
  }

  /// What GradientAt gives, in far less time. It is not finite beside invalid values.
  void TakeInterior(const Index3& row, const Weights& weights, Gradients& gradients) const {
    if (weights.Begin >= weights.End)
      return;
    std::array<std::array<Numbers, 7>, 4> values;
    const auto forEach = [&](auto work) {
      for (Index i = weights.Begin; i < weights.End; ++i)
        work(i);
    };
    for (int c = 0; c < 4; ++c)
      Gather(c, row, weights, values[c]);
    for (int n = 0; n < 7 && weights.Turns; ++n)
      forEach([&, &turn = weights.Turn[std::min(n, 4)]](Index i) {
        const double u = values[0][n][i];
        const double v = values[1][n][i];
        values[0][n][i] = turn[0][i] * u + turn[1][i] * v;
        values[1][n][i] = turn[2][i] * u + turn[3][i] * v;
      });
    const auto change = [&](int c, int n, Index i) { return values[c][n][i] - values[c][6][i]; };
    const auto alongLevel = [&](int c, int d, Index i) {
      return weights.Of[0][d][i] * change(c, 0, i) + weights.Of[1][d][i] * change(c, 1, i) +
             weights.Of[2][d][i] * change(c, 2, i) + weights.Of[3][d][i] * change(c, 3, i);
    };
    const double isLowest = row[2] == Around.Lo[2] ? 1 : 0;
    const double isHighest = row[2] + 1 == Around.Hi[2] ? 1 : 0;
    std::array<Numbers, 2> upward;
    std::array<Numbers, 2> slopes;
    forEach([&](Index i) {
      const double below = change(3, 4, i);
      const double above = change(3, 5, i);
      const double back = -above * above - isHighest;
      const double ahead = below * below + isLowest;
      const double perHeight = 1 / (back * below + ahead * above + isLowest * isHighest);
      upward[0][i] = back * perHeight;
      upward[1][i] = ahead * perHeight;
      slopes[0][i] = alongLevel(3, 0, i);
      slopes[1][i] = alongLevel(3, 1, i);
    });
    for (int c = 0; c < 3; ++c) {
      std::array<Numbers, 3> own;
      forEach([&](Index i) {
        own[2][i] = upward[0][i] * change(c, 4, i) + upward[1][i] * change(c, 5, i);
        own[0][i] = alongLevel(c, 0, i) - slopes[0][i] * own[2][i];
        own[1][i] = alongLevel(c, 1, i) - slopes[1][i] * own[2][i];
      });
      for (int d = 0; d < 3; ++d)
        std::copy(own[d].begin() + weights.Begin, own[d].begin() + weights.End,
                  gradients[c][d].begin() + weights.Begin);
    }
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

  Numbers ValuesOf(Output output, const Gradients& g) const {
    const bool deep = How.HasThirdComponent();
    const auto each = [](auto valueAt) {
      Numbers values;
      for (Index i = 0; i < RunLength; ++i) {
        const double value = valueAt(i);
        // An infinite one becomes NaN.
        values[i] = value + 0 * value;
      }
      return values;
    };
    const auto curl = [&](int a, Index i) {
      return g[(a + 2) % 3][(a + 1) % 3][i] - g[(a + 1) % 3][(a + 2) % 3][i];
    };
    switch (output) {
    case Divergence:
      return each([&](Index i) { return g[0][0][i] + g[1][1][i] + (deep ? g[2][2][i] : 0); });
    case QCriterion:
      return each([&](Index i) {
        const auto both = [&](int a, int b) { return g[a][b][i] * g[b][a][i]; };
        const double upright = both(2, 2) + 2 * (both(0, 2) + both(1, 2));
        return -(both(0, 0) + both(1, 1) + 2 * both(0, 1) + (deep ? upright : 0)) / 2;
      });
    case VorticityMagnitude:
      return each([&](Index i) {
        return deep ? Norm(Vector3{curl(0, i), curl(1, i), curl(2, i)}) : std::abs(curl(2, i));
      });
    default:
      return each(
          [&](Index i) { return output < AlongX ? curl(output, i) : g[0][output - AlongX][i]; });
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
