#include "Core/Catalog/Heights.h"

#include "Core/Base/Bytes.h"
#include "Core/Base/Error.h"
#include "Core/Catalog/CellThicknesses.h"
#include "Core/Catalog/HeightFormulas.h"
#include "Core/Formats/Formats.h"
#include "Core/Model/Units.h"
#include "Core/Storage/Store.h"

namespace sluice {
namespace {

/// A coordinate that has a formula, with the variables that its terms name.
struct Parametric {
  const Variable* Coordinate = nullptr;
  const HeightFormula* Formula = nullptr;
  std::map<std::string, std::string> Names;
};

std::optional<Parametric> ParametricOf(const Variable& variable) {
  const std::string own = variable.Attrs.TextOf(FormulaAttribute);
  std::string text = !own.empty() ? own
                                  : variable.Attrs.TextOf("standard_name") + ' ' +
                                        variable.Attrs.TextOf("formula_terms");
  std::replace(text.begin(), text.end(), ':', ' ');
  const std::vector<std::string> words = Words(text);
  if (variable.Shape.size() != 1 || words.size() < 3)
    return std::nullopt;
  Parametric found{&variable, FindHeightFormula(words[0]), {}};
  for (std::size_t i = 2; i < words.size(); i += 2)
    found.Names[Lower(words[i - 1])] = words[i];
  return found.Formula ? std::optional(found) : std::nullopt;
}

/// Null unless the file has it as a scalar or a list.
const Variable* ListIn(const FileHeader& file, const std::string& name, const Variable& by) {
  const Variable* found = file.Resolve(name, by);
  const auto isHorizontal = [&](const std::string& dimension) {
    return DescribeDimension(file, dimension).Role <= Role::Y;
  };
  return found && IsNumeric(found->Type) && found->Count() > 0 && found->Shape.size() <= 2 &&
                 !AnyOf(found->Dimensions, isHorizontal)
             ? found
             : nullptr;
}

/// All values of a small variable, at its first step if it has time. Invalid ones are NaN.
std::vector<double> ListOf(const FileHeader& file, const Variable& variable) {
  std::vector<Index> count = variable.Shape;
  for (std::size_t d = 0; d < count.size(); ++d)
    count[d] = DescribeDimension(file, variable.Dimensions[d]).Role == Role::Time ? 1 : count[d];
  std::vector<double> values = ReadNumbers(file, variable, std::vector<Index>(count.size()), count);
  const Decoding decoding = Decoding::Of(variable);
  for (double& value : values)
    value = decoding.IsMarked(value) && value != 0 ? NAN : decoding.Unpack(value);
  return values;
}

Field FieldFrom(std::shared_ptr<const Derivation> derivation, std::size_t output = 0) {
  Field field{{HeightName}, Precision::Double};
  field.OnCells = AnyOf(derivation->Inputs, std::mem_fn(&Field::OnCells));
  field.Derived = std::move(derivation);
  field.Output = output;
  return field;
}

/// Heights that are one term as it stands.
std::shared_ptr<FormulaHeights> Verbatim(FormulaHeights::Term term) {
  auto heights = std::make_shared<FormulaHeights>();
  heights->Terms = {std::move(term)};
  heights->Kernel = [](const TermRuns& terms, Index count, double* result) {
    std::copy_n(terms[0], count, result);
  };
  return heights;
}

class HeightFinder {
public:
  HeightFinder(const Catalog& catalog, const Series& lead, DataSet& data)
      : Files(catalog), LeadSeries(lead), Lead(lead.First),
        Dimension(Lead.Source->Dimensions[Lead.Map.Axes[2]]), Data(data) {
    const AxisSubset& subset = data.Subsets[2];
    const Index size = Lead.Axes[2]->Output.Size();
    for (Index k = 0; k < subset.Count; ++k) {
      const Index at = subset.First + k * subset.Stride;
      Levels.push_back(Lead.Axes[2]->Reversed ? size - 1 - at : at);
    }
  }

