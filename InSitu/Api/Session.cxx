#include "InSitu/Api/Session.h"

#include "Core/Base/EventLog.h"
#include "Core/Parallel/Compartments.h"
#include "InSitu/Analyses/Summary.h"

namespace sluice::insitu {

Session::Session(const std::string& path, MPI_Comm job) : Job(job), Team(Job) {
  Keys keys = ReadKeys(Job, path);
  Job.RunCollectively([&] { Wanted = ParseSettings(keys); });
  const std::vector<Task>& tasks = Wanted.Tasks;
  std::optional<Roles> roles;
  if (AnyOf(tasks, [](const Task& task) { return task.Staged; }))
    roles.emplace(NodesOf(Job), Wanted.Staging);
  const bool stages = roles && roles->IsStager(Job.Rank());
  Team = Job.Split(stages ? 1 : 0);
  Workers.emplace(Team, tasks, stages);
  Job.RunCollectively([&] {
    for (const Task& task : tasks)
      if (task.Staged == stages && Team.Rank() == 0) {
        MakeFolderFor(task.Work->Output, task.Place + ": output");
        task.Work->Claim();
      }
    if (Job.Rank() == 0)
      MakeFolderFor(Wanted.Summary, keys.PlaceOf("summary") + ": summary");
  });
  if (stages)
    Server.emplace(Job, Team, *roles, Wanted.Staging.AlwaysSends);
  else if (roles)
    Staging.emplace(Job, Team, *roles, Wanted, Counts);
  for (const char* name : {"steps", "skipped_steps", "staged_bytes", "sent_bytes", "transfers",
                           "buffer_bytes", "blocked_seconds", "waiting_seconds"})
    Counts.Add(name, 0);
}

void Session::Serve() {
  FirstLoss = Server->Serve(*Workers);
}

void Session::ReportLoss(const std::string& first, const std::string& second) {
  const std::string& loss = first.empty() ? second : first;
  FirstLoss = FirstLoss.empty() ? loss : FirstLoss;
  if (!loss.empty())
    throw IoError(loss);
}

void Session::BeginStep(Index step, double time) {
  if (IsStager())
    throw InputError("This rank was a stager, and has no part in the simulation.");
  const Stopwatch clock;
  Refusal = Open                  ? Text("Step ", Open->Step, " was begun, and not ended.")
            : std::isfinite(time) ? ""
                                  : Text("The time is ", time, ".");
  const std::string mistake = Refusal;
  Open.emplace(step, time);
  const std::string loss = Staging ? Staging->Collect() : "";
  Counts.Add("blocked_seconds", clock.Seconds());
  ReportLoss(loss);
  if (!mistake.empty())
    throw InputError(mistake);
}

void Session::Describe(const std::function<void(Intake&)>& add) {
  if (!Open)
    throw InputError("No step is open. Call sluice_begin_step first.");
  try {
    add(*Open);
  } catch (const std::exception& error) {
    Refusal = Refusal.empty() ? error.what() : Refusal;
    throw;
  }
}

void Session::EndStep() {
  if (IsStager())
    throw InputError("This rank was a stager, and has no part in the simulation.");
  const Stopwatch clock;
  std::optional<Intake> intake = std::move(Open);
  Open.reset();
  const Index step = intake ? intake->Step : 0;
  const double lowest = Team.Least(static_cast<double>(step));
  const double earliest = Team.Least(intake ? intake->Time : 0);
  Team.RunCollectively([&] {
    if (!intake)
      throw InputError("No step is open on rank ", Team.Rank(), ". Call sluice_begin_step first.");
    if (!Refusal.empty())
      throw InputError("Step ", step, " is not taken. On rank ", Team.Rank(), ": ", Refusal);
    if (static_cast<double>(step) != lowest)
      throw InputError("Rank ", Team.Rank(), " is at step ", step, ", and another at ", lowest,
                       ".");
    if (intake->Time - earliest > 1e-9 * std::abs(earliest))
      throw InputError("Rank ", Team.Rank(), " is at the time ", intake->Time, ", and another at ",
                       earliest, ".");
  });
  intake->Time = earliest;
  if (!Latest || (step <= Latest->first && earliest <= Latest->second)) {
    Workers->StartAt({step, earliest});
    if (Staging)
      Staging->StartAt({step, earliest});
  } else if ((step <= Latest->first || earliest <= Latest->second) &&
             !std::exchange(HasWarned, true)) {
    Tell(Team, Text("Step ", step, " at the time ", earliest, " does not come after step ",
                    Latest->first, " at ", Latest->second,
                    ". Its files replace any of the same step, and tables get rows for both."));
  }
  Latest = {step, earliest};
  std::string loss = Process(*intake);
  const std::string staged = Staging ? Staging->Collect() : "";
  Counts.Add("steps");
  Counts.Add("blocked_seconds", clock.Seconds());
  ReportLoss(loss, staged);
}

std::string Session::Process(Intake& intake) {
  std::array<std::vector<std::size_t>, 2> due;
  for (std::size_t i = 0; i < Wanted.Tasks.size(); ++i)
    if (intake.Step % Wanted.Tasks[i].Every == 0 && !Workers->IsOff(i))
      due[Wanted.Tasks[i].Staged ? 1 : 0].push_back(i);
  if (due[0].empty() && due[1].empty())
    return "";
  Snapshot data;
  try {
    data = intake.Finish(Team);
  } catch (const InputError& error) {
    throw InputError("Step ", intake.Step, " is not taken: ", error.what());
  }
  // First, so that the stagers work while we do.
  if (!due[1].empty())
    Staging->Give(data, due[1]);
  return Workers->Run(data, due[0]);
}

const std::vector<double>& Session::GetResult(const std::string& name) const {
  for (const Task& task : Wanted.Tasks)
    if (const auto found = task.Work->Results.find(name); found != task.Work->Results.end())
      return found->second;
  throw InputError("No script has set the result \"", name, "\". Only one that runs inline can.");
}

void Session::Finish() {
  if (!IsStager()) {
    const std::string loss = Workers->Finish();
    const std::string staged = Staging ? Staging->Finish() : "";
    FirstLoss = !FirstLoss.empty() ? FirstLoss : loss.empty() ? staged : loss;
    Records records = Staging ? Staging->GetRecords() : Records();
    records.insert(Workers->GetRecords().begin(), Workers->GetRecords().end());
    Summarize(Team, Wanted, Counts.Peek(), records);
  }
  ReportLoss(FirstLoss);
  if (Open)
    throw InputError("Step ", Open->Step, " was begun and not ended, so nothing is done with it.");
}

} // namespace sluice::insitu
