#include "InSitu/Data/Scene.h"

#include "Core/Base/Error.h"
#include "Core/Model/Piece.h"
#include "Core/Parallel/Values.h"

#include <iomanip>

namespace sluice::insitu {
namespace {

/// The points of the blocks along one stretched axis, by their first indices.
using Stretches = std::map<std::pair<Index, Index>, std::vector<double>>;

std::vector<double> JoinStretches(const std::vector<Stretches>& ranks, const Box& whole, int axis) {
  std::vector<double> points(whole.Size(axis), NAN);
  for (const Stretches& stretches : ranks)
    for (const auto& [span, theirs] : stretches)
      for (Index i = span.first; i < span.second; ++i) {
        double& known = points[i - whole.Lo[axis]];
        const double point = theirs[i - span.first];
        if (std::abs(known - point) > 1e-6 * (std::abs(point) + theirs.back() - theirs.front()))
          throw InputError("The blocks put the index ", i, " along ", "xyz"[axis], " both at ",
                           std::setprecision(15), known, " and at ", point,
                           ". Check their `first` and `coordinates`.");
        known = std::isnan(known) ? point : known;
      }
  for (std::size_t i = 1; i < points.size(); ++i)
    if (!(points[i - 1] < points[i]))
      throw InputError("The blocks' coordinates along ", "xyz"[axis],
                       " have a gap, or do not ascend, at the index ", whole.Lo[axis] + i, ".");
  return points;
}

std::vector<double> EvenPoints(const MeshForm& form, int level, const Box& box, int axis) {
  const double spacing = form.SpacingOn(level)[axis];
  std::vector<double> points;
  for (Index i = box.Lo[axis]; i < box.Hi[axis]; ++i)
    points.push_back(form.Origin[axis] + static_cast<double>(i) * spacing);
  return points;
}

} // namespace

Axes CutAxes(Axes axes, const Box& whole, const Box& piece) {
  return MeshDescriptor{MeshKind::Rectilinear, whole, std::move(axes)}.Cut(piece).Axes;
}

const Hierarchy& Scene::Grid(bool onCells) {
  std::optional<Hierarchy>& grid = Grids[onCells ? 1 : 0];
  if (!grid) {
    std::vector<Patch> mine;
    for (const Part& part : Data.Parts)
      mine.push_back({part.Level, part.Places(onCells)});
    grid = GatherPatches(Ranks, mine, std::max(1, Data.Form.Refinement), onCells);
  }
  return *grid;
}

Axes Scene::AxesOf(bool onCells) {
  const Box whole = Grid(false).Whole(0);
  Axes axes;
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<double>& points = axes[axis];
    if (Data.Form.Stretched[axis]) {
      Stretches mine;
      for (const Part& part : Data.Parts)
        mine[{part.Points.Lo[axis], part.Points.Hi[axis]}] = part.Coordinates[axis];
      points = JoinStretches(AllGatherValues(Ranks, mine), whole, axis);
    } else {
      points = EvenPoints(Data.Form, 0, whole, axis);
    }
    if (onCells && axis < Data.Form.Dimensions) {
      const Box cells = Grid(true).Whole(0);
      std::vector<double> centres;
      for (Index i = cells.Lo[axis] - whole.Lo[axis]; i < cells.Hi[axis] - whole.Lo[axis]; ++i)
        centres.push_back((points[i] + points[i + 1]) / 2);
      points = centres;
    }
  }
  return axes;
}

Axes Scene::AxesOf(const Part& block) const {
  Axes axes = block.Coordinates;
  for (int axis = 0; axis < 3; ++axis)
    if (!Data.Form.Stretched[axis])
      axes[axis] = EvenPoints(Data.Form, block.Level, block.Points, axis);
  return axes;
}

std::vector<View> Scene::ViewsOf(std::size_t field, int component) const {
  std::vector<View> samples;
  for (const Part& part : Data.Parts)
    samples.push_back(part.Fields[field][component]);
  return samples;
}

void Scene::Collect(std::size_t field, int component, const View& to) {
  FetchSamples(Ranks, Grid(Data.Form.Fields[field].OnCells), ViewsOf(field, component), {{0, to}});
}

Array Scene::Collect(std::size_t field, const Box& box, Scratch& scratch) {
  const ArrayDescriptor& form = Data.Form.Fields[field];
  Array array;
  for (const Part& part : Data.Parts)
    if (!array && Intersect(part.Places(form.OnCells), box) == box)
      for (const View& component : part.Fields[field].Components)
        array.Components.push_back(component.Cut(box));
  const bool held = static_cast<bool>(array);
  if (Ranks.Agree(held))
    return array;
  Ranks.RunCollectively(
      [&] { array = held ? array : scratch.New(box, form.Type, form.Components); });
  for (int c = 0; c < form.Components; ++c)
    Collect(field, c, held ? View() : array[c]);
  return array;
}

bool Scene::BlocksOverlap() {
  const Hierarchy& cells = Grid(true);
  bool apart = true;
  for (const Part& part : Data.Parts)
    apart = apart && (part.Cells.Empty() || cells.Meeting(part.Level, part.Cells).size() == 1);
  return !Ranks.Agree(apart);
}

bool Scene::IsNested() {
  const Hierarchy& cells = Grid(true);
  return Data.Form.Stretched == Flags3{} && !Data.Form.IsCurvilinear() &&
         Data.Form.Dimensions > 1 && cells.Holes(0, cells.Whole(0)).empty();
}

Vector3 Scene::AmrOrigin() const {
  const Index3 first = Grids[1]->Whole(0).Lo;
  Vector3 origin = Data.Form.Origin;
  for (int axis = 0; axis < 3; ++axis)
    origin[axis] += static_cast<double>(first[axis]) * Data.Form.Spacing[axis];
  return origin;
}

std::array<int, 6> Scene::AmrBoxOf(const Patch& patch) const {
  const Index3 first = Grids[1]->Whole(patch.Level).Lo;
  std::array<int, 6> box = ExtentOf({patch.Extent.Lo - first, patch.Extent.Hi - first});
  box[5] -= Data.Form.Dimensions == 2 ? 1 : 0;
  return box;
}

Array Scene::CoverFlags(std::size_t patch, std::uint8_t flag, Scratch& scratch) const {
  Array flags = scratch.New(Grids[1]->Patches()[patch].Extent, NumberType::UInt8, 1);
  std::memset(flags[0].Data, flag, flags.Bytes());
  for (const Box& leaf : Grids[1]->Leaves(patch))
    Invalidate(flags[0].Cut(leaf));
  return flags;
}

} // namespace sluice::insitu
