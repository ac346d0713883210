#include "Core/Catalog/LandMasks.h"

#include "Core/Base/Error.h"
#include "Core/Formats/Formats.h"
#include "Core/Model/Units.h"

namespace sluice {
namespace {

std::optional<Mask::Rule> RuleOf(const Series& series) {
  if (series.StandardName == "sea_binary_mask")
    return Mask::Rule::ZeroOnLand;
  if (series.StandardName == "land_binary_mask")
    return Mask::Rule::OneOnLand;
  if (series.StandardName == "model_level_number_at_sea_floor")
    return Mask::Rule::BottomLevel;
  if (series.StandardName == "model_level_number_at_sea_surface")
    return Mask::Rule::TopLevel;
  return std::nullopt;
}

bool IsOfTheSea(const Series& series) {
  const std::string& name = series.StandardName;
  return Contains(name, "sea_water") || StartsWith(name, "sea_surface_") ||
         StartsWith(name, "sea_ice_") || StartsWith(name, "ocean_");
}

/// The points that a mask is wanted for.
struct MaskTarget {
  std::array<Axis, 3> Axes;
  std::array<int, 2> HalfCells{};
  /// The file has the levels from the top down.
  bool Reversed = false;
  /// Of a field with no levels: the stored one that Indices has cut it at.
  std::optional<Index> Level;
  /// Of its levels, or of the one that it is at, as z has them. None if they are no depths, as ice
  /// categories and density classes are not.
  std::vector<double> Heights;
  bool OnCells = false;

  static MaskTarget Of(const Series& series) {
    const FileVariable& part = series.First;
    MaskTarget target{series.Axes, part.Source->HalfCells, part.Axes[2]->Reversed};
    target.OnCells = series.OnCells;
    if (UnitFactor(series.Axes[2].Units, "m"))
      target.Heights = series.Axes[2].Points;
    if (part.Map.Axes[2] >= 0)
      return target;
    for (std::size_t d = 0; d < part.Start.size(); ++d)
      if (const DimensionInfo info = DescribeDimension(*part.File, part.Source->Dimensions[d]);
          part.Map.IsCut(d) && info.Role == Role::Z) {
        target.Level = part.Start[d];
        if (const auto depths = CoordinateValues(info.Coordinate, part.Start[d] + 1);
            !depths.empty())
          target.Heights = {-std::abs(depths.back())};
      }
    for (const std::string& name : Words(part.Source->Attrs.TextOf("coordinates")))
      if (const Variable* depth = part.File->Resolve(name, *part.Source);
          depth && depth->Shape.empty() && IsNumeric(depth->Type) &&
          Lower(depth->Attrs.TextOf("positive")) == "down")
        target.Heights = {-Decoding::Of(*depth).Unpack(ReadNumbers(*part.File, *depth, {}, {})[0])};
    return target;
  }

