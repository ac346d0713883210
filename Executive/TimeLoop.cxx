#include "Executive/TimeLoop.h"

#include "Bridge/Arrays.h"
#include "Core/Base/Error.h"
#include "Core/Base/ProgressBar.h"
#include "Core/Cache/Sweep.h"
#include "Core/Parallel/DeferredFailure.h"
#include "Core/Parallel/Values.h"
#include "Executive/Declarations.h"
#include "Executive/KnownAlgorithms.h"
#include "Readers/vtkSluiceReader.h"

#include <vtkDummyController.h>
#include <vtkStreamingDemandDrivenPipeline.h>

#include <cmath>

namespace sluice {
namespace {

using Streaming = vtkStreamingDemandDrivenPipeline;

TimeLoop* InnermostLoop = nullptr;

/// For another reader than ours: by its grid, or else by its files.
double GuessStepBytes(const Upstream& upstream, vtkInformation* input) {
  const int* extent = input->Get(Streaming::WHOLE_EXTENT());
  double bytes = 0;
  for (const std::string& path : upstream.Files())
    bytes += static_cast<double>(std::max<Index>(0, Identify(path).Size));
  return std::max(bytes / std::max(1, input->Length(Streaming::TIME_STEPS())),
                  extent ? 4.0 * static_cast<double>(BoxOf(extent).Count()) : 0);
}

StepWorkload WorkloadOf(const Upstream& upstream) {
  StepWorkload work;
  for (const auto& [algorithm, nested] : upstream.Stages())
    if (const std::optional<StepWorkload> declared = DeclaredWorkload(algorithm);
        declared && !nested)
      work = work + *declared;
    else if (!nested && !algorithm->IsA("vtkPVPostFilter") &&
             !StartsWith(algorithm->GetClassName(), "vtkSluice"))
      work = work + FilterWorkload;
  return work;
}

} // namespace

TimeLoop::TimeLoop(vtkAlgorithm* owner, Communicator ranks, Share share, const LoopJob& job,
                   Report& report)
    : Owner(owner), Ranks(std::move(ranks)), Asked(share), Job(job), Counts(report),
      Pipeline(owner->GetInputAlgorithm(0, 0)), Outer(std::exchange(InnermostLoop, this)) {}

TimeLoop::~TimeLoop() {
  InnermostLoop = Outer;
}

Forecast TimeLoop::Plan(const std::vector<int>& nodes) const {
  if (Job.Size < 0)
    throw InputError("The compartment size is ", Job.Size,
                     ". Make it positive, or 0 for automatic.");
  const std::vector<vtkSluiceReader*> readers = Pipeline.Readers(true);
  Machine machine = MachineOf(nodes);
  Workload work;
  work.Steps = static_cast<Index>(Job.Times.size());
  work.Lots = static_cast<Index>(Pipeline.LotsOf(Job.Times, Ranks.Size()).size()) - 1;
  work.Work = Job.Work + WorkloadOf(Pipeline);
  int least = 1;
  if (readers.empty()) {
    work.StepBytes = GuessStepBytes(Pipeline, Owner->GetInputInformation(0, 0));
  } else {
    const BlockCache& cache = *readers[0]->GetCache();
    work.Data = &cache.Data();
    work.Sample = work.Data->StepAt(Job.Times[0]);
    work.StepBytes = StepBytesOf(*work.Data);
    work.Streams = readers[0]->IsOnDemand();
    machine.Budget = cache.Budget();
    least = work.Streams ? 1
                         : static_cast<int>(std::min<double>(
                               Ranks.Size(), std::ceil(work.StepBytes / cache.Budget())));
  }
  work.Reads = !Pipeline.HasLoop();
  work.Sweeps = Job.Lot != nullptr;
  work.Rests = Job.Spare == Leftover::Rest;
  if (Job.Size > 0 && Job.Size < least && !work.Sweeps)
    throw BudgetError(work.Data->Name, ": one step has ",
                      CeilMiB(static_cast<std::size_t>(work.StepBytes)),
                      " MiB, too much for compartments of ", Job.Size, " with a MemoryBudget of ",
                      machine.Budget / MiB, " MiB. Make them ", least, " or larger.");
  const std::vector<std::string> files =
      readers.empty() ? Pipeline.Files() : readers[0]->GetFiles();
  const Profile profile = Profile::Find(files.empty() ? "" : files[0]).value_or(Profile());
  // The loop upstream then splits the ranks.
  if (Job.Size == 0 && Pipeline.HasLoop())
    return Predict(work, machine, profile, Ranks.Size());
  if (vtkObjectBase* cause = Ranks.Size() > 1 ? Pipeline.Unsplittable(Job.Size > 0) : nullptr) {
    for (const TimeLoop* loop = this; loop; loop = loop->Outer)
      loop->Counts.SetText("one_compartment_because", LabelOf(cause));
    return Predict(work, machine, profile, Ranks.Size());
  }
  if (vtkObjectBase* whole =
          Job.Size == 0 && Ranks.Size() > 1 ? Pipeline.NeedingWhole() : nullptr) {
    if (const Forecast serial = Predict(work, machine, profile, 1); serial.Fits)
      return serial;
    Counts.Warn(Text("A step is too large for one rank, so ", LabelOf(whole),
                     " runs on pieces, and its result may depend on the number of ranks. Raise "
                     "MemoryBudget to prevent that."));
    return Predict(work, machine, profile, Ranks.Size());
  }
  const Forecast best = Best(PredictSizes(work, machine, profile));
  const Forecast plan =
      Job.Size > 0 ? Predict(work, machine, profile, std::min(Job.Size, Ranks.Size())) : best;
  // A smaller gain is within the model's error.
  Counts.Set("advised_compartment_size", best.Seconds < 0.7 * plan.Seconds &&
                                                 !Pipeline.Unsplittable(false) &&
                                                 !Pipeline.NeedingWhole()
                                             ? best.Size
                                             : 0);
  return plan;
}

Figures TimeLoop::ReadSoFar() const {
  Figures sums;
  for (const vtkSluiceReader* reader : Pipeline.Readers(true))
    for (const auto& [name, amount] : reader->GetCache()->GetReport().Totals())
      // A tracer's steps and seconds are of another kind than ours.
      if (!IsOneOf(name, {"steps", "compute_seconds", "idle_seconds"}))
        sums[name] += amount;
  return sums;
}

void TimeLoop::Run() {
  const std::vector<int> nodes = NodesOf(Ranks);
  Forecast plan{};
  Ranks.RunOnFirstRank([&] { plan = Plan(nodes); });
  BroadcastValues(Ranks, plan.Size, plan.Seconds);
  const Compartments teams(Ranks, nodes, plan.Size, Job.Spare);
  const Figures before = ReadSoFar();
  const Recycling recycling;
  DeferredFailure failure;
  failure.Guard([&] { Job.Lot ? WorkLots(teams) : WorkSteps(teams); });
  Pipeline.GuessAgain();
  for (const auto& [name, amount] : ReadSoFar())
    Counts.Add(name.c_str(), amount - (before.count(name) > 0 ? before.at(name) : 0));
  const int size = Job.Size == 0 && InnerSize > 0 ? InnerSize : plan.Size;
  Counts.Set("compartment_size", size);
  Counts.Add("predicted_seconds", plan.Seconds + InnerSeconds);
  if (Outer) {
    Outer->InnerSize = size;
    Outer->InnerSeconds += plan.Seconds + InnerSeconds;
  }
  failure.Rethrow();
  if (Job.End)
    Job.End(teams);
}

void TimeLoop::WorkSteps(const Compartments& teams) {
  const SavedOutputs saved(Pipeline, teams.Number == 0);
  std::optional<ControllerSwap> swap;
  auto* global = vtkMultiProcessController::GetGlobalController();
  if (static_cast<int>(teams.Members[0].size()) < Ranks.Size())
    swap.emplace(Pipeline, vtk::TakeSmartPointer(global->PartitionController(
                               teams.Rests() ? teams.Count() + Ranks.Rank() : teams.Number, 0)));
  else if (global && global->GetNumberOfProcesses() > Ranks.Size())
    swap.emplace(Pipeline, vtkSmartPointer<vtkDummyController>::New());
  vtkDataObject* first = nullptr;
  const auto begin = [&](const std::optional<StepScheduler::Assignment>& assignment) {
    if (Pipeline.NeedsSecondUpdate())
      Ranks.RunCollectively([&] {
        if (assignment)
          Update(teams, *assignment);
        saved.ReleaseStep();
      });
    if (!Job.Begin)
      return;
    Ranks.RunCollectively([&] { first = assignment ? Update(teams, *assignment) : nullptr; });
    Job.Begin(teams, assignment ? assignment->Step : 0, first);
  };
  const auto work = [&](const StepScheduler::Assignment& assignment) {
    const Stopwatch clock;
    vtkDataObject* data = std::exchange(first, nullptr);
    if (!data) {
      saved.ReleaseStep();
      teams.Mine.RunCollectively([&] { data = Update(teams, assignment); });
    }
    {
      const Span span("use step");
      Job.Step(teams, assignment.Step, data);
      Counts.Add("compute_seconds", span.Seconds());
    }
    FinishSteps(teams, assignment.Step, assignment.Step + 1, clock);
  };
  Steps.emplace(teams, Pipeline.LotsOf(Job.Times, teams.Count())).Run(begin, work, Counts);
}

void TimeLoop::WorkLots(const Compartments& teams) {
  const std::vector<Index> lots =
      Sweep::LotsOf(static_cast<Index>(Job.Times.size()), teams.Count());
  const auto work = [&](const StepScheduler::Assignment& assignment) {
    const Index begin = lots[assignment.Step];
    const Index end = lots[assignment.Step + 1];
    const Stopwatch clock;
    Job.Lot(teams, begin, end);
    Counts.Add("compute_seconds", clock.Seconds());
    FinishSteps(teams, begin, end, clock);
  };
  Steps.emplace(teams, OneLotEach(static_cast<Index>(lots.size()) - 1))
      .Run([](const auto&) {}, work, Counts);
}

vtkDataObject* TimeLoop::Update(const Compartments& teams,
                                const StepScheduler::Assignment& assignment) {
  const Span span("update step");
  const double time = Job.Times[assignment.Step];
  Pipeline.Expect(time, assignment.Next      ? std::optional(Job.Times[*assignment.Next])
                        : teams.Count() == 1 ? Job.Afterwards
                                             : std::nullopt);
  const bool split = Ranks.Size() > 1;
  return UpdateInput(Owner, 0,
                     {time, split ? teams.Mine.Rank() : Asked.Piece,
                      split ? teams.Mine.Size() : Asked.Pieces, Job.GhostLevels},
                     Counts);
}

void TimeLoop::FinishSteps(const Compartments& teams, Index begin, Index end,
                           const Stopwatch& clock) {
  Counts.Add("steps", teams.Leads() ? end - begin : 0);
  vtkInformation* input = Owner->GetInputInformation(0, 0);
  const double* times = input->Get(Streaming::TIME_STEPS());
  const double* last = times ? times + input->Length(Streaming::TIME_STEPS()) : nullptr;
  std::vector<Index> steps;
  for (Index i = begin; i < end; ++i)
    steps.push_back(std::lower_bound(times, last, Job.Times[i]) - times);
  // The members are the same for all, and would add up over many steps and ranks.
  ActivityLog::NoteAssignment(teams.Leads() ? teams.Members[teams.Number] : std::vector<int>(),
                              std::move(steps), clock.Seconds());
  ShowLoopProgress(1);
}

void TimeLoop::ShowLoopProgress(double part) {
  if (Ranks.Rank() == 0) {
    const double done = (Job.DoneAfter - Job.DoneBefore) * Steps->Progress(part);
    const double share = Job.DoneBefore + done;
    const double left = Clock.Seconds() * (1 - share) / std::max(done, 1e-9);
    Owner->SetProgressText(Text("Time steps, ", ClockText(left), " left").c_str());
    Owner->UpdateProgress(share);
    if (Job.Progress)
      Job.Progress(share, left);
    if (Outer)
      Outer->ShowLoopProgress(share);
  }
  if (Owner->AbortExecute.exchange(0) != 0)
    throw Aborted();
}

} // namespace sluice
