#include "vtkSluiceTracer.h"

#include "Bridge/Boundary.h"
#include "Core/Catalog/DataSet.h"
#include "Core/Jobs/FieldSource.h"
#include "Executive/Declarations.h"

#include <vtkCompositeDataSet.h>
#include <vtkDataSet.h>
#include <vtkInformation.h>
#include <vtkUnsignedCharArray.h>

using namespace sluice;

vtkSluiceTracer::vtkSluiceTracer(const char* outputClass) : vtkSluiceAlgorithm(outputClass) {
  SetNumberOfInputPorts(2);
  SetInputArrayToProcess(0, 0, 0, vtkDataObject::FIELD_ASSOCIATION_POINTS, VectorName);
}

int vtkSluiceTracer::FillInputPortInformation(int port, vtkInformation* information) {
  if (port == 0)
    DeclareBlockInput(information);
  return 1;
}

FieldRequest vtkSluiceTracer::GetRequest() {
  FieldRequest request = Request;
  request.Vector = GetArrayName();
  request.Progress = [this](double share) { ShowProgress(share); };
  // The vector is always put out.
  for (const std::string& name : std::exchange(request.Samples, {}))
    if (name != VectorName && name != request.Vector && !IsIn(name, request.Samples))
      request.Samples.push_back(name);
  return request;
}

std::vector<Vector3> vtkSluiceTracer::PointsOf(vtkDataObject* source) {
  std::vector<Vector3> points;
  for (vtkDataSet* piece : vtkCompositeDataSet::GetDataSets(source)) {
    vtkUnsignedCharArray* ghosts = piece->GetPointGhostArray();
    for (vtkIdType i = 0; i < piece->GetNumberOfPoints(); ++i)
      if (!ghosts || ghosts->GetValue(i) == 0)
        piece->GetPoint(i, points.emplace_back().data());
  }
  return points;
}

bool vtkSluiceTracer::Run(const Communicator& ranks, const std::function<void()>& work) {
  // Other threads do the tracing.
  ActivityLog clock(Activity::Idle);
  const bool succeeded = Attempt(work);
  Report report;
  if (Input)
    Guard(this, [&] { Input->Pause(report); });
  Publish(report, clock, &ranks);
  return succeeded;
}
