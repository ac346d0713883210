#include "Filters/vtkSluiceCoastlines.h"

#include "Bridge/OnDemand.h"
#include "Bridge/Pieces.h"
#include "Executive/Declarations.h"
#include "Executive/vtkSluiceCompartmentPipeline.h"

#include <vtkInformation.h>
#include <vtkInformationVector.h>
#include <vtkObjectFactory.h>
#include <vtkPolyData.h>

using namespace sluice;

vtkStandardNewMacro(vtkSluiceCoastlines);

vtkSluiceCoastlines::vtkSluiceCoastlines() : vtkSluiceAlgorithm("vtkPolyData") {
  vtkNew<vtkSluiceCompartmentPipeline> loop;
  loop->Describe = [ofInput = loop->Describe](bool withOrigins) {
    Provenance lines;
    lines.Source = ofInput(withOrigins).Source;
    return lines;
  };
  vtkSluiceCoastlines::SetExecutive(loop);
}

int vtkSluiceCoastlines::FillInputPortInformation(int /*port*/, vtkInformation* information) {
  DeclareBlockInput(information);
  return 1;
}

int vtkSluiceCoastlines::RequestInformation(vtkInformation*, vtkInformationVector**,
                                            vtkInformationVector* outputs) {
  DescribeMesh(outputs->GetInformationObject(0), nullptr);
  DescribeTimes(outputs->GetInformationObject(0), {});
  return 1;
}

int vtkSluiceCoastlines::RequestData(vtkInformation*, vtkInformationVector**,
                                     vtkInformationVector* outputs) {
  vtkInformation* request = outputs->GetInformationObject(0);
  vtkSluiceCompartmentPipeline& loop = *vtkSluiceCompartmentPipeline::SafeDownCast(GetExecutive());
  const Communicator ranks = loop.GetRanks();
  ActivityLog clock(Activity::Compute);
  Report report;
  Attempt([&] {
    ranks.RunCollectively([&] {
      loop.CheckInput();
      RequireGridBefore(this);
    });
    loop.WithTiles(ranks, report, [&] {
      if (request->Get(vtkStreamingDemandDrivenPipeline::UPDATE_PIECE_NUMBER()) == 0)
        SetPiece(CoastlinesOf(*GridBefore(this), Settings), vtkPolyData::GetData(request));
    });
  });
  Publish(report, clock, &ranks);
  return 1;
}
