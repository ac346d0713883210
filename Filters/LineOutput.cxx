#include "Filters/LineOutput.h"

#include "Readers/Arrays.h"

#include <vtkCellArray.h>
#include <vtkCellData.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>

namespace sluice {

void SetLines(Polylines lines, Recording record, const std::string& vector,
              const std::vector<std::string>& samples, vtkPolyData* output) {
  const auto add = [](vtkFieldData* to, int type, const std::string& name, int components,
                      Index tuples) {
    const auto array = NewArray(type, name, components, tuples);
    to->AddArray(array);
    return array->GetVoidPointer(0);
  };
  const auto addToPoints = [&](int type, const std::string& name, int components) {
    return add(output->GetPointData(), type, name, components, lines.PointCount());
  };
  const auto addDoubles = [&](const char* name, int components) {
    return static_cast<double*>(addToPoints(VTK_DOUBLE, name, components));
  };
  const auto addToCells = [&](const char* name) {
    return static_cast<int*>(add(output->GetCellData(), VTK_INT, name, 1, lines.CellCount()));
  };

  PolylineArrays arrays;
  const int valueType = VtkTypeOf(lines.Layout().Type);
  arrays.Times = addDoubles("IntegrationTime", 1);
  arrays.Vectors = addToPoints(valueType, vector, 3);
  output->GetPointData()->SetActiveVectors(vector.c_str());
  for (const std::string& name : samples)
    arrays.Samples.push_back(addToPoints(valueType, name, 1));
  if (lines.Layout().HasSpin) {
    arrays.Vorticity = addDoubles("Vorticity", 3);
    arrays.AngularVelocity = addDoubles("AngularVelocity", 1);
    arrays.Rotation = addDoubles("Rotation", 1);
  }
  arrays.SeedIds = addToCells("SeedIds");
  arrays.Reasons = addToCells("ReasonForTermination");

  const auto coordinates = NewArray(VTK_DOUBLE, "Points", 3, lines.PointCount());
  const auto offsets = NewArray(VTK_TYPE_INT64, "offsets", 1, lines.CellCount() + 1);
  const auto connectivity = NewArray(VTK_TYPE_INT64, "connectivity", 1, lines.ConnectivitySize());
  arrays.Points = static_cast<double*>(coordinates->GetVoidPointer(0));
  arrays.Offsets = static_cast<std::int64_t*>(offsets->GetVoidPointer(0));
  arrays.Connectivity = static_cast<std::int64_t*>(connectivity->GetVoidPointer(0));
  lines.Write(arrays);

  vtkNew<vtkPoints> points;
  points->SetData(coordinates);
  output->SetPoints(points);
  vtkNew<vtkCellArray> cells;
  cells->SetData(offsets, connectivity);
  if (record == Recording::EndPoints)
    output->SetVerts(cells);
  else
    output->SetLines(cells);
}

} // namespace sluice