  /// Whether it has one level, which no model would have any above.
  bool IsSurface() const { return Heights.empty() || (Heights.size() == 1 && Heights[0] >= -10); }
};

/// The numbers from the top of the target's levels, by the depths that a mask's file has; none if
/// those are others.
std::vector<Index> LevelsByDepth(const FileHeader& file, const MaskTarget& target) {
  const Lists lists = ListsOf(file);
  for (const auto& list : target.Heights.empty() ? Lists() : lists) {
    const DimensionInfo info = DescribeDimension(file, list.first, lists);
    Axis model;
    model.Points = CoordinateValues(info.Coordinate, list.second[0]->Count());
    for (double& point : model.Points)
      point = -std::abs(point);
    std::sort(model.Points.begin(), model.Points.end());
    std::vector<Index> levels = info.Role == Role::Z && model.Size() > 1
                                    ? model.IndicesOf(target.Heights)
                                    : std::vector<Index>();
    for (Index& level : levels)
      level = model.Size() - 1 - level;
    if (!levels.empty())
      return levels;
  }
  return {};
}

/// For a mask that counts levels; none if it cannot be told which of the model's the target has.
std::vector<Index> CountedLevels(const Series& mask, const MaskTarget& target) {
  const FileVariable& part = mask.First;
  const Index size = target.Axes[2].Size();
  std::vector<Index> levels = LevelsByDepth(*part.File, target);
  // Those of a mesh may be known by their numbers.
  if (part.Mesh.Of && target.Axes[2].Parametric) {
    for (const double number : target.Axes[2].Points)
      levels.push_back(static_cast<Index>(std::ceil(std::abs(number))) - 1);
    return levels;
  }
  // A file that was cut to some levels still has the whole model's counts.
  const auto hasAll = [&] {
    if (part.Mesh.Of)
      return true;
    const std::vector<double> counts =
        ReadPlane(part, {{}, {part.Axes[0]->Output.Size(), part.Axes[1]->Output.Size(), 1}});
    return !AnyOf(counts, [&](double count) { return count > size; });
  };
  if (target.Level && levels.empty())
    return {*target.Level};
  const bool own = levels.size() > 1 && levels.front() + 1 == size;
  if (!levels.empty() && (!own || part.File->Find(target.Axes[2].Name) == nullptr || hasAll()))
    return levels;
  if (target.IsSurface())
    return {0};
  levels.clear();
  for (Index k = 0, all = hasAll() ? size : 0; k < all; ++k)
    levels.push_back(size - 1 - k);
  return levels;
}

/// The mask's levels that make one of the target's; none if they do not fit. Sets up `mask`.
std::vector<Index> MatchLevels(const MaskTarget& target, Mask& mask) {
  const Axis& own = mask.Stored.Of->Axes[2];
  const Axis& wanted = target.Axes[2];
  const bool reversed = mask.Stored.Of->First.Axes[2]->Reversed;
  mask.Flat = own.Name.empty() || wanted.Name.empty();
  if (mask.Meaning >= Mask::Rule::BottomLevel) {
    std::vector<Index> levels = CountedLevels(*mask.Stored.Of, target);
    for (Index& level : levels)
      level += mask.Stored.Of->First.Source->Attrs.TextOf(MeasureAttribute) == "interfaces" ? 1 : 0;
    mask.Levels = std::make_shared<const std::vector<Index>>(std::move(levels));
    return std::vector<Index>(mask.Levels->empty() || !own.Name.empty() ? 0 : 1);
  }
  if (own.Name.empty())
    return {0};
  if (wanted.Name.empty()) {
    std::vector<Index> found = own.Measured ? own.IndicesOf(target.Heights) : std::vector<Index>();
    if (!found.empty() || (!target.Level && !target.IsSurface()))
      return found;
    const Index stored = target.Level.value_or(own.Measured && !reversed ? own.Size() - 1 : 0);
    return stored < own.Size() ? std::vector{reversed ? own.Size() - 1 - stored : stored}
                               : std::vector<Index>();
  }
  if (const std::vector<Index> found = own.IndicesOf(wanted.Points);
      own.Measured && wanted.Measured && !found.empty() &&
      found.back() - found.front() + 1 == wanted.Size())
    return {found.front()};
  if (own.Size() == wanted.Size()) {
    if (reversed != target.Reversed)
      mask.Stored.Of = UpsideDown(*mask.Stored.Of);
    return {0};
  }
  // Of the faces between levels, each is the top of the cell below it.
  return own.Size() + 1 == wanted.Size() && reversed == target.Reversed
             ? std::vector<Index>{own.Measured || reversed ? -1 : 0}
             : std::vector<Index>();
}

/// None if it does not fit. A face is land if a cell beside it is.
std::vector<Mask> PlaceMask(const SeriesRef& series, Mask::Rule rule, const MaskTarget& target) {
  const Series::Part& part = series->First;
  Mask mask{{{series}}, rule};
  mask.Constant = series->Times().size() <= 1;
  // Packed, 0 need not come out as 0.
  mask.Tolerance = IsInteger(part.Source->Type) ? std::min(0.5, std::abs(part.Decode.Scale)) : 0;
  std::array<Axis, 3> axes = series->Axes;
  axes[2] = target.Axes[2];
  std::optional<Shifts> shifts = ShiftsBetween(axes, target.Axes);
  const std::vector<Index> levels = MatchLevels(target, mask);
  if (!shifts || levels.empty() || !series->Problems.empty() || series->Components != 1 ||
      series->OnCells != target.OnCells)
    return {};
  for (int axis = 0; axis < 2; ++axis)
    if (const int offset = target.HalfCells[axis] - part.Source->HalfCells[axis];
        offset != 0 && shifts->front()[axis] == shifts->back()[axis])
      shifts = SpreadShifts(*shifts, axis, {0, offset});
  // The faces' own mask says nothing of the cells.
  if (shifts->size() > 1 && part.Source->HalfCells != std::array<int, 2>{})
    return {};
  std::vector<Mask> masks;
  for (const Index3& shift : *shifts)
    masks.emplace_back(mask).Shift = {shift[0], shift[1], levels[0]};
  return masks;
}

class MaskFinder {
public:
  MaskFinder(const Catalog& catalog, const ArrayGrid& grid, const std::string& choice,
             DataSet& data)
      : Source(grid), Choice(choice), Data(data) {
    for (const SeriesRef& series : catalog.Arrays())
      if (IsAutomatic() ? RuleOf(*series).has_value() : series->Name == choice)
        Known.push_back(series);
    if (Known.empty() && !IsAutomatic())
      throw InputError(catalog.Name(), ": LandMask is \"", choice,
                       "\", which is no gridded variable. Choose from: Auto, None, ",
                       Join(catalog.ArrayNames()), ".");
  }

