// A series of grids as one NetCDF file or Zarr store, which has another name until it is whole.

#include "Core/Base/DraftFile.h"
#include "Core/Base/Error.h"
#include "Core/BlockIO/NewFiles.h"
#include "Core/Formats/Formats.h"
#include "Core/Model/GridSurvey.h"
#include "Core/Output/CfAuxiliaries.h"
#include "Core/Output/Compression.h"
#include "Core/Output/GridFile.h"
#include "Core/Output/Sink.h"
#include "Core/Output/StoredGrid.h"
#include "Core/Output/Ugrid.h"
#include "Core/Output/ZarrDraft.h"
#include "Core/Parallel/Values.h"
#include "Core/Storage/Store.h"

#include <filesystem>
#include <iomanip>
#include <numeric>

namespace sluice {
namespace {

constexpr const char* OriginAttribute = "sluice_origin";
constexpr const char* RecipeAttribute = "sluice_recipe";

std::string HexText(std::uint64_t number) {
  return Text(std::hex, std::setw(16), std::setfill('0'), number);
}

NumberType StoredTypeFor(NumberType type) {
  return type == NumberType::Float32                     ? type
         : type == NumberType::Int32 || SizeOf(type) < 4 ? NumberType::Int32
                                                         : NumberType::Float64;
}

/// What the points `box` of a structured grid add to a hash of all, which does not depend on how
/// they are cut.
std::uint64_t HashOfPoints(const Piece& grid, const Box& box, const Box& whole) {
  std::uint64_t sum = 0;
  const DataArray points = grid.Points->As(NumberType::Float64);
  ForEachRow(box, [&](const Index3& first) {
    const std::byte* row = points.Data<std::byte>() + grid.Extent.PlaceOf(first) * sizeof(Vector3);
    for (Index i = 0; i < 3 * box.Size(0); ++i) {
      std::uint64_t word = 0;
      std::memcpy(&word, row + i * sizeof word, sizeof word);
      sum += (word ^ word >> 29) * (2 * (3 * whole.PlaceOf(first) + i) + 1);
    }
  });
  return sum;
}

/// Whether this piece's points are the source's longitudes, latitudes and levels.
bool IsOnColumns(const DataSet& source, const Piece& grid, bool hasLevels) {
  const Box& held = grid.Extent;
  if (held.Empty())
    return true;
  if (!(Intersect(held, source.Grid.Extent()) == held))
    return false;
  const std::array lonLat{ReadLonLat(source, 0, held), ReadLonLat(source, 1, held)};
  const DataArray points = grid.Points->As(NumberType::Float64);
  bool same = true;
  ForEachIndex(held, [&](const Index3& at) {
    const Vector3& point = points.Data<Vector3>()[held.PlaceOf(at)];
    const Index column = held.PlaceOf({at[0], at[1], held.Lo[2]});
    const double apart = std::abs(std::remainder(point[0] - lonLat[0][column], 360)) +
                         std::abs(point[1] - lonLat[1][column]);
    // A column with no true place is drawn at one that has.
    const bool hidden = std::remainder(point[0] - source.ValidColumn[0], 360) == 0 &&
                        point[1] == source.ValidColumn[1];
    same = same && (hidden || !(apart > 1e-9)) &&
           (!hasLevels || point[2] == source.Grid.Axes[2].Points[at[2]]);
  });
  return same;
}

/// A piece whose arrays are quick to find, also among thousands.
struct IndexedPiece : Piece {
  explicit IndexedPiece(const Piece& piece) : Piece(piece), Hidden{Flags(false), Flags(true)} {
    for (const DataArray& array : Arrays)
      ByName.try_emplace({array.Name, array.OnCells}, &array);
  }
  IndexedPiece(const IndexedPiece&) = delete;

  const DataArray* ArrayLike(const ArrayDescriptor& array) const {
    const auto found = ByName.find({array.Name, array.OnCells});
    return found == ByName.end() ? nullptr : found->second;
  }

