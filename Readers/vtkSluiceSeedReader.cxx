#include "vtkSluiceSeedReader.h"

#include "Bridge/Pieces.h"
#include "Core/Jobs/SeedFile.h"

#include <vtkInformation.h>
#include <vtkInformationVector.h>
#include <vtkObjectFactory.h>
#include <vtkPolyData.h>
#include <vtkStreamingDemandDrivenPipeline.h>

using namespace sluice;

vtkStandardNewMacro(vtkSluiceSeedReader);

vtkSluiceSeedReader::vtkSluiceSeedReader() : vtkSluiceAlgorithm("vtkPolyData") {
  SetNumberOfInputPorts(0);
}

int vtkSluiceSeedReader::RequestInformation(vtkInformation*, vtkInformationVector**,
                                            vtkInformationVector* outputs) {
  outputs->GetInformationObject(0)->Set(CAN_HANDLE_PIECE_REQUEST(), 1);
  return 1;
}

int vtkSluiceSeedReader::RequestData(vtkInformation*, vtkInformationVector**,
                                     vtkInformationVector* outputs) {
  vtkInformation* request = outputs->GetInformationObject(0);
  if (request->Get(vtkStreamingDemandDrivenPipeline::UPDATE_PIECE_NUMBER()) == 0)
    Attempt([&] { SetPiece(ReadSeeds(FileName).ToPiece(), vtkPolyData::GetData(request)); });
  return 1;
}
