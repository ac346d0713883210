#include "Filters/vtkSluiceSeriesFilter.h"

#include "Bridge/Boundary.h"
#include "Bridge/OnDemand.h"
#include "Bridge/Pieces.h"
#include "Bridge/StandIn.h"
#include "Core/Base/Bytes.h"
#include "Core/Base/Error.h"
#include "Core/Jobs/ReadPiece.h"
#include "Core/Parallel/DeferredFailure.h"
#include "Executive/Declarations.h"
#include "Executive/Upstream.h"
#include "Executive/vtkSluiceCompartmentPipeline.h"
#include "Readers/vtkSluiceReader.h"

#include <vtkDataSet.h>
#include <vtkInformation.h>
#include <vtkInformationVector.h>
#include <vtkObjectFactory.h>

using namespace sluice;

vtkSluiceSeriesFilter::vtkSluiceSeriesFilter() : vtkSluiceAlgorithm("vtkDataObject") {
  vtkNew<vtkSluiceCompartmentPipeline> loop;
  loop->Describe = [this](bool withOrigins) {
    try {
      return Describe(GetLoop()->GetProvenance(withOrigins));
    } catch (const InputError&) {
      // The filter says why when it runs.
      Provenance none;
      none.Origins = {0};
      return none;
    }
  };
  vtkSluiceSeriesFilter::SetExecutive(loop);
}

vtkSluiceCompartmentPipeline* vtkSluiceSeriesFilter::GetLoop() {
  return vtkSluiceCompartmentPipeline::SafeDownCast(GetExecutive());
}

int vtkSluiceSeriesFilter::FillInputPortInformation(int /*port*/, vtkInformation* information) {
  DeclareBlockInput(information);
  return 1;
}

std::shared_ptr<GridSource> vtkSluiceSeriesFilter::GetGrid() {
  const std::shared_ptr<GridSource> input = GridBefore(this);
  if (!Grid || input != GridInput || GetMTime() != GridTime) {
    Grid.reset();
    Kept.reset();
    GridInput = input;
    GridTime = GetMTime();
    Grid = input ? MakeGrid(input) : nullptr;
  }
  return Grid;
}

int vtkSluiceSeriesFilter::RequestDataObject(vtkInformation*, vtkInformationVector**,
                                             vtkInformationVector*) {
  vtkDataObject* input = GetInputDataObject(0, 0);
  const bool was = std::exchange(OnDemand, false);
  ByTiles = false;
  Refusal = nullptr;
  try {
    const std::shared_ptr<GridSource> before = GridBefore(this);
    ByTiles = before &&
              (Before(this)->IsOnDemand() || before->Data().Grid.Mesh || PrefersTiles(*before)) &&
              GetGrid();
    OnDemand =
        ByTiles && Upstream(this).Readers(true).at(0)->LeavesOnDemand(Grid->PointBytes(true));
  } catch (const Error&) {
    Refusal = std::current_exception();
  }
  HasTold = HasTold && was;
  if (ByTiles)
    SetOutputType(OnDemand ? Substitute->Choose(
                                 *Grid, Upstream(this).Readers(true).at(0)->GetShowOverview() != 0)
                           : DataTypeOf(MeshKindOf(Grid->Data().Grid)));
  else if (vtkDataObject* output = vtkDataObject::GetData(GetOutputInformation(0));
           input && !(output && output->IsA(input->GetClassName())))
    GetOutputInformation(0)->Set(vtkDataObject::DATA_OBJECT(),
                                 vtk::TakeSmartPointer(input->NewInstance()));
  return input ? 1 : 0;
}

int vtkSluiceSeriesFilter::RequestInformation(vtkInformation*, vtkInformationVector**,
                                              vtkInformationVector* outputs) {
  vtkInformation* information = outputs->GetInformationObject(0);
  Steps = {};
  try {
    Steps = ByTiles ? Grid->Steps : Describe(GetLoop()->GetProvenance(false));
  } catch (const Error&) {
    Refusal = std::current_exception();
  }
  DescribeTimes(information, Steps.Times);
  if (OnDemand) {
    Substitute->Describe(information);
  } else if (ByTiles) {
    const MeshDescriptor mesh = MeshOf(Grid->Data().Grid);
    DescribeMesh(information, &mesh);
  }
  return 1;
}

void vtkSluiceSeriesFilter::PutOutTiles(const Communicator& ranks, Index step,
                                        vtkInformation* request, vtkDataSet* output) {
  const std::shared_ptr<GridSource> grid = GetGrid();
  const ProgressHook progress = [this](double share) { ShowProgress(share); };
  if (OnDemand) {
    vtkSluiceReader& reader = *Upstream(this).Readers(true).at(0);
    if (!std::exchange(HasTold, true) && !reader.IsOnDemand())
      grid->Cache->GetReport().Warn(
          grid->Data().Name +
          ": the result would take over half of the memory, so it is on demand: "
          "Sluice's filters and writer work, and others are refused. To hold it whole, set the "
          "reader's Loading to Full.");
    return Substitute->Fill(
        grid, step, false, [&] { return ranks; }, progress);
  }
  const bool onMesh = grid->Data().Grid.Mesh != nullptr;
  const Box box = onMesh ? Box() : AskedBox(request, grid->Data().Grid.Extent());
  const MeshShare share = onMesh ? AskedShare(request) : MeshShare();
  if (const std::string key = ToBytes(step, box, share.Part, share.Parts, share.GhostLevels);
      !Kept || key != KeptFor) {
    output->Initialize();
    Kept.reset();
    Kept = onMesh ? ReadMeshPiece(*grid, step, share, {}, progress)
                  : ReadPiece(*grid, {{step}, box, grid->Room(), false, progress});
    KeptFor = key;
  }
  SetPiece(*Kept, output);
}

int vtkSluiceSeriesFilter::RequestData(vtkInformation*, vtkInformationVector**,
                                       vtkInformationVector* outputs) {
  vtkInformation* request = outputs->GetInformationObject(0);
  vtkDataObject* output = vtkDataObject::GetData(request);
  Attempt([&] {
    const Communicator ranks = GetLoop()->GetRanks();
    ranks.RunCollectively([&] {
      GetLoop()->CheckInput();
      if (Refusal)
        std::rethrow_exception(Refusal);
    });
    if (const Index way = ByTiles + OnDemand;
        !ranks.Agree(ranks.Least(static_cast<double>(way)) == static_cast<double>(way)))
      throw BudgetError("The ranks have budgets so different that they would work in different "
                        "ways. Set the reader's MemoryBudget.");
    const Index step = AskedStep(request, Steps);
    if (ByTiles) {
      ActivityLog clock(Activity::Compute);
      Report report;
      DeferredFailure failure;
      failure.Guard([&] {
        GetLoop()->WithTiles(ranks, report, [&] {
          PutOutTiles(ranks, step, request, vtkDataSet::SafeDownCast(output));
        });
      });
      Publish(report, clock, &ranks);
      failure.Rethrow();
    } else {
      RunThroughTime(ranks, step, request, output);
    }
    output->GetInformation()->Set(vtkDataObject::DATA_TIME_STEP(), Steps.Times.at(step));
  });
  return 1;
}
