#include "Readers/GridOutput.h"

#include "Readers/Boundary.h"

#include <vtkCellArray.h>
#include <vtkImageData.h>
#include <vtkInformation.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkRectilinearGrid.h>
#include <vtkStreamingDemandDrivenPipeline.h>
#include <vtkStringArray.h>
#include <vtkStructuredGrid.h>

namespace sluice {
namespace {

std::array<int, 6> ExtentOf(const Box& box) {
  std::array<int, 6> extent{0, -1, 0, -1, 0, -1};
  for (std::size_t axis = 0; axis < 3 && !box.Empty(); ++axis) {
    extent[2 * axis] = static_cast<int>(box.Lo[axis]);
    extent[2 * axis + 1] = static_cast<int>(box.Hi[axis] - 1);
  }
  return extent;
}

Vector3 OriginOf(const Geometry& grid) {
  return {grid.Axes[0].Points[0], grid.Axes[1].Points[0], grid.Axes[2].Points[0]};
}

Vector3 SpacingOf(const Geometry& grid) {
  return {grid.Axes[0].MeanSpacing(), grid.Axes[1].MeanSpacing(), grid.Axes[2].MeanSpacing()};
}

vtkSmartPointer<vtkDataArray> Coordinates(const Geometry& grid, const Box& box, int axis) {
  auto array = NewArray(VTK_DOUBLE, grid.Axes[axis].Name, 1, box.Empty() ? 0 : box.Size(axis));
  for (Index i = 0; i < array->GetNumberOfTuples(); ++i)
    array->SetTuple1(i, grid.Axes[axis].Points[box.Lo[axis] + i]);
  return array;
}

} // namespace

int DataTypeFor(const Geometry& grid) {
  return grid.Curvilinear || grid.Sphere ? VTK_STRUCTURED_GRID
         : grid.IsUniform()              ? VTK_IMAGE_DATA
                                         : VTK_RECTILINEAR_GRID;
}

void DescribeGrid(const Geometry& grid, vtkInformation* information) {
  information->Set(vtkStreamingDemandDrivenPipeline::WHOLE_EXTENT(), ExtentOf(grid.Extent()).data(),
                   6);
  if (DataTypeFor(grid) == VTK_IMAGE_DATA) {
    information->Set(vtkDataObject::ORIGIN(), OriginOf(grid).data(), 3);
    information->Set(vtkDataObject::SPACING(), SpacingOf(grid).data(), 3);
  }
}

void SetPoints(const Geometry& grid, const Box& box, vtkDataSet* output) {
  if (auto* image = vtkImageData::SafeDownCast(output)) {
    image->SetExtent(ExtentOf(box).data());
    image->SetOrigin(OriginOf(grid).data());
    image->SetSpacing(SpacingOf(grid).data());
  } else if (auto* stretched = vtkRectilinearGrid::SafeDownCast(output)) {
    stretched->SetExtent(ExtentOf(box).data());
    stretched->SetXCoordinates(Coordinates(grid, box, 0));
    stretched->SetYCoordinates(Coordinates(grid, box, 1));
    stretched->SetZCoordinates(Coordinates(grid, box, 2));
  } else if (auto* curved = vtkStructuredGrid::SafeDownCast(output)) {
    curved->SetExtent(ExtentOf(box).data());
  }
}

void AddFieldData(const DataSet& data, Index step, vtkDataSet* output) {
  const auto add = [&](const char* name, const std::vector<std::string>& texts) {
    vtkNew<vtkStringArray> array;
    array->SetName(name);
    for (const std::string& text : texts)
      array->InsertNextValue(text);
    output->GetFieldData()->AddArray(array);
  };
  if (data.Dates && !data.Times.empty())
    add("Date", {data.Dates->DateOf(data.Times[step])});
  if (!data.Selected.empty() && data.Selected.back() == VectorName)
    add("VectorComponents", {data.Vector.begin(), data.Vector.end()});
}

void SetOutline(const std::array<Range, 3>& bounds, vtkPolyData* output) {
  vtkNew<vtkPoints> corners;
  corners->SetDataTypeToDouble();
  vtkNew<vtkCellArray> edges;
  for (vtkIdType corner = 0; corner < 8; ++corner) {
    Vector3 point{};
    for (int axis = 0; axis < 3; ++axis) {
      const bool far = (corner >> axis & 1) != 0;
      point[axis] = bounds[axis][far ? 1 : 0];
      if (!far)
        edges->InsertNextCell({corner, corner | 1 << axis});
    }
    corners->InsertNextPoint(point.data());
  }
  output->SetPoints(corners);
  output->SetLines(edges);
}

Index BytesPerPoint(const DataSet& data, const std::vector<std::string>& arrays) {
  Index bytes = DataTypeFor(data.Grid) == VTK_STRUCTURED_GRID ? sizeof(Vector3) : 0;
  for (const std::string& name : arrays) {
    const std::vector<const Field*> components = data.ComponentsOf(name);
    bytes += static_cast<Index>(components.size()) * SizeOf(CommonPrecision(components));
  }
  return bytes;
}

std::vector<FieldView> AddArrays(const DataSet& data, const std::vector<std::string>& arrays,
                                 const Box& box, vtkDataSet* output) {
  std::vector<FieldView> places;
  vtkPointData* points = output->GetPointData();
  for (const std::string& name : arrays) {
    const std::vector<const Field*> components = data.ComponentsOf(name);
    const auto count = static_cast<int>(components.size());
    const Precision type = CommonPrecision(components);
    const auto array = NewArray(VtkTypeOf(type), name, count, box.Count());
    points->AddArray(array);
    if (name == VectorName)
      points->SetActiveVectors(name.c_str());
    for (int c = 0; c < count; ++c) {
      const View view = View::Dense(box, array->GetVoidPointer(0), type, count, c);
      if (components[c])
        places.push_back({components[c], view});
      else
        Fill(view, 0);
    }
  }
  return places;
}

} // namespace sluice