  void Run() {
    if (Lead.File->Pack)
      UsePacked();
    for (const Variable& variable : Lead.File->Variables)
      if (const auto parametric =
              variable.PlaceOf(Dimension) == 0 && !Lead.File->Pack && !Data.Heights
                  ? ParametricOf(variable)
                  : std::nullopt)
        UseFormula(*parametric);
    if (!Data.Heights && !Data.Grid.Axes[2].Parametric)
      UseThicknesses();
    if (!Data.Heights)
      return;
    Data.Grid.HeightsProblem.clear();
    Result.Move = Data.Times.size() > 1 &&
                  !AllOf(StoredFieldsOf({&*Data.Heights}), std::mem_fn(&Field::Constant));
    Data.Grid.Heights = Result;
  }

private:
  /// With no masks: heights are wanted on land too.
  std::optional<Field> FindField(const std::string& name) const {
    for (const std::vector<Field>* fields : {&Data.Fields, &Data.Nearby})
      for (Field field : *fields)
        if (WithoutGroups(field.Name) == WithoutGroups(name) && field.Stored.Of->Problems.empty()) {
          field.Masks.clear();
          field.Walls.clear();
          return field;
        }
    return std::nullopt;
  }

  bool HasAllSteps(const Field& field) const {
    for (Index step = 0; step < static_cast<Index>(Data.Times.size()); ++step)
      if (!Data.Has(field, step))
        return false;
    return true;
  }

  /// A scalar or a list, in the file of the levels or else in any.
  std::pair<HeaderRef, const Variable*> FindList(const std::string& name,
                                                 const Variable& by) const {
    std::pair<HeaderRef, const Variable*> list;
    const auto hasIt = [&](const HeaderRef& file) {
      if (const Variable* found = ListIn(*file, name, by))
        list = {file, found};
      return list.second != nullptr;
    };
    if (!hasIt(Lead.File) &&
        !AnyOf(Files.Arrays(), [&](const SeriesRef& series) { return hasIt(series->First.File); }))
      AnyOf(Files.Gridless(), hasIt);
    return list;
  }

  /// One list serves all steps, so a file that has another would get wrong heights.
  void RequireSameInAllFiles(const FileHeader& file, const Variable& list) const {
    for (const Series::Form& form : LeadSeries.Forms) {
      const HeaderRef other = LeadSeries.Files[form.File];
      const Variable* own = other->Find(list.Name);
      if (!own || other->LevelsHash == file.LevelsHash)
        continue;
      std::vector<double> theirs = ListOf(*other, *own);
      const std::vector<double> ours = ListOf(file, list);
      if (Lead.Axes[2]->Reversed != ReversesLevels(form))
        std::reverse(theirs.begin(), theirs.end());
      if (!AreAlike(ours, theirs))
        throw InputError(other->Name, ": ", list.Name,
                         ", a term of the levels' heights, has other "
                         "values than in ",
                         file.Name,
                         ". Read them with two readers, or set VerticalCoordinate to Levels.");
    }
  }

  bool ReversesLevels(const Series::Form& form) const {
    return (*FindIf(LeadSeries.Placed->Parts,
                    [&](const Placement::Part& part) { return part.File == form.File; })
                 ->Axes)[2]
        ->Reversed;
  }

  /// A list's values at the stored `levels` of a coordinate; none if it does not fit those.
  std::vector<double> Pick(const std::vector<double>& list, const Variable& coordinate,
                           const std::vector<Index>& levels) const {
    if (list.size() == 1)
      return list;
    const auto size = static_cast<Index>(list.size());
    const Index extra = size - coordinate.Count();
    // A file with some of ECMWF's levels has their numbers, and the lists for all.
    const std::vector<double> numbers = CoordinateValues(&coordinate, coordinate.Count());
    const bool numbered = !numbers.empty() && extra > 1 && AllOf(numbers, [&](double number) {
      return number == std::floor(number) && number >= 1 && number <= static_cast<double>(size);
    });
    std::vector<double> picked;
    for (const Index k : levels)
      if (numbered)
        picked.push_back(list[static_cast<Index>(numbers[k]) - 1]);
      else if (extra == 0 || extra == 1)
        picked.push_back((list[k] + list[k + extra]) / 2);
    return picked;
  }

