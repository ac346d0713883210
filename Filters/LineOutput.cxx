#include "Filters/LineOutput.h"

#include "Core/Parallel/Resources.h"
#include "Core/Parallel/Threads.h"
#include "Readers/Arrays.h"

#include <vtkCellArray.h>
#include <vtkCellData.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>

namespace sluice {

namespace {

/// Makes times count from each particle's release, and gives them as the data's time values too.
void DatePoints(const Pathlines& paths, const Polylines& lines, const PolylineArrays& arrays,
                double* times, double* releaseTimes) {
  const Itinerary& route = paths.GetRoute();
  const double sign = route.Backward ? -1 : 1;
  ParallelFor(ThreadsPerRank(), lines.CellCount(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t cell = begin; cell < end; ++cell) {
      const double release = paths.GetReleases()[arrays.Releases[cell]];
      releaseTimes[cell] = route.ValueAt(release);
      const Index last = arrays.Connectivity[arrays.Offsets[cell + 1] - 1];
      for (Index point = arrays.Connectivity[arrays.Offsets[cell]]; point <= last; ++point) {
        times[point] = route.ValueAt(sign * arrays.Times[point]);
        arrays.Times[point] -= sign * release;
      }
    }
  });
}

} // namespace

void SetLines(Polylines lines, Recording record, const FlowRequest& names, const Pathlines* paths,
              vtkPolyData* output) {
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
  arrays.Vectors = addToPoints(valueType, names.Vector, 3);
  output->GetPointData()->SetActiveVectors(names.Vector.c_str());
  for (const std::string& name : names.Samples)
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
  std::vector<int> releases(paths ? lines.CellCount() : 0);
  arrays.Releases = paths ? releases.data() : nullptr;
  lines.Write(arrays);
  if (paths)
    DatePoints(*paths, lines, arrays, addDoubles("Time", 1),
               static_cast<double*>(
                   add(output->GetCellData(), VTK_DOUBLE, "ReleaseTime", 1, lines.CellCount())));
  // It is summed over all points of a line.
  if (record == Recording::Punctures && lines.Layout().HasSpin)
    output->GetPointData()->RemoveArray("Rotation");

  vtkNew<vtkPoints> points;
  points->SetData(coordinates);
  output->SetPoints(points);
  vtkNew<vtkCellArray> cells;
  cells->SetData(offsets, connectivity);
  if (record != Recording::Lines)
    output->SetVerts(cells);
  else
    output->SetLines(cells);
}

} // namespace sluice