  /// `ownOnly`: it is invalid only where its own points are land, and not the grid's.
  void AddTo(Field& field, bool ownOnly) {
    const Series& series = *field.Stored.Of;
    if (Known.empty() || DescribesGrid(*series.First.Source) || series.Name == Choice)
      return;
    const std::vector<SeriesRef> named = NamedBy(series);
    const std::vector<SeriesRef>& candidates = named.empty() && IsOfTheSea(series) ? Known : named;
    const std::vector<Mask> own = FirstThatFits(candidates, MaskTarget::Of(series));
    if (own.empty() && !named.empty() && IsRead(series))
      RefuseMisfit(series, *named[0]);
    if (!own.empty() && IsRead(series))
      RequireSamePlaces(series, *own[0].Stored.Of);
    if (Source.Has(series.Name)) {
      field.Masks = own;
      return;
    }
    for (const Index3& term : own.empty() ? Shifts() : field.Terms)
      for (Mask& mask : field.Walls.emplace_back(own)) {
        mask.Shift = mask.Shift + Index3{term[0], term[1], mask.Flat ? 0 : term[2]};
        mask.LevelShift = term[2];
      }
    const SeriesRef lead = Source.Lead();
    if (!ownOnly && !Data.Grid.Mesh)
      field.Masks = FirstThatFits(candidates, lead ? MaskTarget::Of(*lead) : CentresOf(series));
  }

  /// For a mesh: 1 on the faces that a mask with no levels has as water.
  std::optional<Field> WetFaces() const {
    for (const SeriesRef& series : Known)
      if (const auto rule = RuleOf(*series); series->OnCells && series->Axes[2].Name.empty() &&
                                             (!rule || *rule < Mask::Rule::BottomLevel)) {
        Field wet{{"wet", "", "", "", true}};
        wet.Flat = true;
        wet.Masks = FirstThatFits({series}, MaskTarget::Of(*series));
        if (!wet.Masks.empty() && series->Axes[0].Size() == Source.Axes[0].Size())
          return wet;
      }
    return std::nullopt;
  }

private:
  /// The grid's own points, if only a staggered vector is on it.
  MaskTarget CentresOf(const Series& component) const {
    MaskTarget target{Source.Axes, {}, component.First.Axes[2]->Reversed};
    if (UnitFactor(Source.Axes[2].Units, "m"))
      target.Heights = Source.Axes[2].Points;
    return target;
  }