  /// Files often have the surface pressure under another name than the formula's.
  std::optional<Field> FindSurfacePressure() const {
    for (const Field& field : Data.Nearby)
      if (field.Flat && (field.StandardName == "surface_air_pressure" ||
                         IsOneOf(Lower(field.Name), {"sp", "ps", "aps", "lnsp", "lsp"})))
        return FindField(field.Name);
    return std::nullopt;
  }

  /// For the stored `levels` of the coordinate. What it lacks is added to `missing`.
  FormulaHeights Bind(const Parametric& parametric, const std::vector<Index>& levels,
                      std::vector<std::string>& missing) {
    const HeightFormula& formula = *parametric.Formula;
    FormulaHeights heights;
    heights.Kernel = formula.Level;
    heights.Factor = (formula.Pressure ? -1 : 1) * Data.Grid.Axes[2].Scale;
    // The first term that is a pressure gives the units.
    std::string units = formula.Pressure ? "" : "m";
    const auto factorOf = [&](const std::string& own) {
      units = units.empty() && UnitFactor(own, "Pa") ? own : units;
      return UnitFactor(own, units).value_or(1);
    };
    for (const std::string& key : Words(formula.Terms)) {
      FormulaHeights::Term& term = heights.Terms.emplace_back();
      const auto named = parametric.Names.find(key);
      if (key == "k") {
        for (const Index k : levels)
          term.ByLevel.push_back(static_cast<double>(k + 1));
        continue;
      }
      // CF takes a term that is not named to be 0. With no p0, `a` is a pressure already.
      if (named == parametric.Names.end()) {
        term.ByLevel = {key == "p0" ? 1.0 : 0.0};
        continue;
      }
      std::optional<Field> field = FindField(named->second);
      if (const auto [file, list] = FindList(named->second, *parametric.Coordinate);
          list && !field) {
        RequireSameInAllFiles(*file, *list);
        term.ByLevel = Pick(ListOf(*file, *list), *parametric.Coordinate, levels);
        // A file that has only such terms is not left out after all.
        const auto isOfFile = [note = ExplainNoGrid(*file)](const std::string& text) {
          return StartsWith(text, note);
        };
        Data.Warnings.erase(std::remove_if(Data.Warnings.begin(), Data.Warnings.end(), isOfFile),
                            Data.Warnings.end());
        const double factor = factorOf(list->Attrs.TextOf("units"));
        for (double& value : term.ByLevel)
          value *= factor;
        if (term.ByLevel.empty())
          missing.push_back(named->second + " for these levels");
        continue;
      }
      field = !field && key == "ps" ? FindSurfacePressure() : field;
      if (!field || !HasAllSteps(*field)) {
        missing.push_back(named->second + (field ? " at some steps" : ""));
        continue;
      }
      term.Logarithm = key == "ps" && IsOneOf(Lower(field->Name), {"lnsp", "lsp"});
      term.Factor = factorOf(term.Logarithm ? "Pa" : field->Units);
      // The sea surface has no height on land.
      term.Invalid = key == "eta" ? 0 : NAN;
      heights.Inputs.push_back(*field);
    }
    Result.Units = units.empty() ? "Pa" : units;
    return heights;
  }

