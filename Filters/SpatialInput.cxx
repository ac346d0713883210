#include "Filters/SpatialInput.h"

#include "Bridge/Arrays.h"
#include "Bridge/Pieces.h"
#include "Core/Base/Error.h"
#include "Core/Jobs/CellSizes.h"
#include "Core/Jobs/ReadPiece.h"
#include "Core/Model/GridSurvey.h"
#include "Core/Model/Units.h"

#include <vtkBoundingBox.h>
#include <vtkCompositeDataSet.h>
#include <vtkDataSet.h>
#include <vtkGenericCell.h>
#include <vtkIdList.h>
#include <vtkNew.h>
#include <vtkPoints.h>

namespace sluice {
namespace {

bool IsMeasured(const DataArray& array) {
  return array.Type != NumberType::Text && IsQuantityName(array.Name) && !array.HoldsIds &&
         !array.HasRole("GlobalIds");
}

/// The length, area or volume of a cell. `earth`, if given, has its points as longitudes and
/// latitudes.
double SizeOfCell(vtkGenericCell* cell, const Geometry* earth, double perZ, vtkIdList* ids,
                  vtkPoints* corners) {
  const int dimensions = cell->GetCellDimension();
  if (dimensions == 0)
    return 1;
  cell->Triangulate(0, ids, corners);
  double size = 0;
  for (vtkIdType first = 0; first + dimensions < corners->GetNumberOfPoints();
       first += dimensions + 1) {
    std::array<Vector3, 4> at{};
    double latitude = 0;
    for (int i = 0; i <= dimensions; ++i) {
      corners->GetPoint(first + i, at[i].data());
      latitude += at[i][1] / (dimensions + 1);
    }
    const double degree = earth ? earth->Figure.MeanRadius() * RadiansPerDegree : 1;
    const Vector3 scale{earth ? degree * std::cos(latitude * RadiansPerDegree) : 1, degree, perZ};
    for (int i = 1; i <= dimensions; ++i)
      for (int a = 0; a < 3; ++a)
        at[i][a] = (at[i][a] - at[0][a]) * scale[a];
    size += dimensions == 1   ? Norm(at[1])
            : dimensions == 2 ? Norm(Cross(at[1], at[2])) / 2
                              : std::abs(Dot(Cross(at[1], at[2]), at[3])) / 6;
  }
  return size;
}

/// Only cells of so many `dimensions` count. Each shares its size out among its points.
void AddCells(vtkDataSet* data, int dimensions, const DataSet* source, Index slot,
              SpatialSums& sums) {
  const Piece piece = PieceOf(data);
  const Geometry* earth =
      source && !source->Grid.Sphere && (source->Grid.IsGeographic() || source->Grid.Curvilinear)
          ? &source->Grid
          : nullptr;
  const double perZ =
      earth ? UnitFactor(earth->Vertical().Units, "m").value_or(1) / earth->Axes[2].Scale : 1;
  std::array weights{std::vector<double>(data->GetNumberOfPoints()),
                     std::vector<double>(data->GetNumberOfCells())};
  const std::uint8_t* flags = piece.Flags(true);
  vtkNew<vtkGenericCell> cell;
  vtkNew<vtkIdList> ids;
  vtkNew<vtkPoints> corners;
  corners->SetDataTypeToDouble();
  for (vtkIdType number = 0; number < data->GetNumberOfCells(); ++number) {
    data->GetCell(number, cell);
    if ((flags && flags[number] != 0) || cell->GetCellDimension() != dimensions)
      continue;
    weights[1][number] = SizeOfCell(cell, earth, perZ, ids, corners);
    for (vtkIdType i = 0; i < cell->GetNumberOfPoints(); ++i)
      weights[0][cell->GetPointId(static_cast<int>(i))] +=
          weights[1][number] / static_cast<double>(cell->GetNumberOfPoints());
  }
  for (const DataArray& array : piece.Arrays)
    if (const Box all{{}, {array.Tuples, 1, 1}};
        IsMeasured(array) && array.Tuples == static_cast<Index>(weights[array.OnCells].size())) {
      DataArray values = piece.Visible(array);
      values.Name += array.OnCells && piece.Find(array.Name) ? "_cell" : "";
      sums.Add(values, all, all, weights[array.OnCells].data(), slot, {});
    }
}

void WarnIfGeographic(const Communicator& ranks, vtkDataObject* data, Report& report) {
  vtkBoundingBox box;
  for (vtkDataSet* leaf : vtkCompositeDataSet::GetDataSets(data))
    box.AddBounds(leaf->GetBounds());
  std::array<Range, 3> bounds{};
  for (const int a : {0, 1})
    bounds[a] = {ranks.Least(box.GetMinPoint()[a]), -ranks.Least(-box.GetMaxPoint()[a])};
  if (LooksGeographic(bounds))
    report.Warn(
        "The input tells no units, so its cells are taken to be Cartesian. If x and y are "
        "longitudes and latitudes, the means are wrong: read a NetCDF file with Sluice Reader.");
}

/// A data set that has only the axes of a rectilinear grid, with the meaning that they have in the
/// source.
DataSet WithAxesOf(const GridSurvey& survey, const DataSet* source) {
  DataSet data;
  for (int a = 0; a < 3; ++a) {
    Axis& axis = data.Grid.Axes[a];
    if (source && !source->Grid.Sphere && !source->Grid.Cylindrical)
      axis = a == 2 ? source->Grid.Vertical() : source->Grid.Axes[a];
    if (source && source->Grid.Curvilinear && !source->Grid.Sphere && a < 2)
      axis.Kind = a == 0 ? AxisKind::Longitude : AxisKind::Latitude;
    axis.Points = survey.Axes[a];
    axis.Listed = 0;
    axis.EndsOnEdges = axis.EndsOnEdges || !source;
  }
  return data;
}

} // namespace

std::vector<WeightedStep> SpatialInput::SourceStepsOf(Index step) const {
  return Steps.OnSourceClock && !Steps.Times.empty() ? Steps.SourceStepsOf(step)
                                                     : std::vector<WeightedStep>(1);
}

bool SpatialInput::IsOnSource(const Piece& grid, Index step) const {
  const auto placeIn = [](const Piece& piece, const Index3& at) {
    Vector3 place{};
    for (int a = 0; a < 3; ++a)
      place[a] = piece.Points ? piece.Points->Component(piece.Extent, a).ValueAt(at)
                              : piece.Axes[a][at[a] - piece.Extent.Lo[a]];
    return place;
  };
  return grid.Extent.Empty() ||
         AllOf(std::array{grid.Extent.Lo, grid.Extent.Hi - Index3{1, 1, 1}}, [&](const Index3& at) {
           const Vector3 expected = placeIn(
               ReadMesh(*Cache, SourceStepsOf(step)[0].Step, {at, at + Index3{1, 1, 1}}), at);
           Vector3 apart = placeIn(grid, at) - expected;
           // Heights may be a mean of several steps'.
           apart[2] = Steps.Source->Grid.Heights ? 0 : apart[2];
           return Norm(apart) <= 1e-5 * Norm(expected);
         });
}

bool SpatialInput::AddGrid(const Communicator& ranks, const Piece& grid, Index step,
                           SpatialSums& sums) {
  const GridSurvey survey = Survey(ranks, grid);
  const bool hasCellArrays = AnyOf(survey.Arrays, [](const ArrayDescriptor& array) {
    return array.OnCells && IsQuantityName(array.Name);
  });
  bool onSource = Cache && !Cache->Data().Grid.Mesh &&
                  survey.Extent == Cache->Data().Grid.Extent() && !survey.IsRotated();
  ranks.RunCollectively([&] { onSource = onSource && IsOnSource(grid, step); });
  onSource = ranks.Agree(onSource);
  const bool hasAxes = AllOf(survey.Axes, [](const std::vector<double>& axis) {
    return !axis.empty() && std::is_sorted(axis.begin(), axis.end());
  });
  if (survey.Extent.Empty() || (hasCellArrays && IsTable) || !(onSource || hasAxes))
    return false;
  if (hasCellArrays)
    Counts.Warn(
        "Along only some Axes, cell arrays are left out. Cell Data to Point Data brings them in.");
  ranks.RunCollectively([&] {
    DataSet plain = onSource ? DataSet() : WithAxesOf(survey, Steps.Source.get());
    if (Steps.Reduced[0])
      plain.Grid.Axes[0].Kind = AxisKind::Plain;
    const DataSet& data = onSource ? Cache->Data() : plain;
    const Index3 strides = IsTable ? Index3() : Reduction.StridesIn(data.Grid.Extent());
    const auto fromZero = [&](const Box& box) {
      return Box{box.Lo - survey.Extent.Lo, box.Hi - survey.Extent.Lo};
    };
    const CellSizes cells(data, Cache, Reduction.Axes);
    for (const auto& [rank, own] : survey.Owners(false)) {
      const Box box = fromZero(own);
      const std::vector<double> weights =
          rank == ranks.Rank() ? cells.On(box, SourceStepsOf(step)) : std::vector<double>();
      for (const DataArray& array : grid.Arrays)
        if (!weights.empty() && !array.OnCells && IsMeasured(array))
          sums.Add(grid.Visible(array), fromZero(grid.Extent), box, weights.data(),
                   IsTable ? step : Dot(box.Lo, strides), strides);
    }
    if (!IsTable)
      Mesh = Reduction.MeshOf(data, Cache, SourceStepsOf(step)[0].Step);
  });
  return true;
}

void SpatialInput::Add(const Communicator& ranks, vtkDataObject* data, Index step,
                       SpatialSums& sums) {
  if (const Geometry* grid = Steps.Source ? &Steps.Source->Grid : nullptr;
      grid && (Steps.Reduced[0] || Steps.Reduced[1]) &&
      (grid->Curvilinear || grid->Structured || grid->Cylindrical || Steps.Source->IsMap))
    throw InputError("The input is a mean along a curved grid's lines, whose cells are no longer "
                     "known. Take all Axes in one filter.");
  if (!Steps.Source)
    WarnIfGeographic(ranks, data, Counts);
  if (ranks.Agree(AsGrid(data) != nullptr) && AddGrid(ranks, PieceOf(data), step, sums))
    return;
  if (!IsTable)
    throw InputError(
        "Statistics along only some Axes need image data, a rectilinear grid, or a Sluice Reader's "
        "grid as it was read. Set Axes to 1, 1, 1, or use Resample To Image.");
  const std::vector<vtkDataSet*> leaves = vtkCompositeDataSet::GetDataSets(data);
  if (!ranks.Agree(!leaves.empty() || vtkCompositeDataSet::SafeDownCast(data)))
    throw InputError("The input is a ", data->GetClassName(),
                     ", and has no cells to weigh its values by.");
  int dimensions = 0;
  vtkNew<vtkGenericCell> cell;
  for (vtkDataSet* leaf : leaves)
    for (vtkIdType number = 0; number < leaf->GetNumberOfCells() && dimensions < 3; ++number) {
      cell->SetCellType(leaf->GetCellType(number));
      dimensions = std::max(dimensions, cell->GetCellDimension());
    }
  dimensions = static_cast<int>(-ranks.Least(-dimensions));
  ranks.RunCollectively([&] {
    for (vtkDataSet* leaf : leaves)
      AddCells(leaf, dimensions, Steps.Source.get(), step, sums);
  });
}

} // namespace sluice
