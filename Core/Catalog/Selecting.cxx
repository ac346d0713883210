// Turns one grid of a catalog, and what the user wants of it, into a data set.

#include "Core/Base/Error.h"
#include "Core/Base/Strings.h"
#include "Core/Catalog/Catalog.h"
#include "Core/Catalog/Formulas.h"
#include "Core/Catalog/Heights.h"
#include "Core/Catalog/LandMasks.h"
#include "Core/Catalog/MeshHeights.h"
#include "Core/Catalog/Nearby.h"
#include "Core/Catalog/Placeholders.h"
#include "Core/Catalog/Places.h"
#include "Core/Catalog/Projection.h"
#include "Core/Model/Units.h"

#include <iomanip>
#include <set>

namespace sluice {
namespace {

/// Nothing for 0, -1, which stands for all.
std::optional<Range> RangeOf(const char* setting, const double* ends) {
  if (ends[0] == 0 && ends[1] == -1)
    return std::nullopt;
  if (!(ends[0] <= ends[1]))
    throw InputError(setting, " has ", ends[0], " to ", ends[1],
                     ". Put the lesser first, or give 0, -1 for all.");
  return Range{ends[0], ends[1]};
}

Field FieldOf(const Component& component) {
  Field field{*component.Of, component.Of->Type, component};
  field.Name = component.Name();
  return field;
}

/// A level's height in metres, as `Base + PerZ * z`.
Globe GlobeFor(const Axis& z, double radius) {
  // Near the ground, pressure falls by about 1 hPa in 10 m. A bare level counts as 1 km.
  const bool pressure = z.Kind == AxisKind::Pressure;
  const double metres = pressure ? UnitFactor(z.Units, "hPa").value_or(1) * 10
                                 : UnitFactor(z.Units, "m").value_or(1000);
  return {1 + (pressure ? 10'000 * z.Scale / radius : 0), metres / radius};
}

class Selector {
public:
  Selector(const Catalog& catalog, const ArrayGrid& grid, const Selection& selection)
      : Files(catalog), Source(grid), Wanted(selection) {}

  DataSet Run() {
    Data.Name = Files.Name();
    Data.Warnings = Files.Warnings();
    for (const SeriesRef& series : Source.Arrays)
      for (Index number = 0; number < series->Components; ++number)
        Data.Fields.push_back(FieldOf({series, number}));
    AddVector();
    SelectArrays();
    AddTimes();
    AddGeometry();
    CheckPlaces();
    SetBasis();
    AddNearby(Files, Source, Data);
    for (Field& field : Data.Nearby)
      field.Constant = IsConstant(*field.Stored.Of);
    FollowFiles();
    AddLandMasks(Files, Source, Wanted.LandMask, Data);
    if (Wanted.Heights == Vertical::Auto && Data.Grid.Mesh)
      AddMeshHeights(Files, Source, Data);
    else if (Wanted.Heights == Vertical::Auto)
      AddHeights(Files, Source, Data);
    else if (Data.Grid.Axes[2].Parametric)
      Data.Grid.HeightsProblem = "the reader's VerticalCoordinate is Levels";
    if (Wanted.Spherical)
      PutOnGlobe();
    NoteCuts();
    AddFormulas(Wanted, Data);
    if (Data.Grid.Mesh)
      ListPlaces();
    return std::move(Data);
  }

private:
  void AddVector() {
    Data.VectorIsNamed = Files.IsVectorNamed();
    for (int axis = 0; axis < 3; ++axis) {
      const Component& component = Source.Vector[axis];
      if (!component.Of)
        continue;
      Data.Vector[axis] = component.Name();
      if (Source.Has(component.Of->Name))
        continue;
      Field& field = Data.Fields.emplace_back(FieldOf(component));
      field.Terms = ShiftsBetween(component.Of->Axes, Source.Axes).value();
      const SeriesRef centre = Source.Lead();
      const FileVariable& own = component.Of->First;
      const bool sameShape =
          field.Terms[0][0] == field.Terms.back()[0] && field.Terms[0][1] == field.Terms.back()[1];
      if (sameShape && centre && own.LonLat[0] && centre->First.LonLat[0] &&
          component.Of->Problems.empty() && TagOf(*component.Of) != Source.Tag)
        Probe(field, own, centre->First);
    }
  }

  /// A vector that cannot be placed is an error only for those who read it.
  static void Probe(Field& field, const FileVariable& own, const FileVariable& centre) {
    try {
      field.Terms = AddShiftsByLonLat(field.Terms, own, centre);
    } catch (const InputError& error) {
      auto refused = std::make_shared<Series>(*field.Stored.Of);
      refused->Problems.emplace_back(error.what());
      field.Stored.Of = refused;
    }
  }

  void SelectArrays() {
    std::vector<std::string> elsewhere;
    const std::vector<std::string> formulas = NamesOfFormulas(Wanted.Formulas);
    const bool hasVector = Data.HasVector() || !Wanted.DerivedVector.empty();
    bool vector = false;
    for (const std::string& name : Wanted.Arrays.value_or(std::vector<std::string>()))
      if (name == VectorName && hasVector)
        vector = true;
      else
        (Source.Has(name) || IsIn(name, formulas) ? Data.Selected : elsewhere).push_back(name);
    // A grid that is named outranks a selection that was made for another.
    if (!Wanted.Arrays || (Data.Selected.empty() && !elsewhere.empty() && !Wanted.Grid.empty() &&
                           Wanted.Grid != "Auto")) {
      for (const SeriesRef& series : Source.Arrays)
        if (const FileVariable& part = series->First;
            !Source.Lead() || series == Source.Lead() ||
            !(IsLonLat(*series) || (part.Mesh.Of && DescribesGrid(*part.Source))))
          Data.Selected.push_back(series->Name);
      Data.Selected.insert(Data.Selected.end(), formulas.begin(), formulas.end());
      vector = hasVector;
    } else if (!elsewhere.empty()) {
      Data.Warnings.push_back(Text(Data.Name, ": left out ", Join(elsewhere),
                                   ", which are not on the grid ", Source.Name,
                                   ". Use a second reader for them."));
    }
    if (vector)
      Data.Selected.emplace_back(VectorName);
    const auto use = [&](const SeriesRef& series) {
      if (!IsIn(series, Used))
        Used.push_back(series);
    };
    for (const std::string& name : OperandsBehind(Data.Selected, Wanted))
      if (Source.Has(name) || (name == VectorName && Data.HasVector()))
        for (const Field* field : Data.FieldsOf({name}))
          use(field->Stored.Of);
      else if (const auto other = FindIf(
                   Files.Arrays(), [&](const SeriesRef& series) { return series->Name == name; });
               other != Files.Arrays().end())
        use(*other);
    if (Used.empty())
      Used = {Data.GetField(Data.Fields.at(0).Name).Stored.Of};
    std::set<std::string> given(Data.Warnings.begin(), Data.Warnings.end());
    for (const SeriesRef& series : Used)
      for (const auto* warnings : {&series->Warnings, &series->Placed->Warnings})
        for (const std::string& warning : *warnings)
          if (given.insert(warning).second)
            Data.Warnings.push_back(warning);
  }

  bool IsConstant(const Series& series) const {
    return series.Placed->Timing == Placement::Clock::None ||
           (series.Times().size() == 1 &&
            (series.Placed->Timing != TimeSeries->Placed->Timing ||
             series.Placed->Timing != Placement::Clock::Dates) &&
            series.Times() != TimeSeries->Times());
  }

  /// A variable with no time may still differ from file to file.
  void FollowFiles() {
    std::map<const Placement*, bool> changes;
    for (std::vector<Field>* fields : {&Data.Fields, &Data.Nearby})
      for (Field& field : *fields)
        if (const Placement& placed = *field.Stored.Of->Placed; field.Constant) {
          const auto [known, isNew] = changes.try_emplace(&placed);
          known->second = isNew ? Data.ChangesFiles(placed) : known->second;
          field.Constant = !known->second;
        }
  }

  /// The steps of all selected arrays together.
  void AddTimes() {
    using Clock = Placement::Clock;
    TimeSeries =
        *std::max_element(Used.begin(), Used.end(), [](const SeriesRef& a, const SeriesRef& b) {
          return std::pair(a->Times().size(), a->Placed->Timing) <
                 std::pair(b->Times().size(), b->Placed->Timing);
        });
    for (Field& field : Data.Fields)
      field.Constant = IsConstant(*field.Stored.Of);
    std::vector<double> all;
    std::set<const Placement*> seen;
    for (const SeriesRef& series : Used) {
      if (IsConstant(*series))
        continue;
      if (seen.insert(series->Placed.get()).second)
        Data.StepFiles.push_back(series->Placed);
      if (series->Placed->Timing != TimeSeries->Placed->Timing ||
          (series->Placed->Timing == Clock::Count &&
           series->Times().size() != TimeSeries->Times().size()))
        throw InputError(series->First.File->Name, ": the ", series->Times().size(), " steps of ",
                         series->Name, " have no times that match them to the ",
                         TimeSeries->Times().size(), " of ", TimeSeries->Name, " in ",
                         TimeSeries->First.File->Name,
                         ", so the order is ambiguous. Select one of them.");
      if (series == TimeSeries || series->Times() != TimeSeries->Times())
        all.insert(all.end(), series->Times().begin(), series->Times().end());
    }
    std::sort(all.begin(), all.end());
    all.erase(std::unique(all.begin(), all.end(), IsSameTime), all.end());
    KeepTimes(all);
    // The middle of such bounds is in no particular season, so they say nothing of the steps.
    if (const auto& times = TimeSeries->First.Times; times && times->Climatology)
      Data.ClimatologyBounds =
          std::exchange(Data.TimeBounds, std::vector<TimeSpan>(Data.Times.size(), {NAN, NAN}));
    else
      CompareBounds();
    if (TimeSeries->Placed->Timing == Clock::Dates)
      Data.Dates = Files.Dates();
    else if (TimeSeries->Placed->Timing == Clock::Numbers)
      Data.PlainUnit = TimeSeries->Placed->PlainUnit;
    for (const SeriesRef& series : Used)
      if (!IsConstant(*series) && series->Times().size() < all.size())
        NoteMissingSteps(*series);
  }

  /// A total of the hour before a time does not belong to the same day as a reading at that time.
  void CompareBounds() {
    const auto middleOf = [](const TimeSpan& span, double time) {
      return span[0] < span[1] ? (span[0] + span[1]) / 2 : time;
    };
    bool differ = false;
    for (const SeriesRef& series : Used)
      for (std::size_t i = 0; i < Data.Times.size() && !IsConstant(*series); ++i)
        if (const auto [moment, end] = series->Placed->MomentsAt(Data.Times[i]); moment != end) {
          const double middle = middleOf(moment->Bounds, Data.Times[i]);
          differ = differ || !IsSameTime(middle, middleOf(Data.TimeBounds[i], Data.Times[i]));
          if (Used.size() > 1 && !IsSameTime(middle, Data.Times[i]))
            Data.OwnMiddles[series->Name].push_back({Data.Times[i], middle});
        }
    if (differ)
      Data.TimeBounds.assign(Data.Times.size(), {NAN, NAN});
    else
      Data.OwnMiddles.clear();
  }

  void KeepTimes(const std::vector<double>& all) {
    const std::optional<Range> range = RangeOf("TimeRange", Wanted.TimeRange.data());
    for (const double time : all)
      if (!range || ((time >= (*range)[0] || IsSameTime(time, (*range)[0])) &&
                     (time <= (*range)[1] || IsSameTime(time, (*range)[1])))) {
        const auto [moment, end] = TimeSeries->Placed->MomentsAt(time);
        Data.Times.push_back(time);
        Data.TimeBounds.push_back(moment != end ? moment->Bounds
                                                : TimeSpan{std::nan(""), std::nan("")});
      }
    if (Data.Times.empty() && !all.empty())
      throw InputError(
          Data.Name, ": no step lies in the TimeRange ", std::setprecision(15), (*range)[0], " to ",
          (*range)[1], ". The times run from ", all.front(), " to ", all.back(),
          TimeSeries->Placed->Timing == Placement::Clock::Dates ? " " + Files.Dates()->Name() : "",
          ".");
  }

  void NoteMissingSteps(const Series& series) {
    std::vector<double> missing;
    std::copy_if(
        Data.Times.begin(), Data.Times.end(), std::back_inserter(missing), [&](double time) {
          return series.Placed->MomentsAt(time).first == series.Placed->MomentsAt(time).second;
        });
    if (!missing.empty())
      Data.Warnings.push_back(Text(Data.Name, ": no file has ", series.Name, " at ", missing.size(),
                                   " of the steps, first at ",
                                   Data.Dates ? Data.Dates->DateOf(missing[0]) : Text(missing[0]),
                                   ". It is invalid there."));
  }

  void NoteCuts() {
    std::set<std::string> cuts;
    for (const SeriesRef& series : Used) {
      const FileVariable& part = series->First;
      for (std::size_t d = 0; d < part.Start.size(); ++d)
        if (const std::string name = WithoutGroups(part.Source->Dimensions[d]);
            part.Map.IsCut(d) && Files.MemberDimensions().count(name) == 0)
          cuts.insert(Text(name, '=',
                           IsTurnedInPack(*part.File, name)
                               ? part.Source->Shape[d] - 1 - part.Start[d]
                               : part.Start[d]));
    }
    if (!Files.MemberChoice().empty())
      cuts.insert(Files.MemberChoice());
    Data.Indices.assign(cuts.begin(), cuts.end());
  }

  void AddGeometry() {
    if (!(Wanted.VerticalScale > 0) || !std::isfinite(Wanted.VerticalScale))
      throw InputError("VerticalScale is ", Wanted.VerticalScale, ". Make it greater than 0.");
    Geometry& grid = Data.Grid;
    grid.Axes = Source.Axes;
    grid.Axes[2].Scale = Wanted.VerticalScale;
    for (double& point : grid.Axes[2].Points)
      point *= Wanted.VerticalScale;

    if (const MeshFile* mesh = Data.Fields.at(0).Stored.Of->First.Mesh.Of.get())
      return AddMesh(*mesh);
    FindPlaces(Files, Source, TimeSeries, Wanted.Spherical, Data);
    if (grid.Curvilinear && Wanted.SurveysColumns)
      SurveyColumns(Data);
    // Sluice's own files have their points as variables.
    for (const Field* coordinate :
         grid.Structured && !Wanted.Arrays ? Data.Coordinates() : std::vector<const Field*>())
      if (const auto found =
              std::find(Data.Selected.begin(), Data.Selected.end(), coordinate->Name);
          found != Data.Selected.end() && Data.Selected.size() > 1)
        Data.Selected.erase(found);
    ChooseSystem();
    CutGrid();
    CutProjection(Data);
  }

  void AddMesh(const MeshFile& stored) {
    Geometry& grid = Data.Grid;
    if (RangeOf("Bounds", &Wanted.Bounds[0]) || RangeOf("Bounds", &Wanted.Bounds[2]) ||
        Wanted.Stride[0] != 1 || Wanted.Stride[1] != 1 ||
        Wanted.System == CoordinateSystem::Cylindrical)
      throw InputError(Data.Name,
                       ": a mesh is read whole along x and y, and is not cylindrical. "
                       "Give Bounds and Stride only for its levels, and use Clip for a region.");
    CutGrid();
    grid.Mesh = stored.Load();
    grid.Figure = FigureOf(stored.File->Attrs);
    grid.Axes[1].Listed = 1;
    for (const int a : {0, 1}) {
      Axis& axis = grid.Axes[a];
      axis.Points = {grid.Mesh->Bounds[a][0], grid.Mesh->Bounds[a][1]};
      axis.Units = grid.Mesh->Units;
      axis.Measured = true;
      if (grid.Mesh->Geographic)
        axis.Kind = a == 0 ? AxisKind::Longitude : AxisKind::Latitude;
    }
  }

  /// x need list no more than the arrays have.
  void ListPlaces() {
    Index& count = Data.Grid.Axes[0].Listed = 1;
    for (const Field* field : Data.FieldsOf(Data.ArraysToAverage()))
      count = std::max(count, Data.Grid.Mesh->CountOf(field->OnCells));
    if (IsIn(VectorName, Data.Selected) && !Data.Vector[2].empty() &&
        !Data.ComponentsOf(VectorName)[2])
      Data.Warnings.push_back(Text(
          Data.Name, ": only one of ", Data.Vector[0], " and ", Data.Vector[2],
          " is on the mesh's faces, so the array Vectors has no vertical part. Tracers use both."));
  }

  void ChooseSystem() {
    Geometry& grid = Data.Grid;
    const auto& [radius, angle, z] = grid.Axes;
    const bool plain = !grid.HasExplicitPoints() && !grid.IsGeographic() && !Data.IsMap;
    const bool axisymmetric = angle.Name.empty() && AllOf(Source.Vector, [](const Component& each) {
                                return each.Of != nullptr;
                              });
    grid.Cylindrical = Wanted.System == CoordinateSystem::Auto
                           ? plain && radius.IsRadius() && radius.Measured && !z.IsAngle() &&
                                 (angle.IsAngle() ? angle.Measured : axisymmetric)
                           : Wanted.System == CoordinateSystem::Cylindrical;
    if (!grid.Cylindrical)
      return;
    if (!plain || radius.Points[0] < 0 || radius.Size() < 2 ||
        angle.Length() * angle.RadiansPerUnit() > 2.5 * M_PI ||
        (angle.Size() > 1 && !angle.Measured))
      throw InputError(Data.Name, ": the grid ", Source.Name,
                       " is not cylindrical: that takes a radius along x, and an angle of up to a "
                       "turn, or nothing, along y. Set CoordinateSystem to Cartesian.");
  }

  /// A whole turn gets its first layer again as its last.
  static void CloseTurn(const Axis& angle, AxisSubset& subset) {
    const double turn = 2 * M_PI / angle.RadiansPerUnit();
    const double gap = (turn - angle.Length()) / angle.MeanSpacing();
    if (angle.Size() > 2 && subset.Count == CeilDiv(angle.Size(), subset.Stride) && gap > 0.1 &&
        gap < 1.5 && subset.First == 0 && angle.Size() % subset.Stride == 0)
      subset = {0, subset.Count + 1, subset.Stride, angle.Size(), 0, turn};
  }

  /// On a globe, the first column is drawn again after the last. A flat map is cut between them.
  void CloseSeam(const Axis& along) {
    AxisSubset& subset = Data.Subsets[0];
    if (Wanted.Spherical && !Data.Grid.Curvilinear && along.IsGlobal())
      CloseTurn(along, subset);
    const Index count = along.Size();
    const std::optional<double> seam =
        Data.Grid.Curvilinear && Wanted.SurveysColumns ? FindSeam(Data) : std::nullopt;
    if (!seam)
      return;
    if (!Wanted.Spherical)
      Data.CentralLongitude = std::remainder(*seam + 180, 360);
    else if (subset.Count * subset.Stride == count)
      subset = {0, subset.Count + 1, subset.Stride, count, 0, static_cast<double>(count)};
  }

  void CutGrid() {
    Geometry& grid = Data.Grid;
    const std::array bounds{RangeOf("Bounds", &Wanted.Bounds[0]),
                            RangeOf("Bounds", &Wanted.Bounds[2]),
                            RangeOf("Bounds", &Wanted.Bounds[4])};
    const bool byLonLat = grid.Curvilinear && (bounds[0] || bounds[1]);
    std::array<AxisSubset, 2> flat;
    if (byLonLat) {
      const Box columns{{}, {grid.Shape()[0], grid.Shape()[1], 1}};
      auto lonLat = ReadStoredLonLat(Data, columns);
      DropPlaceholders(columns, lonLat);
      flat = SubsetsByLonLat(grid.Shape(), lonLat, bounds[0], bounds[1]);
    }
    if (const auto& x = bounds[0]; byLonLat && x && (*x)[1] - (*x)[0] <= 360)
      Data.CentralLongitude = ((*x)[0] + (*x)[1]) / 2;
    for (int axis = 0; axis < 3; ++axis) {
      Axis& along = grid.Axes[axis];
      if (Data.Points[axis] && bounds[axis])
        throw InputError(Data.Name, ": each point has its own ", "xyz"[axis],
                         ", so Bounds cannot cut along that. Use Stride, or Extract Subset.");
      const AxisSubset subset = byLonLat && axis < 2 ? flat[axis]
                                : axis == 2          ? AxisSubset::Around(along, bounds[axis])
                                                     : AxisSubset::Over(along, bounds[axis]);
      if (subset.Count <= 0)
        throw InputError(Data.Name, ": no point lies within the Bounds.",
                         byLonLat && axis < 2
                             ? " On this grid they are longitudes and latitudes."
                             : Text(" Along ", "xyz"[axis], " the grid runs from ",
                                    along.Points.front(), " to ", along.Points.back(),
                                    "; give 0, -1 for all of an axis."));
      if (Wanted.Stride[axis] < 1)
        throw InputError("Stride is ", Join(Wanted.Stride), ". Make each 1 or more.");
      Data.Subsets[axis] = subset.Thinned(Wanted.Stride[axis]);
      if (grid.Cylindrical && axis == 1) {
        grid.WholeAngle = subset.Count == along.Size();
        CloseTurn(along, Data.Subsets[axis]);
      }
      if (Wanted.ClosesSeam && axis == 0 && !bounds[0])
        CloseSeam(along);
      along = Data.Subsets[axis].Apply(along);
    }
  }

  /// Files of one shape may still be of different regions.
  void CheckPlaces() const {
    const FileVariable& model = TimeSeries->First;
    std::set<const FileHeader*> checked{model.File.get()};
    for (const SeriesRef& series : Used)
      if (const FileVariable& own = series->First;
          Data.Grid.Curvilinear && Source.Has(TimeSeries->Name) && Source.Has(series->Name) &&
          own.LonLat[0] && model.LonLat[0] && series->Placed->Tiles.size() == 1 &&
          TimeSeries->Placed->Tiles.size() == 1 && checked.insert(own.File.get()).second &&
          !HasPlacesOf(own, model))
        throw InputError(own.File->Name, ": ", series->Name,
                         " is on another grid: its longitudes and latitudes are not those of ",
                         TimeSeries->Name, " in ", model.File->Name, ". Select one of them.");
  }

  void PutOnGlobe() {
    Geometry& grid = Data.Grid;
    if (!Data.MapProblem.empty())
      throw InputError(Data.MapProblem, " So the grid cannot be drawn on a globe.");
    if (!grid.Curvilinear && !grid.IsGeographic())
      throw InputError(Data.Name, ": the grid has no longitude and latitude, so it cannot be drawn "
                                  "on a globe. Turn SphericalCoordinates off.");
    if (Data.IsMap && !grid.Curvilinear)
      throw InputError(Data.Name, ": the grid has a rotated pole, and neither a grid_mapping nor "
                                  "true longitudes and latitudes. Turn SphericalCoordinates off.");
    grid.Sphere = GlobeFor(grid.Vertical(), grid.Figure.MeanRadius());
    if (!grid.Heights && grid.Sphere->Base + grid.Sphere->PerZ * grid.Axes[2].Points.front() <= 0)
      throw InputError(Data.Name, ": a VerticalScale of ", Wanted.VerticalScale,
                       " puts the lowest level past the centre of the globe. Lower it.");
  }

  void SetBasis() {
    const SeriesRef& u = Source.Vector[0].Of;
    if (!u || !(Data.Grid.Curvilinear || Data.IsMap || Data.Grid.Structured))
      return;
    const std::string name = Lower(u->StandardName.empty() ? u->Name : u->StandardName);
    const std::string title = Lower(u->First.Source->Attrs.TextOf("long_name"));
    const auto saysEast = [](const std::string& text) {
      return Contains(text, "east") || Contains(text, "zonal");
    };
    // Components that lie apart, on the faces of cells, are normal to those faces.
    const SeriesRef& v = Source.Vector[1].Of;
    const bool apart = v && TermsOf(Data.Vector[0]) != TermsOf(Data.Vector[1]);
    if (Data.Grid.Structured) {
      // Unless they lie on the faces, they are along x and y.
      Data.VectorIsTurned =
          Wanted.VectorBasis == Basis::Auto ? !apart : Wanted.VectorBasis == Basis::EastNorth;
      return;
    }
    const bool gridwise =
        StartsWith(name, "grid_") || StartsWith(name, "x_") || Contains(name, "_x_");
    // Models call the grid's own axis zonal too, so a title is only a hint.
    const bool named = !gridwise && saysEast(name);
    const bool hinted = !gridwise && !apart && saysEast(title) && !Contains(title, "grid");
    const bool automatic = Wanted.VectorBasis == Basis::Auto;
    Data.VectorIsTurned = automatic ? named || hinted : Wanted.VectorBasis == Basis::EastNorth;
    Data.BasisIsGuessed = automatic && !gridwise && !named && !apart && !Contains(title, "grid");
    // A pack has no staggering left to tell by.
    if (const std::string kept = u->First.Source->Attrs.TextOf("pack_basis");
        automatic && !kept.empty()) {
      Data.VectorIsTurned = kept == "east north";
      Data.BasisIsGuessed = false;
    }
  }

  const Shifts& TermsOf(const std::string& name) const {
    return FindIf(Data.Fields, [&](const Field& field) { return field.Name == name; })->Terms;
  }

  const Catalog& Files;
  const ArrayGrid& Source;
  const Selection& Wanted;
  DataSet Data;
  /// The selected arrays' series, and the one with most steps.
  std::vector<SeriesRef> Used;
  SeriesRef TimeSeries;
};

} // namespace

DataSet MakeDataSet(const Catalog& catalog, const ArrayGrid& grid, const Selection& selection) {
  return Selector(catalog, grid, selection).Run();
}

} // namespace sluice
