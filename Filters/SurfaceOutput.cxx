#include "Filters/SurfaceOutput.h"

#include "Core/Analysis/SurfaceValues.h"
#include "Core/Base/Error.h"
#include "Executive/GridPieces.h"
#include "Readers/Arrays.h"

#include <vtkCellArray.h>
#include <vtkCellData.h>
#include <vtkMarchingCubesTriangleCases.h>
#include <vtkMarchingSquaresLineCases.h>
#include <vtkPointData.h>
#include <vtkStructuredGrid.h>
#include <vtkTypeInt32Array.h>

namespace sluice {
namespace {

template <typename Case>
CaseTable TableOf(const Case* cases, std::size_t count) {
  CaseTable table{};
  for (std::size_t number = 0; number < table.size(); ++number) {
    table[number].fill(-1);
    for (std::size_t i = 0; number < count && cases[number].edges[i] >= 0; ++i)
      table[number][i] = cases[number].edges[i];
  }
  return table;
}

const CaseTable& CasesFor(int dimensions) {
  static const CaseTable cubes = TableOf(vtkMarchingCubesTriangleCases::GetCases(), 256);
  static const CaseTable squares = TableOf(vtkMarchingSquaresLineCases::GetCases(), 16);
  return dimensions == 3 ? cubes : squares;
}

/// `points` keeps alive what the result points to.
PointPlaces PlacesOf(vtkDataSet* grid, vtkSmartPointer<vtkDataArray>& points) {
  PointPlaces places;
  if (auto* curved = vtkStructuredGrid::SafeDownCast(grid)) {
    points = AsReals(curved->GetPoints()->GetData());
    places.Points = points->GetVoidPointer(0);
    places.Type = PrecisionFor(points->GetDataType());
    return places;
  }
  const GridSurvey piece = SurveyPiece(grid);
  places.Axes = piece.Axes;
  if (piece.IsTurned()) {
    places.Origin = piece.Origin;
    places.Directions.emplace();
    for (int axis = 0; axis < 3; ++axis) {
      for (double& place : places.Axes[axis])
        place -= piece.Origin[axis];
      for (int row = 0; row < 3; ++row)
        (*places.Directions)[axis][row] = piece.Direction[3 * row + axis];
    }
  }
  return places;
}

void SetCells(const Isosurface& surface, int corners, vtkPolyData* output) {
  const auto length = static_cast<Index>(surface.Corners.size());
  if (length > std::numeric_limits<std::int32_t>::max())
    throw BudgetError("One rank's isosurface has ", length / corners,
                      " cells, which is too many. Use more ranks, or a Stride.");
  vtkNew<vtkTypeInt32Array> offsets;
  vtkNew<vtkTypeInt32Array> points;
  if (!offsets->SetNumberOfValues(length / corners + 1) || !points->SetNumberOfValues(length))
    throw std::bad_alloc();
  std::int32_t* starts = offsets->GetPointer(0);
  for (std::int32_t cell = 0; cell <= length / corners; ++cell)
    starts[cell] = cell * corners;
  std::copy(surface.Corners.begin(), surface.Corners.end(), points->GetPointer(0));
  vtkNew<vtkCellArray> cells;
  cells->SetData(offsets, points);
  if (corners == 3)
    output->SetPolys(cells);
  else
    output->SetLines(cells);
}

void AddOtherArrays(vtkDataSet* grid, const Isosurface& surface, const ContourSettings& settings,
                    vtkPolyData* output) {
  vtkPointData* arrays = grid->GetPointData();
  for (int i = 0; i < arrays->GetNumberOfArrays(); ++i) {
    if (!IsQuantity(arrays, arrays->GetArray(i)) || arrays->GetArrayName(i) == settings.Array)
      continue;
    const auto values = AsReals(arrays->GetArray(i));
    const int components = values->GetNumberOfComponents();
    const auto results = NewArray(values->GetDataType(), arrays->GetArrayName(i), components,
                                  output->GetNumberOfPoints());
    Interpolate(values->GetVoidPointer(0), PrecisionFor(values->GetDataType()), components,
                HeldExtent(grid), surface, settings.Threads, results->GetVoidPointer(0));
    output->GetPointData()->AddArray(results);
    if (arrays->GetArray(i) == arrays->GetVectors())
      output->GetPointData()->SetActiveVectors(results->GetName());
  }
  if (surface.Cells.empty())
    return;
  output->GetCellData()->CopyFieldOff(vtkDataSetAttributes::GhostArrayName());
  output->GetCellData()->CopyAllocate(grid->GetCellData(), output->GetNumberOfCells());
  for (vtkIdType cell = 0; cell < output->GetNumberOfCells(); ++cell)
    output->GetCellData()->CopyData(grid->GetCellData(), surface.Cells[cell], cell);
}

vtkSmartPointer<vtkDataArray> ScalarsOf(vtkDataSet* grid, const std::string& name) {
  vtkDataArray* array = grid->GetPointData()->GetArray(name.c_str());
  if (array && array->GetNumberOfComponents() == 1)
    return AsReals(array);
  std::vector<std::string> names;
  for (const ArrayForm& form : ArraysOf(grid))
    if (!form.OnCells && form.Components == 1 &&
        form.Name != vtkDataSetAttributes::GhostArrayName())
      names.push_back(form.Name);
  throw InputError("The input has no scalar point array \"", name,
                   "\". Set ContourBy to one of: ", Join(names), ".");
}

} // namespace

void AddSurfaces(vtkDataSet* grid, const Box& own, int dimensions, const ContourSettings& settings,
                 std::vector<vtkSmartPointer<vtkPolyData>>& surfaces) {
  const auto scalars = ScalarsOf(grid, settings.Array);
  const ScalarPiece piece{scalars->GetVoidPointer(0),
                          PrecisionFor(scalars->GetDataType()),
                          HeldExtent(grid),
                          own,
                          dimensions,
                          FlagsOf(grid->GetPointData()),
                          FlagsOf(grid->GetCellData()),
                          vtkDataSetAttributes::HIDDENPOINT,
                          vtkDataSetAttributes::HIDDENCELL | vtkDataSetAttributes::REFINEDCELL};
  vtkSmartPointer<vtkDataArray> gridPoints;
  const PointPlaces places = PlacesOf(grid, gridPoints);
  const bool cellData = grid->GetCellData()->GetNumberOfArrays() > (piece.CellFlags ? 1 : 0);
  Isosurface surface;
  for (const double level : settings.Levels) {
    FindIsosurface(piece, level, CasesFor(dimensions), cellData, settings.Threads, surface);
    const auto count = static_cast<Index>(surface.Points.size());
    vtkPolyData* output = surfaces.emplace_back(vtkSmartPointer<vtkPolyData>::New());
    vtkNew<vtkPoints> points;
    points->SetData(NewArray(VTK_DOUBLE, "Points", 3, count));
    const auto normals =
        settings.Normals && dimensions == 3 ? NewArray(VTK_FLOAT, "Normals", 3, count) : nullptr;
    PlaceCrossings(piece, places, surface, settings.Threads,
                   static_cast<double*>(points->GetVoidPointer(0)),
                   normals ? static_cast<float*>(normals->GetVoidPointer(0)) : nullptr);
    output->SetPoints(points);
    SetCells(surface, dimensions, output);
    AddOtherArrays(grid, surface, settings, output);
    if (settings.Scalars) {
      const auto levels = NewArray(scalars->GetDataType(), settings.Array, 1, count);
      levels->Fill(level);
      output->GetPointData()->SetScalars(levels);
    }
    if (normals) {
      output->GetPointData()->RemoveArray("Normals");
      output->GetPointData()->SetNormals(normals);
    }
  }
}

} // namespace sluice
