#include "vtkSluiceTemporalStatistics.h"

#include "Bridge/Arrays.h"
#include "Bridge/Boundary.h"
#include "Bridge/Repartition.h"
#include "Core/Base/Bytes.h"
#include "Core/Base/EventLog.h"
#include "Core/Jobs/FileAccumulator.h"
#include "Core/Jobs/MeanHeights.h"
#include "Core/Jobs/Statistics.h"
#include "Core/Parallel/DeferredFailure.h"
#include "Core/Parallel/Values.h"
#include "Executive/Borrowing.h"
#include "Executive/vtkSluiceCompartmentPipeline.h"
#include "Filters/TemporalAccumulator.h"
#include "Readers/vtkSluiceReader.h"

#include <vtkCompositeDataSet.h>
#include <vtkDataSet.h>
#include <vtkFieldData.h>
#include <vtkInformation.h>
#include <vtkInformationVector.h>
#include <vtkMultiProcessController.h>
#include <vtkObjectFactory.h>
#include <vtkStringArray.h>

using namespace sluice;

namespace {

std::vector<std::string> TextsOf(const char* name, vtkFieldData* arrays) {
  std::vector<std::string> texts;
  auto* array = vtkStringArray::SafeDownCast(arrays->GetAbstractArray(name));
  for (vtkIdType i = 0; array && i < array->GetNumberOfValues(); ++i)
    texts.push_back(array->GetValue(i));
  return texts;
}

/// Lets `change` replace the points of a point set, and add or remove its arrays.
void ChangePoints(vtkDataObject* data, const std::function<void(Piece&)>& change) {
  for (vtkDataSet* leaf : vtkCompositeDataSet::GetDataSets(data)) {
    const Piece before = PieceOf(leaf);
    Piece after = before;
    change(after);
    for (const DataArray& array : before.Arrays)
      if (!after.Find(array.Name, array.OnCells))
        leaf->GetAttributes(array.OnCells ? vtkDataObject::CELL : vtkDataObject::POINT)
            ->RemoveArray(array.Name.c_str());
    Piece changes{after, {}, after.Points};
    if (const DataArray* heights = after.Find(HeightName))
      changes.Arrays = {*heights};
    if (changes.Points)
      SetPiece(changes, leaf);
  }
}

} // namespace

class vtkSluiceTemporalStatistics::State {
public:
  using Pipeline = vtkStreamingDemandDrivenPipeline;

  explicit State(vtkSluiceTemporalStatistics& filter)
      : Filter(filter), Executive(filter.GetLoop()) {}