  /// The heights of a typical column.
  std::vector<double> Nominal(FormulaHeights heights, const HeightFormula& formula,
                              HeightFormula::Kernel kernel) const {
    const std::vector<std::string> keys = Words(formula.Terms);
    for (std::size_t i = 0; i < keys.size(); ++i)
      if (std::vector<double>& values = heights.Terms[i].ByLevel; values.empty())
        values = {keys[i] == "ps"      ? 1e5 * UnitFactor("Pa", Result.Units).value_or(1)
                  : keys[i] == "depth" ? 1000
                                       : 0};
    heights.Kernel = kernel;
    std::vector<double> column(Levels.size());
    const Box box{{}, {1, 1, static_cast<Index>(Levels.size())}};
    heights.Compute(box, 0, {}, {View::Dense(box, column.data(), Precision::Double)});
    return column;
  }

  /// The stored levels of `faces` that lie around the grid's; none unless it has them all.
  std::vector<Index> LevelsAround(const Variable& centres, const Variable& faces) const {
    const std::vector<double> own = CoordinateValues(&centres, centres.Count());
    const std::vector<double> others = CoordinateValues(&faces, faces.Count());
    Index first = faces.Count() == centres.Count() + 1 ? Levels[0] : -1;
    for (std::size_t i = 1; i < others.size() && !own.empty(); ++i)
      if ((others[i - 1] - own[Levels[0]]) * (others[i] - own[Levels[0]]) < 0)
        first = static_cast<Index>(i) - 1;
    const Index way = Levels[1] - Levels[0];
    std::vector<Index> around{first + (way < 0 ? 1 : 0)};
    for (const Index k : Levels) {
      const Index from = around.back();
      const Index to = around.emplace_back(from + way);
      if (first < 0 || std::abs(way) > 1 || to < 0 || to >= faces.Count() ||
          (!own.empty() && !others.empty() &&
           !((others[from] - own[k]) * (others[to] - own[k]) < 0)))
        return {};
    }
    return around;
  }

  /// By a second coordinate with the same formula, as ROMS's s_w and CAM's ilev are.
  std::optional<Field> FacesByFormula(const Parametric& centres) {
    for (const Variable& variable : Lead.File->Variables)
      if (const auto other =
              variable.PlaceOf(Dimension) < 0 ? ParametricOf(variable) : std::nullopt;
          other && other->Formula == centres.Formula)
        if (const auto levels = LevelsAround(*centres.Coordinate, variable); !levels.empty()) {
          std::vector<std::string> missing;
          const auto faces = std::make_shared<const FormulaHeights>(Bind(*other, levels, missing));
          if (missing.empty())
            return FieldFrom(faces);
        }
    return std::nullopt;
  }

