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

#include <vtkCellData.h>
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
  return 1;
}

int vtkSluiceSurfaceFilter::RequestUpdateExtent(vtkInformation*, vtkInformationVector** inputs,
                                                vtkInformationVector*) {
  // Gradients must agree where pieces meet.
  AskForGhostLevels(inputs[0]->GetInformationObject(0),
                    GetMargin() + Upstream(GetInputAlgorithm(0, 0)).GhostLevels());
  return 1;
}

void vtkSluiceSurfaceFilter::Execute(vtkInformation* input, vtkInformation* request) {
  using Pipeline = vtkStreamingDemandDrivenPipeline;
  Prepare(request->Get(Pipeline::UPDATE_PIECE_NUMBER()) == 0);
  vtkPolyData* output = vtkPolyData::GetData(request);
  // A pipeline may run this filter on any ranks.
  const auto meet = [] { return RanksThatMeet("contour"); };
  const vtkSmartPointer<vtkDataSet> data =
      vtkDataSet::SafeDownCast(InputWithInvalidValues(this, meet));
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
  } else if (data->GetNumberOfPoints() > 0) {
    if (!AsGrid(data))
      throw InputError(
          "The input is a ", data->GetClassName(),
          ", and not image data, a rectilinear or a structured grid. Use ParaView's own filter.");
    const int* extent = input->Get(Pipeline::WHOLE_EXTENT());
    const Piece grid = PieceOf(data);
    const bool hasCellData = data->GetCellData()->GetNumberOfArrays() > (grid.Flags(true) ? 1 : 0);
    std::vector<Index> cells;
    SetPiece(Cut(grid, Enclose(grid.Extent, extent ? BoxOf(extent) : Box()),
                 hasCellData ? &cells : nullptr),
             output);
    if (!cells.empty())
      CarryCellData(data, cells, output);
  }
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