  /// Collective.
  void Execute(const Communicator& ranks, Index number, vtkInformation* request,
               vtkDataObject* output) {
    if (const vtkMTimeType changed = Executive->GetPipelineMTime();
        std::exchange(FoundAt, changed) != changed ||
        number >= static_cast<Index>(Periods.size())) {
      Input = Executive->GetProvenance(false);
      Periods = FindPeriods(Input, Filter.Settings.Periods);
      Output = ProvenanceOfPeriods(Input, Periods, false);
      Warned = false;
    }
    // A grid's ghosts can be made from the result, which is much cheaper than another pass.
    const int ghosts = request->Get(Pipeline::UPDATE_NUMBER_OF_GHOST_LEVELS());
    const bool addsGhosts = ranks.Size() > 1 && AsGrid(output);
    const std::string key =
        ToBytes(number, request->Get(Pipeline::UPDATE_PIECE_NUMBER()),
                request->Get(Pipeline::UPDATE_NUMBER_OF_PIECES()), ranks.Size());
    const int needed =
        addsGhosts || request->Get(Pipeline::UPDATE_NUMBER_OF_PIECES()) < 2 ? 0 : ghosts;
    if (!ranks.Agree(key == KeptFor && needed <= KeptGhosts && Executive->IsResultCurrent())) {
      KeptFor.clear();
      Kept = nullptr;
      Compute(ranks, Periods[number], needed);
      KeptFor = key;
      KeptGhosts = needed;
      Executive->NoteResult();
    }
    // Ghosts that a filter upstream needed may have wrong values.
    if (addsGhosts && (ghosts > 0 || Upstream(Filter.GetInputAlgorithm(0, 0)).GhostLevels() > 0))
      output->ShallowCopy(WithGhosts(ranks, AsGrid(Kept), ghosts));
    else if (Kept)
      output->ShallowCopy(Kept);
    output->GetFieldData()->Initialize();
    if (!Periods[number].Date.empty())
      AddTexts("Date", {Periods[number].Date}, output->GetFieldData());
    if (!Indices.empty())
      AddTexts("Indices", Indices, output->GetFieldData());
  }

private:
  /// The cache of the reader right upstream, if the period is better read from there. Collective.
  std::shared_ptr<BlockCache> CacheToSweep(const Communicator& ranks,
                                           const sluice::Period& period) {
    const vtkSluiceReader* reader = vtkSluiceReader::Feeding(&Filter);
    const std::shared_ptr<BlockCache> cache = reader ? reader->GetCache() : nullptr;
    const bool suits =
        cache && Filter.Settings.RuleFor(period, true).HasOnlyMoments() &&
        period.Steps.size() > 2 && !cache->KeepsSteps() && Sweep::Suits(cache->Data()) &&
        cache->Data().Times == Input.Times &&
        Filter.GetOutputInformation(0)->Get(Pipeline::UPDATE_NUMBER_OF_PIECES()) <= ranks.Size();
    return ranks.Agree(suits) ? cache : nullptr;
  }

  void AccumulateSteps(const Communicator& ranks, const sluice::Period& period, int ghosts,
                       Report& report) {
    AccumulationRule asked;
    ranks.RunCollectively([&] { asked = Filter.Settings.RuleFor(period, Input.Direct); });
    const bool moves = HasMovingHeights(Input.Source.get());
    const AccumulationRule rule = moves ? WithAverage(asked) : asked;
    TemporalAccumulator accumulator;
    const Recycling recycling;
    LoopJob job{{}, {}, Filter.CompartmentSize, Leftover::Rest, ghosts, StatisticsWorkload};
    for (const Index step : period.Steps)
      job.Times.push_back(Input.Times[step]);
    const HeldFiles files(Upstream(Filter.GetInputAlgorithm(0, 0)), ranks, job.Times);
    job.Step = [&](const Compartments&, std::size_t i, vtkDataObject* data) {
      Indices = TextsOf("Indices", data->GetFieldData());
      vtkSmartPointer<vtkDataObject> step = data;
      if (moves) {
        step.TakeReference(data->NewInstance());
        if (vtkCompositeDataSet::SafeDownCast(data))
          step->DeepCopy(data);
        else
          step->ShallowCopy(data);
        ChangePoints(step, [&](Piece& piece) { TakeHeights(Input.Source->Grid, piece); });
      }
      accumulator.Add(step, Input.Times[period.Steps[i]],
                      {nullptr, period.Weights[i], static_cast<Index>(i), period.Elapsed[i]}, rule);
    };
    if (const std::shared_ptr<BlockCache> cache = CacheToSweep(ranks, period)) {
      // The first step comes through the pipeline, which gives the mesh and its pieces.
      LoopJob first = job;
      first.Times.resize(1);
      first.Size = ranks.Size();
      job.DoneBefore = first.DoneAfter = 1 / static_cast<double>(job.Times.size());
      Executive->Loop(ranks, first, report);
      FileAccumulator rest(*cache, period.Steps[0], rule, accumulator.Leaves.at(0).Arrays,
                           HeldExtent(AsGrid(accumulator.Mesh)));
      job.Times.erase(job.Times.begin());
      job.Spare = Leftover::Join;
      job.Work = SweepWorkload;
      job.Lot = [&](const Compartments& teams, Index begin, Index end) {
        rest.Add(teams, {&period.Steps[begin] + 1, &period.Steps[end] + 1},
                 {&period.Weights[begin] + 1, &period.Weights[end] + 1});
      };
      job.End = [&](const Compartments& teams) { rest.Merge(teams); };
      Executive->Loop(ranks, job, report);
      accumulator.Moved = rest.Moved;
    } else {
      if (Executive->NextTime)
        job.Afterwards = Input.Times[Periods[Output.StepAt(*Executive->NextTime)].Steps[0]];
      job.End = [&](const Compartments& teams) { MergeAccumulators(teams, rule, accumulator); };
      Executive->Loop(ranks, job, report);
    }
    if (accumulator.Moved)
      WarnOfMovingGrid(*Input.Source, report);
    const Span span("finish statistics");
    ranks.RunCollectively([&] {
      Kept = accumulator.Finish();
      if (moves)
        ChangePoints(Kept, [&](Piece& piece) { PutMeanHeights(asked, piece); });
    });
  }