  bool IsAutomatic() const { return Choice.empty() || Choice == "Auto"; }

  /// The masks among a variable's ancillary ones, in their order. Another file may have them.
  std::vector<SeriesRef> NamedBy(const Series& series) const {
    if (!IsAutomatic())
      return Known;
    std::vector<SeriesRef> named;
    for (const std::string& name : Words(series.First.Source->Attrs.TextOf("ancillary_variables")))
      for (const SeriesRef& mask : Known)
        if (WithoutGroups(mask->Name) == WithoutGroups(name) &&
            (RuleOf(*mask) != Mask::Rule::OneOnLand || IsOfTheSea(series) || Data.Grid.Mesh))
          named.push_back(mask);
    return named;
  }

  std::vector<Mask> FirstThatFits(const std::vector<SeriesRef>& candidates,
                                  const MaskTarget& target) const {
    std::vector<Mask> masks;
    for (const SeriesRef& series : candidates)
      if (const auto rule = RuleOf(*series); masks.empty() && rule != Mask::Rule::TopLevel)
        masks = PlaceMask(series,
                          IsAutomatic() || rule == Mask::Rule::BottomLevel ? *rule
                                                                           : Mask::Rule::ZeroOnLand,
                          target);
    // Under an ice shelf, a column's own values hold and its upper levels are dry.
    for (const SeriesRef& series : candidates)
      if (RuleOf(*series) == Mask::Rule::TopLevel && !target.Heights.empty() && !masks.empty() &&
          masks[0].Meaning == Mask::Rule::BottomLevel)
        for (const Mask& mask : PlaceMask(series, Mask::Rule::TopLevel, target))
          masks.push_back(mask);
    return masks;
  }

  bool IsRead(const Series& series) const {
    return AnyOf(Data.Selected, [&](const std::string& name) {
      return name == series.Name ||
             (name == VectorName &&
              std::count(Data.Vector.begin(), Data.Vector.end(), series.Name));
    });
  }

  static constexpr const char* Advice = " Give the mask of this grid, or set LandMask to None.";

  [[noreturn]] static void RefuseMisfit(const Series& series, const Series& mask) {
    if (!mask.Problems.empty())
      throw InputError(mask.Problems[0], Advice);
    throw InputError(mask.First.File->Name, ": the land mask ", mask.Name, " has ",
                     Join(Geometry{mask.Axes}.Shape(), " x "), " points, which do not fit the ",
                     Join(Geometry{series.Axes}.Shape(), " x "), " of ", series.Name, " in ",
                     series.First.File->Name, ", or its levels.", Advice);
  }

  /// A mask of the same size may still be another region's.
  void RequireSamePlaces(const Series& series, const Series& mask) {
    const FileVariable& own = series.First;
    const FileVariable& other = mask.First;
    if (own.File != other.File && own.LonLat[0] && other.LonLat[0] &&
        series.Placed->Tiles.size() == 1 && mask.Placed->Tiles.size() == 1 &&
        series.Axes[0].Size() == mask.Axes[0].Size() &&
        series.Axes[1].Size() == mask.Axes[1].Size() &&
        Compared.emplace(own.File.get(), other.File.get()).second && !HasPlacesOf(own, other))
      throw InputError(other.File->Name, ": the land mask ", mask.Name,
                       " has other longitudes and latitudes than ", series.Name, " in ",
                       own.File->Name, ".", Advice);
  }

  const ArrayGrid& Source;
  const std::string& Choice;
  DataSet& Data;
  std::vector<SeriesRef> Known;
  std::set<std::pair<const FileHeader*, const FileHeader*>> Compared;
};

} // namespace

void AddLandMasks(const Catalog& catalog, const ArrayGrid& grid, const std::string& choice,
                  DataSet& data) {
  if (choice == "None")
    return;
  MaskFinder finder(catalog, grid, choice, data);
  for (Field& field : data.Fields)
    finder.AddTo(field, false);
  for (Field& field : data.Nearby)
    finder.AddTo(field, true);
  data.Wet = finder.WetFaces();
}

} // namespace sluice
