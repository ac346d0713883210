#include "Core/Jobs/FileJob.h"

#include "Core/Base/ArrayMemory.h"
#include "Core/Base/Error.h"
#include "Core/Jobs/ReadPiece.h"
#include "Core/Model/Hierarchy.h"
#include "Core/Parallel/Values.h"

namespace sluice {

std::vector<Index> LotsOfSteps(const DataSet& data, const std::vector<Index>& steps,
                               int compartments) {
  const std::vector<const Field*> fields = data.FieldsOf(data.Selected);
  return CutLots(static_cast<Index>(steps.size()), compartments,
                 [&](Index i) { return !data.ShareChunks(fields, steps[i - 1], steps[i]); });
}

Compartments FileJob::Split(const std::vector<Index>& steps, Workload work) const {
  const std::vector<int> nodes = NodesOf(Ranks);
  int size = std::min(CompartmentSize, Ranks.Size());
  Ranks.RunOnFirstRank([&] {
    Machine machine = MachineOf(nodes);
    machine.Budget = Cache().Budget();
    work.Data = &Data();
    work.Sample = steps[0];
    work.StepBytes = StepBytesOf(Data());
    work.Steps = static_cast<Index>(steps.size());
    work.Lots = static_cast<Index>(LotsOfSteps(Data(), steps, Ranks.Size()).size()) - 1;
    if (size == 0)
      size = Best(PredictSizes(work, machine, Profile::Find(Files.Paths()[0]).value_or(Profile())))
                 .Size;
    if (!work.Streams && work.StepBytes > static_cast<double>(machine.Budget) * size)
      throw BudgetError(
          Data().Name, ": one step of the selected arrays has ",
          CeilMiB(static_cast<std::size_t>(work.StepBytes)), " MiB, too much for ", size,
          " ranks with a MemoryBudget of ", machine.Budget / MiB,
          " MiB each. Select fewer arrays, set Bounds, raise MemoryBudget or use more ranks.");
  });
  BroadcastValues(Ranks, size);
  return {Ranks, nodes, size, Leftover::Join};
}

void FileJob::Save(Provenance steps, const StepProducer& produce) const {
  const Recycling recycling;
  SaveSettings settings = Output;
  settings.Steps = std::move(steps);
  settings.Inputs = Files.Paths();
  SaveSeries(Ranks, settings, produce, Cache().GetReport());
}

void FileJob::SaveEachStep(
    Provenance steps, const Workload& work,
    const std::function<StepData(const Communicator&, Index)>& compute) const {
  Save(std::move(steps), [&](Sink& sink, const std::vector<std::size_t>& missing) {
    const std::vector<Index> numbers(missing.begin(), missing.end());
    const Compartments teams = Split(numbers, work);
    const auto make = [&](const StepScheduler::Assignment& assignment) {
      Cache().Expect(assignment.Next ? std::optional(numbers[*assignment.Next]) : std::nullopt);
      StepData data;
      teams.Mine.RunCollectively([&] { data = compute(teams.Mine, numbers[assignment.Step]); });
      data.Step = missing[assignment.Step];
      return data;
    };
    StepScheduler scheduler(teams, LotsOfSteps(Data(), numbers, teams.Count()));
    std::optional<StepData> first;
    scheduler.Run(
        [&](const std::optional<StepScheduler::Assignment>& assignment) {
          Ranks.RunCollectively([&] { first = assignment ? make(*assignment) : StepData(); });
          sink.Begin(teams, *first);
        },
        [&](const StepScheduler::Assignment& assignment) {
          sink.Write(teams, missing[assignment.Step],
                     first ? *std::exchange(first, std::nullopt) : make(assignment));
          if (Ranks.Rank() == 0)
            Progress(scheduler.Progress(1));
        },
        Cache().GetReport());
  });
}

void FileJob::SaveResults(Provenance results,
                          const std::function<Piece(Index, const std::function<void(double)>&,
                                                    const LineOutlet&)>& compute) const {
  Save(std::move(results), [&](Sink& sink, const std::vector<std::size_t>& missing) {
    const Compartments all(Ranks, NodesOf(Ranks), Ranks.Size(), Leftover::Join);
    for (std::size_t i = 0; i < missing.size(); ++i) {
      StepData data{compute(
          static_cast<Index>(missing[i]),
          [&](double share) {
            Progress((static_cast<double>(i) + share) / static_cast<double>(missing.size()));
          },
          sink.Outlet())};
      data.Step = missing[i];
      if (i == 0)
        sink.Begin(all, data);
      Ranks.RunCollectively([&] { sink.Write(all, missing[i], data); });
    }
  });
}

void FileJob::SaveTiles(GridSource& source) const {
  Save(Ranks.Rank() == 0 ? source.StepsWithOrigins() : source.Steps,
       [&](Sink& sink, const std::vector<std::size_t>& missing) {
         WriteInTiles(Ranks, source, sink, missing, Progress);
       });
}

Provenance FileJob::TimelessResult() const {
  Provenance result;
  result.Source = Cache().SharedData();
  result.InSourceSpace = true;
  result.Origins = {Ranks.Rank() == 0 ? OriginOf(Files.Paths()) : 0};
  return result;
}

void SaveCopy(const FileJob& job) {
  if (job.Data().Grid.Mesh ||
      !job.Ranks.Agree(job.Data().FitsIn(job.Cache().Budget() * job.Ranks.Size() / 2)))
    return job.SaveTiles(*MakeFileGrid(job.Files.Cache()));
  Workload work;
  work.Work = GridWritingWorkload;
  ColumnPlaces columns;
  job.SaveEachStep(job.InputSteps(), work, [&](const Communicator& ranks, Index step) {
    const Box box = SlabsOf(job.Data().Grid.Extent(), ranks.Size())[ranks.Rank()];
    return StepData{ReadPiece(job.Cache(), step, box, ranks, columns)};
  });
}

} // namespace sluice
