#include "Filters/vtkSluiceAnomaly.h"

#include "Bridge/Pieces.h"
#include "Core/Base/Bytes.h"
#include "Core/Base/Strings.h"
#include "Core/Jobs/MeanHeights.h"
#include "Core/Jobs/Statistics.h"
#include "Core/Parallel/DeferredFailure.h"
#include "Core/Parallel/Resources.h"
#include "Executive/Borrowing.h"
#include "Executive/vtkSluiceCompartmentPipeline.h"
#include "Filters/TemporalAccumulator.h"

#include <vtkCompositeDataSet.h>
#include <vtkFieldData.h>
#include <vtkInformation.h>
#include <vtkObjectFactory.h>

using namespace sluice;

struct vtkSluiceAnomaly::Means {
  /// The request that they answer.
  std::string Key;
  std::map<Index, TemporalAccumulator> ByPeriod;
};

namespace {

/// Both have an array X_average for each of the input's, and `step` then has X_anomaly instead.
void SubtractMeans(vtkDataObject* means, vtkDataObject* step) {
  const std::string average = SuffixOf(Statistic::Average);
  const auto theirs = vtkCompositeDataSet::GetDataSets<vtkDataObject>(means);
  const auto own = vtkCompositeDataSet::GetDataSets<vtkDataObject>(step);
  for (std::size_t leaf = 0; leaf < own.size(); ++leaf) {
    const Piece mean = PieceOf(theirs.at(leaf));
    for (const DataArray& array : PieceOf(own[leaf]).Arrays)
      if (EndsWith(array.Name, average) && !IsInteger(array.Type) && array.Type != NumberType::Text)
        SubtractMean(*mean.Find(array.Name, array.OnCells), array);
    for (const int place : {vtkDataObject::POINT, vtkDataObject::CELL, vtkDataObject::ROW})
      for (int i = 0; own[leaf]->GetAttributesAsFieldData(place) &&
                      i < own[leaf]->GetAttributesAsFieldData(place)->GetNumberOfArrays();
           ++i)
        if (vtkDataArray* array = own[leaf]->GetAttributesAsFieldData(place)->GetArray(i);
            array && array->GetName() && EndsWith(array->GetName(), average))
          array->SetName(
              (std::string(array->GetName(), std::strlen(array->GetName()) - average.size()) +
               AnomalySuffix)
                  .c_str());
  }
}

} // namespace

vtkStandardNewMacro(vtkSluiceAnomaly);

vtkSluiceAnomaly::vtkSluiceAnomaly() : Known(std::make_unique<Means>()) {}

vtkSluiceAnomaly::~vtkSluiceAnomaly() = default;

void vtkSluiceAnomaly::RunThroughTime(const Communicator& ranks, Index step,
                                      vtkInformation* request, vtkDataObject* output) {
  using Pipeline = vtkStreamingDemandDrivenPipeline;
  vtkSluiceCompartmentPipeline& loop = *GetLoop();
  const Provenance input = loop.GetProvenance(false);
  const Baseline base(input, Settings);
  const int ghosts = request->Get(Pipeline::UPDATE_NUMBER_OF_GHOST_LEVELS());
  const std::string key =
      ToBytes(request->Get(Pipeline::UPDATE_PIECE_NUMBER()),
              request->Get(Pipeline::UPDATE_NUMBER_OF_PIECES()), ghosts, ranks.Size());
  const auto held =
      static_cast<std::size_t>(Known->ByPeriod.empty()
                                   ? 0
                                   : Known->ByPeriod.begin()->second.Mesh->GetActualMemorySize()) *
      KiB * Known->ByPeriod.size();
  if (!ranks.Agree(key == Known->Key && loop.IsResultCurrent() && held < DefaultMemoryBudget()))
    *Known = {key, {}};

  ActivityLog clock(Activity::Compute);
  Report report;
  StatisticsSettings averages;
  averages.Computed = {true};
  const bool mayMove = input.Direct || HasMovingHeights(input.Source.get());
  // All ranks are one compartment, so that each has the same piece of the mean and of the step.
  const auto meanOf = [&](const sluice::Period& period) {
    TemporalAccumulator sums;
    const AccumulationRule rule = averages.RuleFor(period, mayMove);
    LoopJob job{{}, {}, ranks.Size(), Leftover::Join, ghosts, StatisticsWorkload};
    for (const Index each : period.Steps)
      job.Times.push_back(input.Times[each]);
    job.Step = [&](const Compartments& teams, std::size_t i, vtkDataObject* data) {
      teams.Mine.RunCollectively([&] {
        sums.Add(data, job.Times[i], {nullptr, period.Weights[i]}, rule);
      });
      output->GetFieldData()->ShallowCopy(data->GetFieldData());
    };
    loop.Loop(ranks, job, report);
    ranks.RunCollectively([&] { sums.Finish(); });
    return sums;
  };
  DeferredFailure failure;
  failure.Guard([&] {
    const HeldFiles files(Upstream(GetInputAlgorithm(0, 0)), ranks, {});
    const Index period = base.MeanOf.at(step);
    if (Known->ByPeriod.count(period) == 0)
      Known->ByPeriod.emplace(period, meanOf(base.Means[period]));
    loop.NoteResult();
    const TemporalAccumulator& mean = Known->ByPeriod.at(period);
    const TemporalAccumulator own = meanOf({{step}, {1}});
    ranks.RunCollectively([&] {
      CompareSteps(mean.Prints, mean.Time, own.Prints, own.Time, {{}, false, 1, mayMove});
      SubtractMeans(mean.Mesh, own.Mesh);
      own.Mesh->GetFieldData()->ShallowCopy(output->GetFieldData());
      output->ShallowCopy(own.Mesh);
    });
  });
  Publish(report, clock, &ranks);
  failure.Rethrow();
}
