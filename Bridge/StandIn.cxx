#include "Bridge/StandIn.h"

#include "Bridge/CallByName.h"
#include "Bridge/Consumers.h"
#include "Bridge/OnDemand.h"
#include "Bridge/Pieces.h"
#include "Core/Base/Buffer.h"

#include <vtkAlgorithm.h>
#include <vtkDataSet.h>
#include <vtkInformation.h>
#include <vtkInformationDoubleVectorKey.h>
#include <vtkPointData.h>
#include <vtkStreamingDemandDrivenPipeline.h>

namespace sluice {
namespace {

void AddVisibilities(vtkAlgorithm* producer, std::vector<bool>& visibilities) {
  for (vtkAlgorithm* consumer : ConsumersOf(producer))
    if (consumer->IsA("vtkPVPostFilter")) {
      AddVisibilities(consumer, visibilities);
    } else if (bool visible = true; consumer->IsA("vtkPVDataRepresentation")) {
      if (const vtkClientServerStream* result = CallByName(consumer, "GetVisibility"))
        result->GetArgument(0, 0, &visible);
      visibilities.push_back(visible);
    }
}

/// One that is in no view yet is not: ParaView runs a source before it shows it.
bool IsHidden(vtkAlgorithm* producer) {
  std::vector<bool> visibilities;
  AddVisibilities(producer, visibilities);
  return !visibilities.empty() && !IsIn(true, visibilities);
}

} // namespace

int StandIn::Choose(const GridSource& source, bool overview) {
  WithRanges = overview;
  Thinned.reset();
  // Not by the budget, which may differ between the ranks.
  if (overview && !source.Data().Grid.Mesh)
    Thinned.emplace(
        source.Data().Grid,
        std::clamp<Index>(Index{256 * MiB} / std::max<Index>(1, source.PointBytes(true)), 1000,
                          2'000'000));
  return Thinned ? DataTypeOf(Thinned->Mesh.Kind) : VTK_POLY_DATA;
}

void StandIn::Describe(vtkInformation* output) const {
  DescribeMesh(output, Thinned ? &Thinned->Mesh : nullptr);
}

void StandIn::Fill(const std::shared_ptr<GridSource>& source, Index step, bool inLoop,
                   const std::function<Communicator()>& meet, const ProgressHook& progress) {
  const bool isKept = KeptSource.lock() == source;
  const bool hidden = WithRanges && IsHidden(Producer);
  const bool reads = WithRanges && !inLoop && !hidden;
  WasHidden = inLoop ? WasHidden : hidden && !(Thinned && isKept && step == KeptStep);
  if (!Thinned)
    return FillOutline(*source, step,
                       reads ? RangesOf(meet(), *source, step, progress)
                             : std::vector<DataArray>());
  if (reads || !isKept)
    if (const Communicator ranks = meet(); !ranks.Agree(isKept && step == KeptStep)) {
      KeptSource.reset();
      Kept = {};
      Kept = OverviewOf(ranks, *source, step, *Thinned, TrueRanges::InValues, progress);
      KeptSource = source;
      KeptStep = step;
      source->Cache->GetReport().Add("overviews");
    }
  vtkInformation* request = Producer->GetOutputInformation(0);
  Piece piece = Kept.Crop(AskedBox(request, Kept.Extent));
  if (step != KeptStep) {
    for (const DataArray& array : piece.Arrays)
      for (int c = 0; c < array.Components && !array.OnCells; ++c)
        Invalidate(array.Component(c));
    piece.FieldData.clear();
    AddFieldData(*source, step, piece);
  }
  piece.AddTexts(StandInMark, {"on demand"});
  SetPiece(piece, vtkDataSet::GetData(request));
}

void StandIn::FillOutline(GridSource& source, Index step,
                          const std::vector<DataArray>& ranges) const {
  vtkInformation* request = Producer->GetOutputInformation(0);
  vtkDataSet* output = vtkDataSet::GetData(request);
  Piece outline =
      OutlineOf(source, step,
                request->Get(vtkStreamingDemandDrivenPipeline::UPDATE_PIECE_NUMBER()) == 0, ranges);
  outline.AddTexts(StandInMark, {"on demand"});
  SetPiece(outline, output);
  // VTK would find the range of lengths from the two points; or make it NaN, and then warn as it
  // sends the array to the client.
  for (int i = 0; i < output->GetPointData()->GetNumberOfArrays(); ++i) {
    const Range lengths =
        ranges.empty() ? Range{NAN, NAN} : ranges[i].Data<Range>()[ranges[i].Tuples - 1];
    for (auto* key : {vtkDataArray::L2_NORM_RANGE(), vtkDataArray::L2_NORM_FINITE_RANGE()})
      output->GetPointData()->GetArray(i)->GetInformation()->Set(
          key, (std::isnan(lengths[0]) ? Range{VTK_DOUBLE_MAX, VTK_DOUBLE_MIN} : lengths).data(),
          2);
  }
}

void StandIn::Renew() {
  if (WasHidden && !IsHidden(Producer)) {
    WasHidden = false;
    Producer->Modified();
  }
}

} // namespace sluice