  std::array<const std::uint8_t*, 2> Hidden;
  std::map<std::pair<std::string, bool>, const DataArray*> ByName;
};

class GridSink : public Sink {
public:
  explicit GridSink(const SeriesPlan& plan)
      : Plan(plan), Draft(plan.Path + ".part"), Log(plan.Path + ".journal.part") {
    if (IsOnMesh(plan.Steps) && !plan.Steps.Source->Grid.Mesh->Types.empty())
      throw InputError(plan.Path, ": UGRID has no place for the cells of ", plan.Steps.Source->Name,
                       ". Write a .pvd.");
    if (IsZarrName(plan.Path))
      Zarr.emplace(plan.Path, plan.Compression);
  }

  bool Owns(const std::string& file) const override {
    std::error_code error;
    return std::filesystem::equivalent(file, Plan.Path, error) ||
           std::filesystem::equivalent(file, Draft, error) ||
           (Zarr && StartsWith(std::filesystem::weakly_canonical(file, error).string(),
                               std::filesystem::weakly_canonical(Plan.Path, error).string() + "/"));
  }

  std::vector<Journal::Mark> Open() override {
    if (Zarr)
      Zarr->RequireReplaceable();
    Log.Lock(Plan.Path);
    FileHeader whole;
    try {
      whole = ScanFile(Plan.Path);
    } catch (const Error&) {
      whole = {};
    }
    RequireNoLoss(whole, false);
    if (Zarr && !Zarr->Exists())
      std::remove(Draft.c_str());
    if (Identify(Draft).Size > 0) {
      FileHeader draft;
      try {
        draft = ScanFile(Draft);
      } catch (const InputError&) {
        return std::vector<Journal::Mark>(Plan.Marks.size());
      }
      RequireNoLoss(draft, true);
      return Log.Read(Plan.Marks.size());
    }
    const std::string origin = whole.Attrs.TextOf(OriginAttribute);
    return origin == Origin() ? Plan.Marks
                              : std::vector<Journal::Mark>(Plan.Marks.size(),
                                                           origin.empty() ? 0 : SeriesPlan::Stale);
  }

  void Begin(const Compartments& teams, const StepData& data) override {
    GridForm form;
    teams.All.RunCollectively([&] {
      if (teams.Number != 0)
        return;
      const Piece grid = data.Tiles ? Piece() : GridOf(teams.Mine, data);
      form = data.Tiles ? FormOfTiles(teams.Mine, data) : FormOf(teams.Mine, grid, FirstHashes);
      const DataSet* source = Plan.Steps.Source.get();
      if (source && source->Grid.Sphere && form.Axes[0].empty())
        throw InputError(Plan.Path, ": the grid is drawn on a globe, which NetCDF cannot say. Turn "
                                    "the reader's SphericalCoordinates off, or write a .pvd.");
      bool onColumns = source && source->Grid.Curvilinear && form.Axes[0].empty();
      teams.Mine.RunCollectively([&] {
        onColumns = onColumns && (data.Tiles || IsOnColumns(*source, grid, !Plan.Steps.Reduced[2]));
      });
      form.OnSourceColumns = teams.Mine.Agree(onColumns);
    });
    BroadcastValues(teams.All, form.Extent, form.Axes, form.OnSourceColumns, form.Arrays,
                    FirstHashes);
    CfLayout layout;
    FileHeader header;
    teams.All.RunOnFirstRank([&] {
      layout = LayOut(Plan.Path, form, Plan.Steps);
      header = Prepare(std::exchange(layout.Header, {}));
    });
    BroadcastValues(teams.All, header, layout.Columns, layout.Present, layout.Reversed,
                    layout.Auxiliaries, layout.Picks);
    Arrays = form.Arrays;
    teams.All.RunCollectively(
        [&] { Target.emplace(std::move(header), std::move(layout), form.Extent); });
  }

