#include "Filters/vtkSluiceOverview.h"

#include "Bridge/OnDemand.h"
#include "Bridge/Pieces.h"
#include "Core/Base/Error.h"
#include "Executive/Declarations.h"
#include "Executive/vtkSluiceCompartmentPipeline.h"

#include <vtkDataSet.h>
#include <vtkInformation.h>
#include <vtkInformationVector.h>
#include <vtkObjectFactory.h>

using namespace sluice;

vtkStandardNewMacro(vtkSluiceOverview);

vtkSluiceOverview::vtkSluiceOverview() : vtkSluiceAlgorithm("vtkDataSet") {
  vtkNew<vtkSluiceCompartmentPipeline> loop;
  loop->Describe = [own = loop.Get()](bool withOrigins) {
    Provenance provenance = own->GetProvenance(withOrigins);
    provenance.Direct = false;
    return provenance;
  };
  vtkSluiceOverview::SetExecutive(loop);
}

int vtkSluiceOverview::FillInputPortInformation(int /*port*/, vtkInformation* information) {
  DeclareBlockInput(information);
  return 1;
}

int vtkSluiceOverview::RequestDataObject(vtkInformation*, vtkInformationVector**,
                                         vtkInformationVector*) {
  Thinned.reset();
  Refusal = nullptr;
  try {
    const auto grid = RequireGridBefore(this, " For other data, use Extract Subset.");
    Thinned.emplace(grid->Data().Grid, MaximumPoints);
  } catch (const Error&) {
    Refusal = std::current_exception();
  }
  SetOutputType(Thinned ? DataTypeOf(Thinned->Mesh.Kind) : VTK_POLY_DATA);
  return 1;
}

int vtkSluiceOverview::RequestInformation(vtkInformation*, vtkInformationVector**,
                                          vtkInformationVector* outputs) {
  DescribeMesh(outputs->GetInformationObject(0), Thinned ? &Thinned->Mesh : nullptr);
  return 1;
}

int vtkSluiceOverview::RequestData(vtkInformation*, vtkInformationVector**,
                                   vtkInformationVector* outputs) {
  vtkInformation* request = outputs->GetInformationObject(0);
  vtkSluiceCompartmentPipeline& loop = *vtkSluiceCompartmentPipeline::SafeDownCast(GetExecutive());
  const Communicator ranks = loop.GetRanks();
  ActivityLog clock(Activity::Compute);
  Report report;
  Attempt([&] {
    ranks.RunCollectively([&] {
      loop.CheckInput();
      if (Refusal)
        std::rethrow_exception(Refusal);
    });
    loop.WithTiles(ranks, report, [&] {
      const std::shared_ptr<GridSource> grid = GridBefore(this);
      const Index step = AskedStep(request, grid->Steps);
      if (!ranks.Agree(Kept && step == KeptStep && loop.IsResultCurrent())) {
        Kept.reset();
        Kept = OverviewOf(ranks, *grid, step, *Thinned,
                          ComputeRanges ? TrueRanges::AsFieldData : TrueRanges::None,
                          [this](double share) { ShowProgress(share); });
        KeptStep = step;
        loop.NoteResult();
      }
      vtkDataSet* output = vtkDataSet::GetData(request);
      SetPiece(Kept->Crop(AskedBox(request, Kept->Extent)), output);
      if (!grid->Steps.Times.empty())
        output->GetInformation()->Set(vtkDataObject::DATA_TIME_STEP(), grid->Steps.Times[step]);
    });
  });
  Publish(report, clock, &ranks);
  return 1;
}
