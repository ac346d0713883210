#include "vtkSluiceTracer.h"

#include "Bridge/Boundary.h"
#include "Bridge/Pieces.h"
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

void vtkSluiceTracer::SetSourceConnection(vtkAlgorithmOutput* seeds) {
  HasSeedSource = seeds != nullptr;
  // A widget's line or ball knows nothing of coasts.
  Settings.Trace.SeedsMayMiss = !HasSeedSource;
  SetInputConnection(1, HasSeedSource || !WidgetSeeds ? seeds : WidgetSeeds->GetOutputPort());
}

void vtkSluiceTracer::SetSeedAlgorithm(vtkAlgorithm* seeds) {
  WidgetSeeds = seeds;
  if (!HasSeedSource)
    SetSourceConnection(nullptr);
}

int vtkSluiceTracer::FillInputPortInformation(int port, vtkInformation* information) {
  if (port == 2)
    information->Set(INPUT_IS_OPTIONAL(), 1);
  if (port != 1)
    DeclareBlockInput(information);
  return 1;
}

FieldRequest vtkSluiceTracer::GetRequest() {
  FieldRequest request = Request;
  request.Vector = GetArrayName();
  request.VectorOnCells = GetInputArrayInformation(0)->Get(vtkDataObject::FIELD_ASSOCIATION()) ==
                          vtkDataObject::FIELD_ASSOCIATION_CELLS;
  request.Progress = [this](double share) { ShowProgress(share); };
  // The vector is always put out.
  for (const std::string& name : std::exchange(request.Samples, {}))
    if (name != VectorName && name != request.Vector && !IsIn(name, request.Samples))
      request.Samples.push_back(name);
  return request;
}

SeedTable vtkSluiceTracer::SeedsOf(vtkDataObject* source, bool withArrays) {
  SeedTable seeds;
  for (vtkDataSet* leaf : vtkCompositeDataSet::GetDataSets(source)) {
    std::vector<Vector3> points(leaf->GetNumberOfPoints());
    for (vtkIdType i = 0; i < leaf->GetNumberOfPoints(); ++i)
      leaf->GetPoint(i, points[i].data());
    Piece piece = PieceOf(leaf);
    for (const DataArray& array : withArrays ? std::vector<DataArray>() : piece.Arrays)
      if (array.Name != GhostArrayName)
        piece.Remove(array.Name, array.OnCells);
    SeedTable own = SeedTable::Of(piece, std::move(points));
    if (seeds.Points.empty() && !own.Points.empty())
      seeds = std::exchange(own, {});
    for (std::size_t seed = 0; seed < own.Points.size(); ++seed)
      seeds.Append(own, seed);
  }
  return seeds;
}

bool vtkSluiceTracer::Run(const Communicator& ranks, const std::function<void()>& work) {
  // Other threads do the tracing.
  ActivityLog clock(Activity::Idle);
  const bool succeeded = Attempt(work);
  Report report;
  for (FieldSource* field : {Input.get(), Added.get()})
    if (field)
      Guard(this, [&] { field->Pause(report); });
  Publish(report, clock, &ranks);
  return succeeded;
}
