#include "vtkSluiceSurvey.h"

#include "Bridge/Boundary.h"
#include "Core/Base/Buffer.h"
#include "Core/Base/Error.h"
#include "Core/Parallel/Resources.h"
#include "Executive/Upstream.h"
#include "Readers/vtkSluiceReader.h"

#include <vtkAlgorithmOutput.h>
#include <vtkObjectFactory.h>

using namespace sluice;

vtkStandardNewMacro(vtkSluiceSurvey);

void vtkSluiceSurvey::Survey(vtkAlgorithmOutput* source) {
  for (vtkAbstractArray* array :
       std::initializer_list<vtkAbstractArray*>{Times, Dimensions, Bounds, Dates, Variables})
    array->Reset();
  if (!source)
    return;
  const Provenance provenance = ProvenanceOf(source->GetProducer(), source->GetIndex(), false);
  const auto* reader = vtkSluiceReader::SafeDownCast(SkipPostFilters(source->GetProducer()));
  const std::shared_ptr<const DataSet> data = !reader ? nullptr
                                              : Whole ? reader->GetWhole()
                                                      : provenance.Source;
  const TimeAxis& steps = data ? static_cast<const TimeAxis&>(*data) : provenance;
  for (const double time : steps.Times) {
    Times->InsertNextValue(time);
    if (steps.Dates)
      Dates->InsertNextValue(steps.Dates->DateOf(time));
  }
  Problem.clear();
  try {
    // A tracer has no times of its own, and takes those of its reader.
    const TimeAxis& clock = steps.Times.empty() && provenance.Source ? *provenance.Source : steps;
    DateOfTime = clock.Dates ? clock.Dates->DateOf(Time) : "";
    TimeOfDate = Date.empty() ? 0 : clock.ValueOfDate(Date);
  } catch (const InputError& error) {
    Problem = error.what();
  }
  if (!data)
    return;
  MemoryBudget = static_cast<int>(DefaultMemoryBudget() / MiB);
  for (const Field& field : data->Fields)
    Variables->InsertNextValue(field.Name);
  for (const Field& field : data->Nearby)
    Variables->InsertNextValue(field.Name);
  const Geometry& grid = data->Grid;
  for (int axis = 0; axis < 3; ++axis) {
    const std::vector<double>& points = grid.Axes[axis].Points;
    Dimensions->InsertNextValue(static_cast<double>(grid.EvenShape()[axis]));
    if ((grid.Curvilinear && !grid.Sphere) || grid.Structured)
      continue;
    const double reach = axis == 0 ? 180 : 90;
    const bool anywhere = grid.Curvilinear && axis < 2;
    Bounds->InsertNextValue(anywhere ? -reach : points.front());
    Bounds->InsertNextValue(anywhere ? reach : points.back());
  }
}