  void Write(const Compartments& teams, std::size_t step, const StepData& data) override {
    const IndexedPiece grid(data.Tiles ? Piece() : GridOf(teams.Mine, data));
    FormHashes hashes = FirstHashes;
    if (data.Tiles)
      hashes[0] += data.Tiles->HasMoved ? 1 : 0;
    else
      FormOf(teams.Mine, grid, hashes);
    if (hashes != FirstHashes)
      throw InputError(Plan.Path, ": the ",
                       hashes[0] != FirstHashes[0] ? "mesh changes" : "arrays change",
                       " at the time ", std::setprecision(15), Plan.Steps.Times.at(step),
                       ", and such a file has one grid and one set of variables. Write a .pvd",
                       Plan.Steps.Source && Plan.Steps.Source->Heights
                           ? ", or set the reader's VerticalCoordinate to Levels."
                           : ".");
    teams.Mine.RunCollectively([&] {
      if (teams.Leads())
        WriteAuxiliaries(Target->GetHeader(), Target->GetLayout(), Plan.Steps,
                         static_cast<Index>(step));
    });
    DataArray keepAlive;
    if (data.Tiles)
      teams.Mine.RunCollectively([&] { WriteTiles(data); });
    else
      Target->Write(teams.Mine, static_cast<Index>(step),
                    [&](int number) { return ValuesOf(grid, number, keepAlive); });
    if (Zarr)
      Zarr->TakeStep(teams.Mine, Target->GetHeader(), static_cast<Index>(step));
    if (teams.Leads())
      Log.Set(step, Plan.Marks[step]);
  }

  void Close(bool whole) override {
    Target.reset();
    if (!whole && Begun &&
        Log.Read(Plan.Marks.size()) == std::vector<Journal::Mark>(Plan.Marks.size())) {
      std::remove(Draft.c_str());
      if (Zarr)
        Zarr->Remove();
      Log.Remove();
    }
    if (!whole)
      return Log.RemoveIfUnused();
    if (Identify(Draft).Size > 0 && (Zarr || Plan.Compression > 0)) {
      Zarr ? Zarr->Commit(ScanFile(Draft)) : CompressNetCdf(Draft, Plan.Path, Plan.Compression);
      std::remove(Draft.c_str());
    }
    if (Identify(Draft).Size > 0)
      CommitFile(File::ForReading(Draft), Plan.Path);
    Log.Remove();
  }

private:
  /// One of the mesh, and one of the list of arrays.
  using FormHashes = std::array<std::uint64_t, 2>;

  std::string Origin() const { return HexText(StoreKey::Of(ToBytes(Plan.Marks)).Low); }

  /// The file has one time axis, so it cannot keep steps that the input has lost. `isDraft`: the
  /// journal tells which of its steps are finished.
  void RequireNoLoss(const FileHeader& saved, bool isDraft) const {
    const auto clock = FindIf(
        saved.Variables, [](const Variable& each) { return each.Attrs.TextOf("axis") == "T"; });
    if (!Plan.Resume || clock == saved.Variables.end() || !saved.Attrs.Find(OriginAttribute))
      return;
    const std::vector<double>& times = clock->Values;
    const std::vector<Journal::Mark> finished =
        isDraft ? Log.Read(times.size()) : std::vector<Journal::Mark>(times.size(), 1);
    const TimeAxis& planned = Plan.Steps.Climatology ? *Plan.Steps.Climatology : Plan.Steps;
    std::size_t lost = 0;
    for (std::size_t step = 0; step < times.size(); ++step)
      if (const double time = Plan.FromSaved(times[step], clock->Attrs.TextOf("units"));
          finished[step] != 0 && !SeriesPlan::Covers(planned, time))
        ++lost;
    // Other settings may have moved the times, and a climatology's stand for any year.
    const bool comparable =
        saved.Attrs.TextOf(RecipeAttribute) == HexText(Plan.Recipe) && !Plan.Steps.Climatology;
    if (lost > 0 && (comparable || times.size() > Plan.Marks.size())) {
      Log.RemoveIfUnused();
      Plan.RefuseToDrop(lost);
    }
  }

  /// Collective.
  Piece GridOf(const Communicator& ranks, const StepData& data) const {
    if (IsOnMesh(Plan.Steps) && !data.WriteVtkFiles)
      return data.Mine;
    if (!ranks.Agree(data.Mine.IsGrid()))
      throw InputError(Plan.Path, ": the input is a ",
                       data.Mine.Kind == MeshKind::Table ? "table" : data.Kind,
                       ", and this format takes image data, rectilinear and structured grids, and "
                       "a Sluice Reader's mesh with only Sluice's filters between. "
                       "Write a .pvd",
                       data.Mine.Kind == MeshKind::Table ? " or a .csv." : ".");
    return OnStoredAxes(ranks, Plan.Steps, static_cast<Index>(data.Step), data.Mine);
  }