  void Compute(const Communicator& ranks, const sluice::Period& period, int ghosts) {
    ActivityLog clock(Activity::Compute);
    Report report;
    if (!std::exchange(Warned, true))
      WarnOfIncomplete(Periods, report);
    DeferredFailure failure;
    failure.Guard([&] { AccumulateSteps(ranks, period, ghosts, report); });
    Filter.Publish(report, clock, &ranks);
    failure.Rethrow();
    BroadcastValues(ranks, Indices);
    ShareBlocks(ranks);
  }

  /// Ranks with no part in the result must still have the same tree of blocks.
  void ShareBlocks(const Communicator& ranks) {
    auto* blocks = vtkCompositeDataSet::SafeDownCast(Kept);
    if (ranks.Size() == 1 || ranks.Agree(Kept != nullptr) || ranks.Agree(!blocks))
      return;
    vtkSmartPointer<vtkDataObject> tree;
    if (ranks.Rank() == 0) {
      tree.TakeReference(Kept->NewInstance());
      vtkCompositeDataSet::SafeDownCast(tree)->CopyStructure(blocks);
    } else {
      tree.TakeReference(Filter.GetOutputDataObject(0)->NewInstance());
    }
    vtkMultiProcessController::GetGlobalController()->Broadcast(tree, 0);
    Kept = Kept ? Kept : tree;
  }

  vtkSluiceTemporalStatistics& Filter;
  vtkSluiceCompartmentPipeline* Executive;
  /// When the next three were found.
  vtkMTimeType FoundAt = 0;
  Provenance Input;
  std::vector<sluice::Period> Periods;
  TimeAxis Output;
  bool Warned = false;
  /// The last result, and what it answers. An animation asks for many times within one period.
  vtkSmartPointer<vtkDataObject> Kept;
  /// Where the reader cut the input's extra dimensions.
  std::vector<std::string> Indices;
  std::string KeptFor;
  int KeptGhosts = 0;
};

vtkStandardNewMacro(vtkSluiceTemporalStatistics);

vtkSluiceTemporalStatistics::vtkSluiceTemporalStatistics() : Self(std::make_unique<State>(*this)) {}

vtkSluiceTemporalStatistics::~vtkSluiceTemporalStatistics() = default;

Provenance vtkSluiceTemporalStatistics::Describe(const Provenance& input) const {
  return ProvenanceOfPeriods(input, FindPeriods(input, Settings.Periods),
                             Settings.Periods.Climatology);
}

std::shared_ptr<GridSource>
vtkSluiceTemporalStatistics::MakeGrid(std::shared_ptr<GridSource> input) const {
  std::vector<sluice::Period> periods = FindPeriods(input->Steps, Settings.Periods);
  return MakeStatistics(std::move(input), std::move(periods), Settings);
}

bool vtkSluiceTemporalStatistics::PrefersTiles(const GridSource& input) const {
  auto* controller = vtkMultiProcessController::GetGlobalController();
  return NeedsTiles(input, Settings, controller ? controller->GetNumberOfProcesses() : 1);
}

void vtkSluiceTemporalStatistics::RunThroughTime(const Communicator& ranks, Index step,
                                                 vtkInformation* request, vtkDataObject* output) {
  Self->Execute(ranks, step, request, output);
}