  void UseFormula(Parametric parametric) {
    const std::string assumed = parametric.Coordinate->Attrs.TextOf(AssumedAttribute);
    // The file that has ROMS's terms also tells which of its two formulas they are for.
    if (const auto [file, transform] = FindList("Vtransform", *parametric.Coordinate);
        assumed == "all" && transform && ListOf(*file, *transform)[0] == 2)
      parametric.Formula = FindHeightFormula("ocean_s_coordinate_g2");
    const HeightFormula& formula = *parametric.Formula;
    const std::string& name = Data.Grid.Axes[2].Name;
    std::vector<std::string> missing;
    FormulaHeights heights = Bind(parametric, Levels, missing);
    if (const auto eta = parametric.Names.find("eta");
        !assumed.empty() && eta != parametric.Names.end() && missing == std::vector{eta->second}) {
      Data.Warnings.push_back(Text(Data.Name, ": the files lack ", eta->second,
                                   ", so the depths of ", name,
                                   " are those under a flat surface."));
      parametric.Names.erase(eta);
      missing.clear();
      heights = Bind(parametric, Levels, missing);
    }
    if (!missing.empty()) {
      Data.Grid.HeightsProblem = Text("the files lack ", Join(missing));
      if (assumed != "all")
        Data.Warnings.push_back(Text(Data.Name, ": z has the levels of ", name, " and no true ",
                                     formula.Pressure ? "pressures" : "heights", ", since ",
                                     Data.Grid.HeightsProblem,
                                     ". Add the files that have them, or set VerticalCoordinate "
                                     "to Levels."));
      return;
    }
    Result.Pressure = formula.Pressure;
    Result.InAir = !formula.Pressure && StartsWith(formula.StandardName, "atmosphere");
    Data.Heights = FieldFrom(std::make_shared<const FormulaHeights>(heights));
    const auto isOnFaces = [](const Field& input) { return input.IsStaggered(2); };
    if (!AllOf(heights.Inputs, std::mem_fn(&Field::Flat))) {
      // The terms have levels of their own, as WRF's geopotential has, which starts at the ground.
      Result.OnFloor = Data.Subsets[2].First == 0;
      if (AllOf(heights.Inputs, isOnFaces) && Data.Subsets[2].Stride == 1) {
        for (Field& input : heights.Inputs)
          input = OnFaces(input, 2);
        Data.FaceHeights = FieldFrom(std::make_shared<const FormulaHeights>(heights));
      } else {
        Data.FaceHeights = FieldFrom(Midway());
      }
      return;
    }
    const std::vector<double> column = Nominal(heights, formula, formula.Level);
    Result.Descend = column.front() > column.back();
    const std::shared_ptr<MidwayFaces> midway = Midway();
    const auto closes = [&](HeightFormula::Kernel boundary, bool isFloor) {
      const bool last = isFloor == Result.Descend;
      const double end = last ? column.back() : column.front();
      const double inner = column[last ? column.size() - 2 : 1];
      if (!boundary ||
          !(std::abs(Nominal(heights, formula, boundary)[0] - end) <= 1.01 * std::abs(inner - end)))
        return false;
      auto face = std::make_shared<FormulaHeights>(heights);
      face->Kernel = boundary;
      midway->Ends[last ? 1 : 0] = midway->Inputs.size();
      midway->Inputs.emplace_back(FieldFrom(face)).Flat = true;
      return true;
    };
    Result.OnFloor = closes(formula.Floor, true);
    Result.AtSurface = closes(formula.Surface, false);
    Data.FaceHeights = FacesByFormula(parametric).value_or(FieldFrom(midway));
  }

  void UsePacked() {
    const std::optional<Field> stored = FindField(PackedHeights);
    const Attribute* flags =
        stored ? stored->Stored.Of->First.Source->Attrs.Find("pack_heights") : nullptr;
    if (!flags || flags->Numbers.size() != 5) {
      Data.Grid.HeightsProblem = Data.Grid.Axes[2].Parametric ? "the pack has none" : "";
      return;
    }
    const auto is = [&](int flag) { return flags->Numbers[flag] != 0; };
    const bool whole = static_cast<Index>(Levels.size()) == Lead.Axes[2]->Output.Size();
    Result = {stored->Units, is(0), false, whole && is(1), whole && is(2), false, is(3), is(4)};
    const auto heights = Verbatim({});
    heights->Inputs = {*stored};
    heights->Factor = Data.Grid.Axes[2].Scale;
    Data.Heights = FieldFrom(heights);
    Data.FaceHeights = FieldFrom(Midway());
  }

  std::shared_ptr<MidwayFaces> Midway() const {
    auto faces = std::make_shared<MidwayFaces>();
    faces->Inputs = {*Data.Heights};
    faces->Levels = static_cast<Index>(Levels.size());
    return faces;
  }

  /// A metric with levels, in metres, that is on the grid's own points if any is.
  std::optional<Field> FindMetric(const char* measure, bool atRest) const {
    std::optional<Field> found;
    for (const std::vector<Field>* fields : {&Data.Fields, &Data.Nearby})
      for (const Field& field : *fields) {
        const Variable& source = *field.Stored.Of->First.Source;
        if (source.Attrs.TextOf(MeasureAttribute) == measure && !field.Flat &&
            DescribesGrid(source) == atRest && !field.IsStaggered(2) &&
            field.Stored.Of->Problems.empty() && (atRest || HasAllSteps(field)) &&
            (!found || field.Terms.size() < found->Terms.size()))
          found = field;
      }
    return found;
  }