  /// Collective.
  GridForm FormOf(const Communicator& ranks, const Piece& grid, FormHashes& hashes) const {
    if (IsOnMesh(Plan.Steps))
      return FormOnMesh(ranks, {grid.Arrays.begin(), grid.Arrays.end()}, hashes);
    const GridSurvey survey = Survey(ranks, grid);
    if (survey.Extent.Empty() || survey.IsRotated())
      throw InputError(Plan.Path, survey.Extent.Empty()
                                      ? ": the input has no points to write."
                                      : ": the image does not lie along the axes. Write a .pvd.");
    std::uint64_t points = 0;
    for (const auto& [rank, box] : survey.Owners(false))
      points += rank == ranks.Rank() && grid.Points ? HashOfPoints(grid, box, survey.Extent) : 0;
    return FormOf(ranks, survey, survey.Arrays, points, hashes);
  }

  /// Collective. `points` is this rank's part of their hash.
  static GridForm FormOf(const Communicator& ranks, const MeshDescriptor& mesh,
                         const std::vector<ArrayDescriptor>& arrays, std::uint64_t points,
                         FormHashes& hashes) {
    GridForm form{mesh};
    for (const ArrayDescriptor& array : arrays)
      if (array.Name != GhostArrayName)
        form.Arrays.push_back(
            {array.Name, array.OnCells, StoredTypeFor(array.Type), array.Components});
    std::sort(form.Arrays.begin(), form.Arrays.end(),
              [](const ArrayDescriptor& a, const ArrayDescriptor& b) {
                return std::tie(a.OnCells, a.Name) < std::tie(b.OnCells, b.Name);
              });
    AllReduceValue(ranks, points, [](std::uint64_t& sum, std::uint64_t more) { sum += more; });
    hashes = {StoreKey::Of(ToBytes(form.Extent, form.Axes, points)).Low,
              StoreKey::Of(ToBytes(form.Arrays)).Low};
    return form;
  }

  /// Collective.
  GridForm FormOnMesh(const Communicator& ranks, std::vector<ArrayDescriptor> arrays,
                      FormHashes& hashes) const {
    const Geometry& grid = Plan.Steps.Source->Grid;
    for (ArrayDescriptor& array : arrays)
      array.Components = array.Name == HeightName ? 1 : array.Components;
    return FormOf(ranks, {MeshKind::Unstructured, grid.Extent(), {{{}, {}, grid.Axes[2].Points}}},
                  arrays, 0, hashes);
  }

  void ForEachMeshTile(const StepData& data, const std::function<void(const Piece&)>& use) const {
    data.Tiles->ForEach(TiledGrid::Mesh, [&](const Piece& tile) {
      use(OnStoredAxes(Communicator(), Plan.Steps, static_cast<Index>(data.Step), tile));
    });
  }

  /// Collective. It is the form that the same step has when it is loaded, so either resumes the
  /// other.
  GridForm FormOfTiles(const Communicator& ranks, const StepData& data) {
    const Geometry& grid = Plan.Steps.Source->Grid;
    if (grid.Mesh)
      return FormOnMesh(ranks, data.Tiles->Arrays, FirstHashes);
    MeshDescriptor mesh = data.Tiles->Whole;
    const bool hasPoints = grid.Curvilinear || grid.Structured || grid.Sphere;
    for (int a = 0; a < 3 && !hasPoints && grid.HasExplicitPoints(); ++a)
      mesh.Axes[a] = grid.Axes[a].Points;
    std::uint64_t points = 0;
    ranks.RunCollectively([&] {
      if (hasPoints && !grid.Sphere)
        ForEachMeshTile(data, [&](const Piece& tile) {
          points += HashOfPoints(tile, tile.Extent, mesh.Extent);
        });
    });
    return FormOf(ranks, mesh, data.Tiles->Arrays, points, FirstHashes);
  }

