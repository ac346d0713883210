#include "vtkSluiceSurfaceFilter.h"

#include "Bridge/Arrays.h"
#include "Bridge/Boundary.h"
#include "Bridge/Pieces.h"
#include "Core/Base/Error.h"
#include "Core/Base/EventLog.h"
#include "Core/Jobs/Contour.h"
#include "Executive/Borrowing.h"
#include "Executive/Declarations.h"
#include "Readers/vtkSluiceReader.h"

#include <vtkAppendPolyData.h>
#include <vtkCellData.h>
#include <vtkCompositeDataSet.h>
#include <vtkInformation.h>
#include <vtkInformationVector.h>
#include <vtkObjectFactory.h>
#include <vtkPolyData.h>
#include <vtkStreamingDemandDrivenPipeline.h>

using namespace sluice;

namespace {

/// Through VTK, which can copy arrays of any kind.
void CarryCellData(vtkDataSet* grid, const std::vector<Index>& cells, vtkPolyData* output) {
  vtkCellData* arrays = output->GetCellData();
  arrays->CopyFieldOff(GhostArrayName);
  arrays->CopyAllocate(grid->GetCellData(), output->GetNumberOfCells());
  for (vtkIdType cell = 0; cell < output->GetNumberOfCells(); ++cell)
    arrays->CopyData(grid->GetCellData(), cells[cell], cell);
}

} // namespace

int vtkSluiceSurfaceFilter::FillInputPortInformation(int /*port*/, vtkInformation* information) {
  DeclareBlockInput(information);
  DeclareWorkload(information, ContourWorkload);
  information->Set(INPUT_REQUIRED_DATA_TYPE(), "vtkDataSet");
  information->Append(INPUT_REQUIRED_DATA_TYPE(), "vtkCompositeDataSet");
  return 1;
}

int vtkSluiceSurfaceFilter::RequestUpdateExtent(vtkInformation*, vtkInformationVector** inputs,
                                                vtkInformationVector*) {
  // Gradients must agree where pieces meet.
  AskForGhostLevels(inputs[0]->GetInformationObject(0),
                    GetMargin() + (NeedsCellValues() ? 1 : 0) +
                        Upstream(GetInputAlgorithm(0, 0)).GhostLevels());
  return 1;
}

void vtkSluiceSurfaceFilter::Execute(vtkInformation* input, vtkInformation* request) {
  using Pipeline = vtkStreamingDemandDrivenPipeline;
  Prepare(request->Get(Pipeline::UPDATE_PIECE_NUMBER()) == 0);
  vtkPolyData* output = vtkPolyData::GetData(request);
  // A pipeline may run this filter on any ranks.
  const auto meet = [] { return RanksThatMeet("contour"); };
  const vtkSmartPointer<vtkDataObject> data = InputWithInvalidValues(this, meet);
  if (const auto onDemand = vtkSluiceReader::OnDemandInputOf(this); onDemand.first) {
    const PartMaker make =
        [this, onDemand, part = request->Get(Pipeline::UPDATE_PIECE_NUMBER()),
         parts = request->Get(Pipeline::UPDATE_NUMBER_OF_PIECES())](const PartOutlet& outlet) {
          return CutOnDemand(
              *onDemand.first, onDemand.second, part, parts,
              [this](double share) { ShowProgress(share); }, outlet);
        };
    if (Deferred)
      *Deferred = make;
    else
      SetPiece(make({}), output);
  } else if (auto* grid = vtkDataSet::SafeDownCast(data)) {
    const int* extent = input->Get(Pipeline::WHOLE_EXTENT());
    CutBlock(grid, extent ? BoxOf(extent) : Box(), output);
  } else {
    const std::vector<vtkDataSet*> blocks = vtkCompositeDataSet::GetDataSets(data);
    vtkNew<vtkAppendPolyData> all;
    for (vtkDataSet* block : blocks) {
      vtkNew<vtkPolyData> surface;
      CutBlock(block, {}, surface);
      all->AddInputData(surface);
    }
    if (blocks.empty())
      return;
    all->Update();
    output->ShallowCopy(all->GetOutput());
  }
}

void vtkSluiceSurfaceFilter::CutBlock(vtkDataSet* block, const Box& whole,
                                      vtkPolyData* output) const {
  if (block->GetNumberOfPoints() == 0)
    return;
  if (!AsGrid(block))
    throw InputError(
        "The input is a ", block->GetClassName(),
        ", and not image data, a rectilinear or a structured grid. Use ParaView's own filter.");
  const Piece grid = PieceOf(block);
  const bool hasCellData = block->GetCellData()->GetNumberOfArrays() > (grid.Flags(true) ? 1 : 0);
  std::vector<Index> cells;
  SetPiece(Cut(grid, Enclose(grid.Extent, whole), hasCellData ? &cells : nullptr), output);
  if (!cells.empty())
    CarryCellData(block, cells, output);
}

int vtkSluiceSurfaceFilter::RequestData(vtkInformation*, vtkInformationVector** inputs,
                                        vtkInformationVector* outputs) {
  const Span span("contour");
  ActivityLog clock(Activity::Compute);
  Attempt([&] { Execute(inputs[0]->GetInformationObject(0), outputs->GetInformationObject(0)); });
  Report report;
  vtkSluiceReader::EndRunOf(this, report);
  Publish(report, clock);
  return 1;
}
