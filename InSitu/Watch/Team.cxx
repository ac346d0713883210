#include "InSitu/Watch/Team.h"

#include "Core/Parallel/Values.h"
#include "InSitu/Data/Packing.h"
#include "InSitu/Watch/RunSettings.h"

namespace sluice::insitu {

const Settings& Team::GetSettings() {
  if (Wanted)
    return *Wanted;
  Wanted = Start(Ranks);
  Inline.emplace(Ranks, Wanted->Tasks, false);
  for (std::size_t i = 0; i < Wanted->Tasks.size() && Ranks.Rank() == 0; ++i)
    try {
      Analysis& work = *Wanted->Tasks[i].Work;
      work.Claim();
      Earlier[i] = work.Earlier();
    } catch (const Error&) {
      // The task fails in the same way when it is due, and says so.
      continue;
    }
  return *Wanted;
}

std::vector<std::size_t> Team::TasksOf(const std::string& field) {
  const Settings& settings = GetSettings();
  std::vector<std::size_t> tasks;
  for (std::size_t i = 0; i < settings.Tasks.size(); ++i)
    if (IsIn(field, VariablesOf(settings.Tasks[i], settings.Run)))
      tasks.push_back(i);
  return tasks;
}

History Team::EarlierOf(const std::string& field) {
  History history;
  for (const std::size_t task : TasksOf(field))
    for (const std::string& other : VariablesOf(Wanted->Tasks[task], Wanted->Run))
      for (const std::size_t theirs : TasksOf(other))
        if (const auto found = Earlier.find(theirs); found != Earlier.end())
          history.insert(found->second.begin(), found->second.end());
  return history;
}

Index Team::StepOf(const std::string& path, const std::string& variable, const std::string& field,
                   Index record, std::optional<double> time) {
  const std::vector<std::size_t> tasks = TasksOf(field);
  const bool isFirst = Next.count(field) == 0;
  Index step = Firsts[path].try_emplace(variable, Next[field]).first->second + record;
  try {
    Ranks.RunCollectively([&] {
      for (const auto& each : Earlier)
        if (const std::string& output = Wanted->Tasks[each.first].Work->Output;
            !time && !Untimed && !output.empty())
          Untimed.emplace(output);
      const bool logs = !time && Untimed;
      const std::uint64_t key = logs ? Untimed->KeyOf(path, variable, record) : 0;
      if (isFirst && Ranks.Rank() == 0)
        step = std::max(record, logs   ? Untimed->Resume(field, key, EarlierOf(field))
                                : time ? StepAt(EarlierOf(field), *time)
                                       : 0);
      if (logs)
        Untimed->Add(field, key, step);
    });
  } catch (const Error&) {
    // With no number, this step might replace those of an earlier run.
    if (isFirst) {
      Firsts[path].erase(variable);
      Next.erase(field);
    }
    Lost = true;
    throw;
  }
  if (isFirst) {
    BroadcastValues(Ranks, step);
    Firsts[path][variable] = step - record;
    for (const std::size_t task : tasks)
      if (Started.insert(task).second)
        Wanted->Tasks[task].Work->Start = {step, time.value_or(static_cast<double>(step))};
  }
  Next[field] = std::max(Next[field], step + 1);
  return step;
}

void Team::Warn(const std::string& message) {
  if (Told.insert(message).second)
    Tell(Ranks, message);
}

std::vector<std::size_t> Team::DueFor(const std::string& field, Index step) {
  std::vector<std::size_t> due;
  for (const std::size_t i : TasksOf(field))
    if (step % Wanted->Tasks[i].Every == 0 && !Inline->IsOff(i))
      due.push_back(i);
  return due;
}

void Team::Skip(const std::string& field, Index step) {
  for (const std::size_t task : DueFor(field, step))
    Skipped[task].insert(step);
}

void Team::Run(const Snapshot& data, const std::vector<std::size_t>& due) {
  std::array<std::vector<std::size_t>, 2> where;
  for (const std::size_t task : due)
    where[Wanted->Tasks[task].Staged ? 1 : 0].push_back(task);
  if (!where[1].empty()) {
    if (!Staged)
      Staged.emplace(Ranks, *Wanted, Capacity);
    if (!Staged->Give(data, where[1]))
      for (const std::size_t task : where[1])
        Skipped[task].insert(data.Step);
  }
  Lost = !Inline->Run(data, where[0]).empty() || Lost;
}

Snapshot Team::Assemble(const Task& task, const Snapshot& last, Scratch& scratch) {
  Scene target(Ranks, last);
  const ArrayDescriptor& model = last.Form.Fields[0];
  Snapshot data = last.Select({});
  for (const std::string& field : task.Work->Fields) {
    const auto vector = Wanted->Run.Vectors.find(field);
    const std::vector<std::string> names =
        vector != Wanted->Run.Vectors.end() ? vector->second : std::vector{field};
    std::vector<Snapshot> sources;
    ArrayDescriptor& form = data.Form.Fields.emplace_back(
        ArrayDescriptor{field, model.OnCells, NumberType::Float32, static_cast<int>(names.size())});
    for (const std::string& name : names) {
      sources.push_back(name == model.Name ? last
                                           : Unpack(Waiting.at({last.Step, name}).Copy.Data()));
      form.Type = std::max(form.Type, sources.back().Form.Fields[0].Type);
    }
    Ranks.RunCollectively([&] {
      for (Part& part : data.Parts)
        part.Fields.push_back(scratch.New(part.Places(form.OnCells), form.Type, form.Components));
    });
    for (std::size_t c = 0; c < sources.size(); ++c) {
      Scene source(Ranks, sources[c]);
      if (sources[c].Form.Fields[0].OnCells != form.OnCells ||
          !(source.Grid(form.OnCells).Whole(0) == target.Grid(form.OnCells).Whole(0)))
        throw InputError(task.Place, ": \"", names[c], "\" and \"", model.Name,
                         "\" are not on one grid, so ", task.Type, " cannot take both.");
      std::vector<LevelSamples> wanted;
      for (const Part& part : data.Parts)
        wanted.push_back({part.Level, part.Fields.back()[c]});
      FetchSamples(Ranks, source.Grid(form.OnCells), source.ViewsOf(0, 0), wanted);
    }
  }
  return data;
}

void Team::DropOldest() {
  const auto oldest = Waiting.begin();
  for (const std::size_t task : oldest->second.Tasks)
    Skipped[task].insert(oldest->first.first);
  Waiting.erase(oldest);
}

void Team::Hold(const Snapshot& data, std::set<std::size_t> tasks) {
  const Packing packing(data);
  const auto bytes = [&] {
    Index sum = packing.Bytes();
    for (const auto& each : Waiting)
      sum += static_cast<Index>(each.second.Copy.Size());
    return sum;
  };
  while (!Waiting.empty() && Waiting.begin()->first.first < data.Step &&
         !Ranks.Agree(bytes() <= Capacity))
    DropOldest();
  Held held{{}, std::move(tasks)};
  Ranks.RunCollectively([&] { held.Copy = packing.ToBuffer(); });
  Waiting[{data.Step, data.Form.Fields[0].Name}] = std::move(held);
}

void Team::Take(const Snapshot& data) {
  const std::string& field = data.Form.Fields[0].Name;
  std::vector<std::size_t> alone;
  std::set<std::size_t> later;
  for (const std::size_t i : DueFor(field, data.Step)) {
    const Task& task = Wanted->Tasks[i];
    const std::vector<std::string> names = VariablesOf(task, Wanted->Run);
    const auto isThere = [&](const std::string& name) {
      return name == field || Waiting.count({data.Step, name}) > 0;
    };
    if (task.Work->Fields == std::vector{field}) {
      alone.push_back(i);
    } else if (!AllOf(names, isThere)) {
      later.insert(i);
    } else {
      try {
        Scratch scratch;
        Run(Assemble(task, data, scratch), {i});
      } catch (const InputError& error) {
        Warn(error.what());
      }
      for (const std::string& name : names)
        if (const auto held = Waiting.find({data.Step, name});
            held != Waiting.end() && (held->second.Tasks.erase(i), held->second.Tasks.empty()))
          Waiting.erase(held);
    }
  }
  Run(data, alone);
  if (!later.empty())
    Hold(data, std::move(later));
}

bool Team::Finish() {
  for (const auto& [key, held] : std::exchange(Waiting, {}))
    for (const std::size_t task : held.Tasks)
      Warn(Text(Wanted->Tasks[task].Place, ": some steps of \"", key.second,
                "\" came without the other variables of ", Wanted->Tasks[task].Type, "."));
  // Staged tasks that were never due may have stale steps to drop.
  for (std::size_t i = 0; Wanted && !Staged && i < Wanted->Tasks.size(); ++i)
    Wanted->Tasks[i].Staged = false;
  Lost = (Inline && !Inline->Finish().empty()) || Lost;
  return (!Staged || Staged->Finish()) && !Lost;
}

Records Team::GetRecords() const {
  Records records = Inline ? Inline->GetRecords() : Records();
  if (Staged)
    records.insert(Staged->GetRecords().begin(), Staged->GetRecords().end());
  for (const auto& [task, steps] : Skipped)
    records[task].Skipped = static_cast<Index>(steps.size());
  return records;
}

} // namespace sluice::insitu