  void WriteTiles(const StepData& data) {
    const auto write = [&](const Piece& piece) {
      const IndexedPiece tile(piece);
      DataArray keepAlive;
      Target->WriteTile(static_cast<Index>(data.Step), [&](int number) {
        return (number == CfLayout::Places) == tile.Points.has_value()
                   ? ValuesOf(tile, number, keepAlive)
                   : GridValues();
      });
    };
    if (data.Step == 0 && Plan.Steps.Source->Grid.Structured)
      ForEachMeshTile(data, write);
    data.Tiles->ForEach(TiledGrid::Values, write);
    data.Tiles->ReadAhead();
    Target->SyncTiles();
  }

  /// Makes the draft, or checks that the one to go on with is of this plan.
  FileHeader Prepare(FileHeader plan) {
    const Journal::Mark layout = StoreKey::Of(ToBytes(plan.Variables, FirstHashes)).Low;
    const bool fresh = Plan.Kept == std::vector<Journal::Mark>(Plan.Kept.size());
    if (!fresh && Log.Layout() != layout)
      throw InputError(Plan.Path, ": the steps that are written have another grid or other arrays, "
                                  "so they cannot be resumed. Write it anew.");
    Log.Begin(layout, Plan.Kept);
    Begun = true;
    plan.Attrs.Items[OriginAttribute] = TextAttribute(Origin());
    plan.Attrs.Items[RecipeAttribute] = TextAttribute(HexText(Plan.Recipe));
    if (fresh)
      std::remove(Draft.c_str());
    else if (ScanFile(Draft).Attrs.TextOf(OriginAttribute) != Origin())
      ReplaceNetCdfText(Draft, OriginAttribute, Origin(), IsHdf5Name(Plan.Path));
    FileHeader header =
        fresh ? CreateNetCdf(Plan.Path, Draft, plan, IsHdf5Name(Plan.Path)) : ScanFile(Draft);
    File::ForReading(Draft).Sync();
    if (Zarr && fresh)
      Zarr->Create(header);
    header.Name = Plan.Path;
    return header;
  }

  /// `keepAlive` keeps alive what the result points to.
  GridValues ValuesOf(const IndexedPiece& grid, int number, DataArray& keepAlive) const {
    if (grid.Own.Empty())
      return {};
    if (number == CfLayout::Places) {
      keepAlive = grid.Points->As(NumberType::Float64);
      return {keepAlive.Data(), 3, grid.Extent, grid.Own};
    }
    const ArrayDescriptor& array = Arrays[number];
    const DataArray* values = grid.ArrayLike(array);
    if (IsOnMesh(Plan.Steps)) {
      const Geometry& source = Plan.Steps.Source->Grid;
      keepAlive =
          array.Name == HeightName ? StoredHeightsOf(source, *values) : values->As(array.Type);
      Box own = grid.Own;
      own.Hi[0] = std::min(own.Hi[0], source.Mesh->CountOf(array.OnCells));
      return {keepAlive.Data(), array.Components, grid.Extent, own.Empty() ? Box() : own};
    }
    const Box places = array.OnCells ? CellsOf(grid.Extent) : grid.Extent;
    if (!values || values->Tuples != places.Count() || values->Components != array.Components)
      throw InputError(Plan.Path, ": the array ", array.Name,
                       " does not cover the grid on all ranks. Leave it out.");
    keepAlive = values->As(array.Type);
    return {keepAlive.Data(),
            array.Components,
            places,
            array.OnCells ? CellsOf(grid.Own) : grid.Own,
            grid.Hidden[array.OnCells],
            array.OnCells ? HiddenCell : HiddenPoint};
  }

  const SeriesPlan& Plan;
  const std::string Draft;
  Journal Log;
  std::optional<ZarrDraft> Zarr;
  bool Begun = false;
  FormHashes FirstHashes{};
  std::vector<ArrayDescriptor> Arrays;
  std::optional<GridFile> Target;
};

} // namespace

std::unique_ptr<Sink> MakeGridSink(const SeriesPlan& plan) {
  return std::make_unique<GridSink>(plan);
}

} // namespace sluice
