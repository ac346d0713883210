#include "Core/Jobs/Contour.h"

#include "Core/Analysis/CellsToPoints.h"
#include "Core/Analysis/SurfaceValues.h"
#include "Core/Base/Error.h"
#include "Core/Jobs/ReadPiece.h"
#include "Core/Parallel/Resources.h"

namespace sluice {
namespace {

int DimensionsToContour(const Box& whole) {
  if (whole.Dimensions() < 2)
    throw InputError("The grid has ", Join(whole.Shape(), " x "),
                     " points, and a contour needs cells along two axes or three.");
  return whole.Dimensions();
}

/// `points` are the grid's, as real numbers.
PointPlaces PlacesOf(const MeshDescriptor& grid, const std::optional<DataArray>& points) {
  if (points)
    return {points->Data(), PrecisionFor(points->Type)};
  PointPlaces places;
  places.Axes = grid.Axes;
  if (grid.IsRotated()) {
    places.Origin = grid.Origin;
    places.Directions.emplace();
    for (int axis = 0; axis < 3; ++axis) {
      for (double& place : places.Axes[axis])
        place -= grid.Origin[axis];
      for (int row = 0; row < 3; ++row)
        (*places.Directions)[axis][row] = grid.Direction[3 * row + axis];
    }
  }
  return places;
}

CellList CellListOf(const Isosurface& surface, int corners) {
  const auto length = static_cast<Index>(surface.Corners.size());
  if (length > std::numeric_limits<std::int32_t>::max())
    throw BudgetError("One rank's isosurface has ", length / corners,
                      " cells, which is too many. Use more ranks, or a Stride.");
  CellList cells = CellList::New(corners == 3 ? CellList::Polys : CellList::Lines, length / corners,
                                 length, NumberType::Int32);
  auto* starts = cells.Offsets.Data<std::int32_t>();
  for (std::int32_t cell = 0; cell <= length / corners; ++cell)
    starts[cell] = cell * corners;
  std::copy(surface.Corners.begin(), surface.Corners.end(),
            cells.Connectivity.Data<std::int32_t>());
  return cells;
}

void AddOtherArrays(const Piece& grid, const Isosurface& surface, const std::string& contoured,
                    int threads, Piece& result) {
  for (const DataArray& array : grid.Arrays) {
    if (array.OnCells || array.Name == contoured || array.Type == NumberType::Text ||
        !IsQuantityName(array.Name) || array.HasRole("GlobalIds") || array.HasRole("PedigreeIds"))
      continue;
    const DataArray values = array.AsReals();
    DataArray& carried = result.Add(values);
    Interpolate(values.Data(), PrecisionFor(values.Type), values.Components, grid.Extent, surface,
                threads, carried.Data());
    if (array.HasRole("Vectors"))
      carried.Roles = {"Vectors"};
  }
}

/// One for each level.
void AddSurfaces(const Piece& grid, int dimensions, const ContourSettings& settings,
                 std::vector<Piece>& surfaces, std::vector<Index>* cells) {
  const int threads = ThreadsPerRank();
  const DataArray scalars = ScalarsOf(grid, settings.Array);
  const ScalarPiece input{scalars.Data(),
                          PrecisionFor(scalars.Type),
                          grid.Extent,
                          grid.Own,
                          dimensions,
                          grid.Flags(false),
                          grid.Flags(true),
                          HiddenPoint,
                          HiddenCell | RefinedCell};
  const auto points = grid.Points ? std::optional(grid.Points->AsReals()) : std::nullopt;
  const PointPlaces places = PlacesOf(grid, points);
  Isosurface surface;
  for (const double level : settings.Levels) {
    FindIsosurface(input, level, CasesFor(dimensions), cells != nullptr, threads, surface);
    Piece& result = surfaces.emplace_back(Piece{{MeshKind::Polygonal}});
    result.NewPoints(static_cast<Index>(surface.Points.size()));
    result.Cells = {CellListOf(surface, dimensions)};
    AddOtherArrays(grid, surface, settings.Array, threads, result);
    if (settings.Scalars) {
      DataArray& levels = result.Add(scalars);
      Fill(levels.Component(0), level);
      levels.Roles = {"Scalars"};
    }
    float* normals = nullptr;
    if (settings.Normals && dimensions == 3) {
      DataArray& array = result.Add({"Normals", false, NumberType::Float32, 3});
      array.Roles = {"Normals"};
      normals = array.Data<float>();
    }
    PlaceCrossings(input, places, surface, threads, result.Points->Data<double>(), normals);
    if (cells)
      cells->insert(cells->end(), surface.Cells.begin(), surface.Cells.end());
  }
}

} // namespace

void ContourSettings::Validate() const {
  if (!AllOf(Levels, [](double level) { return std::isfinite(level); }))
    throw InputError("Isosurfaces has ", Join(Levels), ". Make each a finite number.");
}

DataArray ScalarsOf(const Piece& grid, const std::string& name) {
  std::vector<std::string> names;
  for (const DataArray& array : grid.Arrays) {
    if (array.OnCells || array.Components != 1 || array.Type == NumberType::Text ||
        array.Name == GhostArrayName)
      continue;
    if (array.Name == name)
      return array.AsReals();
    names.push_back(array.Name);
  }
  throw InputError("The input has no scalar point array \"", name,
                   "\". Set ContourBy to one of: ", Join(names), ".");
}

Piece Contour(const Piece& grid, const Box& whole, const ContourSettings& settings,
              std::vector<Index>* cells) {
  std::vector<Piece> surfaces;
  Piece onPoints = grid;
  if (const DataArray* array = settings.OnCells ? grid.Find(settings.Array, true) : nullptr;
      array && array->Components == 1) {
    onPoints.Remove(settings.Array);
    onPoints.Arrays.push_back(CellsToPoints(grid, *array));
  }
  AddSurfaces(onPoints, DimensionsToContour(whole), settings, surfaces, cells);
  return Append(std::move(surfaces));
}

Piece ContourInSlabs(GridSource& source, Index step, int part, int partCount,
                     const ContourSettings& settings, const ProgressHook& progress,
                     const PartOutlet& outlet) {
  source.Data().RequireGrid("A contour block by block");
  const Box whole = source.Data().Grid.Extent();
  const int dimensions = DimensionsToContour(whole);
  // Gradients must agree where slabs meet.
  const Index margin = settings.Normals && dimensions == 3 ? 1 : 0;
  SurfaceParts parts(source, step, outlet);
  ForEachSlab(source, step, part, partCount, margin, 0, progress, [&](const Piece& slab) {
    std::vector<Piece> surfaces;
    AddSurfaces(slab, dimensions, settings, surfaces, nullptr);
    for (Piece& surface : surfaces)
      parts.Add(std::move(surface));
  });
  return parts.Take();
}

void SaveContours(const FileJob& job, const ContourSettings& settings) {
  settings.Validate();
  Provenance steps = job.InputSteps();
  steps.Direct = false;
  Workload work;
  work.Work = ContourWorkload + SurfaceWritingWorkload;
  work.Streams = true;
  const std::shared_ptr<GridSource> files = MakeFileGrid(job.Files.Cache());
  job.SaveEachStep(std::move(steps), work, [&](const Communicator& ranks, Index step) {
    StepData data{Piece{{MeshKind::Polygonal}}};
    data.Parts = [&, step, ranks](const PartOutlet& outlet) {
      return ContourInSlabs(
          *files, step, ranks.Rank(), ranks.Size(), settings, [](double) {}, outlet);
    };
    return data;
  });
}

} // namespace sluice