  void UseThicknesses() {
    const Axis& z = Data.Grid.Axes[2];
    const std::optional<Field> rest = FindMetric("thickness", true);
    const std::optional<Field> now = FindMetric("thickness", false);
    const std::optional<Field> depths = FindMetric("depth", true);
    // Thicknesses add up only if no level is left out above.
    if ((!rest && !now) || UnitFactor(z.Units, "m").value_or(1) != 1 || !z.Measured ||
        Data.Subsets[2].Stride > 1 || FacesAlong(Data, 2).back() != 0)
      return;
    auto cells = std::make_shared<CellThicknesses>();
    cells->Inputs = {rest ? *rest : *now};
    if ((cells->Swells = rest && now))
      cells->Inputs.push_back(*now);
    if ((cells->HasDepths = depths.has_value()))
      cells->Inputs.push_back(*depths);
    cells->Centred = Data.Faces[2].empty();
    cells->Scale = z.Scale;
    cells->Levels = z.Points;
    cells->LevelFaces = FacesAlong(Data, 2);
    for (std::vector<double>* points : {&cells->Levels, &cells->LevelFaces})
      for (double& point : *points)
        point /= z.Scale;
    Data.Heights = FieldFrom(cells, CellThicknesses::Points);
    Data.FaceHeights = FieldFrom(cells, CellThicknesses::Faces);
    Result.Stepped = Result.AtSurface = true;
  }

  const Catalog& Files;
  const Series& LeadSeries;
  const FileVariable& Lead;
  const std::string Dimension;
  DataSet& Data;
  /// The stored index of each of the grid's levels.
  std::vector<Index> Levels;
  TrueHeights Result;
};

} // namespace

void AddHeights(const Catalog& catalog, const ArrayGrid& grid, DataSet& data) {
  const SeriesRef lead = grid.Lead() ? grid.Lead() : grid.Vector[0].Of;
  if (!lead || data.Grid.Axes[2].Size() < 2 || data.Points[2] || data.Grid.Cylindrical)
    return;
  const FileVariable& part = lead->First;
  if (part.Axes[2]->Output.Size() == grid.Axes[2].Size())
    HeightFinder(catalog, *lead, data).Run();
}

std::uint64_t HashOfLevels(const FileHeader& file) {
  std::vector<std::vector<double>> lists;
  for (const Variable& variable : file.Variables)
    if (const std::optional<Parametric> parametric = ParametricOf(variable))
      for (const auto& term : parametric->Names)
        if (const Variable* list = ListIn(file, term.second, variable))
          lists.push_back(ListOf(file, *list));
  return StoreKey::Of(ToBytes(lists)).Low;
}

bool AreAlike(const std::vector<double>& a, const std::vector<double>& b) {
  double largest = 0;
  for (const double value : a)
    largest = std::fmax(largest, std::abs(value));
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [&](double x, double y) { return !(std::abs(x - y) > 1e-4 * largest); });
}

Field LevelsAsField(const DataSet& data) {
  return FieldFrom(Verbatim({data.Grid.Axes[2].Points}));
}

std::vector<double> FacesAround(const std::vector<double>& points) {
  std::vector<double> faces{(3 * points[0] - points[1]) / 2};
  for (std::size_t i = 1; i < points.size(); ++i)
    faces.push_back((points[i - 1] + points[i]) / 2);
  faces.push_back(2 * points.back() - faces.back());
  return faces;
}

std::vector<double> FacesAlong(const DataSet& data, int axis) {
  const Axis& along = data.Grid.Axes[axis];
  std::vector<double> faces =
      data.Faces[axis].empty() ? FacesAround(along.Points) : data.Faces[axis];
  if (axis == 2 && along.NearsSurface())
    faces.back() = 0;
  return faces;
}

} // namespace sluice
