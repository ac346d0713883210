// A series as a .pvd file, which lists the finished steps, and a folder that has their files.
//
// The files of a step share a number, and the journal has a mark for each number. A step never
// takes the number of one that is listed. So to replace the .pvd, which is atomic, replaces the
// whole series.

#include "Core/Base/DraftFile.h"
#include "Core/Base/Error.h"
#include "Core/Base/EventLog.h"
#include "Core/Output/Sink.h"
#include "Core/Output/VtkXml.h"
#include "Core/Output/XmlText.h"
#include "Core/Parallel/Values.h"

#include <filesystem>
#include <iomanip>
#include <regex>

namespace sluice {
namespace {

namespace fs = std::filesystem;

/// One of ours in the folder.
struct StepFile {
  std::string Name;
  std::size_t Number;
  /// It is the one that the .pvd names.
  bool IsMain;
};

std::optional<StepFile> ParseStepFile(const std::string& name) {
  static const std::regex form(R"((\d{6,9})(_[-_\d]+)?\.p?(?:vt[a-z]|htg)((?:\.\d+)?\.part)?)");
  std::smatch parts;
  if (!std::regex_match(name, parts, form))
    return std::nullopt;
  return StepFile{name, std::stoul(parts[1]), parts.length(2) + parts.length(3) == 0};
}

/// The number of the step at each time.
using Listing = std::map<double, std::size_t>;

class PvdSink : public Sink {
public:
  explicit PvdSink(const SeriesPlan& plan)
      : Plan(plan), Folder(fs::path(plan.Path).replace_extension().string() + "_steps"),
        Log(Folder / "journal") {}

  bool Owns(const std::string& file) const override {
    std::error_code error;
    const fs::path real = fs::canonical(file, error);
    return fs::equivalent(file, Plan.Path, error) ||
           (fs::equivalent(real.parent_path(), Folder, error) && ParseStepFile(real.filename()));
  }

  std::vector<Journal::Mark> Open() override {
    if (std::error_code error; fs::create_directory(Folder, error), error)
      throw IoError(Plan.Path, ": cannot make the folder ", Folder.string(), ": ", error.message(),
                    ".");
    Log.Lock(Plan.Path);
    const Listing listed = ReadIndex();
    const std::map<std::size_t, std::string> files = MainFiles();
    Logged = Log.Read(files.empty() ? 0 : files.rbegin()->first + 1);
    SameRecipe = Log.Layout() == Plan.Recipe;
    const std::vector<Journal::Mark> marks = FindFinished(files, listed);
    SortOutListed(files, listed, marks);
    NumberTheRest(files, listed, marks);
    return marks;
  }

  void Begin(const Compartments& teams, const StepData&) override {
    teams.All.RunOnFirstRank([&] {
      for (std::size_t number = 0; number < Logged.size(); ++number)
        Logged[number] = Reserved.count(number) > 0 ? Logged[number] : 0;
      Log.Begin(Replaces ? Log.Layout() : Plan.Recipe, Logged);
      Begun = true;
      RemoveAllBut(Reserved);
    });
    BroadcastValues(teams.All, Numbers);
  }

  void Write(const Compartments& teams, std::size_t step, const StepData& data) override {
    const std::string stem = Text(std::setw(6), std::setfill('0'), Numbers[step]);
    if (!data.WriteVtkFiles && data.Mine.Kind == MeshKind::Table)
      throw InputError(Plan.Path, ": the result is a table. Write a .csv.");
    if (data.Tiles)
      WriteVtkParts(
          teams.Mine,
          [&](const PartOutlet& write) {
            data.Tiles->ForEach(TiledGrid::Both, write);
            return Piece();
          },
          Folder, stem);
    else if (data.Parts)
      WriteVtkParts(teams.Mine, data.Parts, Folder, stem);
    else if (data.WriteVtkFiles)
      data.WriteVtkFiles(teams.Mine, Folder, stem);
    else
      WriteVtkStep(teams.Mine, VtkPieceFile(data.Mine), Folder, stem);
    if (teams.Leads())
      Log.Set(Numbers[step], Plan.Marks[step]);
    if (teams.All.Rank() == 0 && !Replaces && Clock.Seconds() >= NextIndex) {
      const Stopwatch cost;
      WriteIndex(Finished());
      NextIndex = Clock.Seconds() + 50 * cost.Seconds();
    }
  }

  void Close(bool whole) override {
    if (!whole && !Begun) {
      Log.RemoveIfUnused();
      std::error_code error;
      fs::remove(Folder, error);
      return;
    }
    const Listing finished = Finished();
    // Some filters list a time twice.
    bool complete = true;
    for (std::size_t step = 0; step < Numbers.size(); ++step)
      complete = complete && finished.count(TimeOf(step)) > 0;
    if (!Replaces || (whole && complete))
      WriteIndex(finished);
    if (!whole)
      return;
    if (!complete)
      throw IoError(Plan.Path, ": some steps that were written are gone from ", Folder.string(),
                    ". Resume, or write it anew.");
    std::set<std::size_t> kept = Unlisted;
    for (const auto& [time, number] : finished)
      kept.insert(number);
    RemoveAllBut(kept);
    Log.Begin(Plan.Recipe, Log.Read(*kept.rbegin() + 1));
  }

private:
  double TimeOf(std::size_t step) const {
    return Plan.Steps.Times.empty() ? 0 : Plan.Steps.Times[step];
  }

  std::vector<StepFile> List() const {
    std::vector<StepFile> files;
    for (const fs::directory_entry& entry : fs::directory_iterator(Folder))
      if (const std::optional<StepFile> file = ParseStepFile(entry.path().filename()))
        files.push_back(*file);
    return files;
  }

  std::map<std::size_t, std::string> MainFiles() const {
    std::map<std::size_t, std::string> names;
    for (const StepFile& file : List())
      if (file.IsMain)
        names[file.Number] = file.Name;
    return names;
  }

  /// Our own steps that the .pvd lists. Another program's has none. Sets `SameUnits`.
  Listing ReadIndex() {
    Listing listed;
    const Index size = Identify(Plan.Path).Size;
    if (size < 0)
      return listed;
    std::string text(size, 0);
    File::ForReading(Plan.Path).Read(0, text.data(), text.size());
    static const std::regex head(R"re(<Collection time_units="([^"]*)" units_mark="(\w*)")re");
    std::smatch saved;
    SameUnits = !std::regex_search(text, saved, head) || saved[2] == HexText(Plan.Units);
    static const std::regex entry(R"re(timestep="([^"]*)" part="0" file="([^"]*)/(\d{6,9})\.)re");
    for (std::sregex_iterator next(text.begin(), text.end(), entry), end; next != end; ++next)
      if (const auto time = LeadingNumber((*next)[1]);
          time && (*next)[2] == EscapeXml(Folder.filename()))
        listed[Plan.FromSaved(*time, saved[1])] = std::stoul((*next)[3]);
    return listed;
  }

  /// Gives the marks that the steps have in the folder, and sets the `Numbers` of those to resume.
  std::vector<Journal::Mark> FindFinished(const std::map<std::size_t, std::string>& files,
                                          const Listing& listed) {
    std::map<Journal::Mark, std::size_t> byMark;
    for (const auto& [number, name] : files)
      byMark[Logged[number]] = number;
    // A run that failed may have left a second copy of a step.
    for (const auto& [time, number] : listed)
      if (files.count(number) > 0)
        byMark[Logged[number]] = number;
    std::vector<Journal::Mark> marks(Plan.Marks.size());
    Numbers.assign(marks.size(), None);
    for (std::size_t step = 0; step < marks.size() && Plan.Resume; ++step)
      if (const auto found = byMark.find(Plan.Marks[step]); found != byMark.end()) {
        Numbers[step] = found->second;
        marks[step] = IsVtkStepWhole(Folder, files.at(found->second)) ? Plan.Marks[step] : 0;
      } else if (const auto older = listed.find(TimeOf(step)); older != listed.end()) {
        marks[step] = files.count(older->second) > 0 ? SeriesPlan::Stale : 0;
      }
    return marks;
  }

  /// Sets `Replaces` and `Beyond`. Throws InputError if a resume would lose finished steps.
  void SortOutListed(const std::map<std::size_t, std::string>& files, const Listing& listed,
                     const std::vector<Journal::Mark>& marks) {
    const std::set<std::size_t> resumed(Numbers.begin(), Numbers.end());
    Replaces = listed.empty() && Identify(Plan.Path).Size >= 0;
    for (const auto& [time, number] : listed) {
      if (files.count(number) == 0 || resumed.count(number) > 0)
        continue;
      if (Plan.Resume && !SeriesPlan::Covers(Plan.Steps, time))
        Beyond[time] = number;
      else
        Replaces = true;
    }
    if (Beyond.empty() || (SameRecipe && SameUnits && !IsIn(SeriesPlan::Stale, marks)))
      return;
    // They would not match the steps that are made now. Other settings may have moved the times.
    if (SameRecipe || listed.size() > marks.size())
      Plan.RefuseToDrop(Beyond.size());
    Beyond.clear();
    Replaces = true;
  }

  /// Sets `Reserved` and `Unlisted`, and gives each step that has no number one that is free.
  void NumberTheRest(const std::map<std::size_t, std::string>& files, const Listing& listed,
                     const std::vector<Journal::Mark>& marks) {
    for (const auto& [time, number] : listed)
      if (files.count(number) > 0 || Replaces)
        Reserved.insert(number);
    const std::set<Journal::Mark> planned(Plan.Marks.begin(), Plan.Marks.end());
    for (const auto& [number, name] : files)
      if (Plan.Resume && SameRecipe && !Replaces && Logged[number] != 0 &&
          Reserved.count(number) + planned.count(Logged[number]) == 0)
        Unlisted.insert(number);
    Reserved.insert(Unlisted.begin(), Unlisted.end());
    std::set<std::size_t> taken = Reserved;
    taken.insert(Numbers.begin(), Numbers.end());
    taken.erase(None);
    bool clashes = false;
    for (std::size_t step = 0; step < Numbers.size(); ++step)
      clashes = clashes || (Numbers[step] == None && taken.count(step) > 0);
    std::size_t next = clashes ? *taken.rbegin() + 1 : 0;
    for (std::size_t step = 0; step < Numbers.size(); ++step) {
      if (Numbers[step] == None)
        Numbers[step] = clashes ? next++ : step;
      // A step that is cut short makes room for itself.
      if (marks[step] == Plan.Marks[step])
        Reserved.insert(Numbers[step]);
      else
        Reserved.erase(Numbers[step]);
    }
  }

  void RemoveAllBut(const std::set<std::size_t>& numbers) const {
    for (const StepFile& file : List())
      if (numbers.count(file.Number) == 0)
        fs::remove(Folder / file.Name);
  }

  Listing Finished() const {
    const std::map<std::size_t, std::string> files = MainFiles();
    const std::vector<Journal::Mark> marks =
        Log.Read(*std::max_element(Numbers.begin(), Numbers.end()) + 1);
    Listing finished = Beyond;
    for (std::size_t step = 0; step < Numbers.size(); ++step)
      if (marks[Numbers[step]] == Plan.Marks[step] && files.count(Numbers[step]) > 0)
        finished[TimeOf(step)] = Numbers[step];
    return finished;
  }

  void WriteIndex(const Listing& steps) const {
    const std::map<std::size_t, std::string> files = MainFiles();
    std::string content;
    for (const auto& [time, number] : steps)
      if (const auto file = files.find(number); file != files.end())
        content += PvdEntry(time, Folder.filename() / file->second);
    if (!content.empty())
      WriteWhole(Plan.Path, VtkXmlFile("Collection",
                                       XmlAttribute("time_units", Plan.TimeUnitsName()) +
                                           XmlAttribute("units_mark", HexText(Plan.Units)),
                                       content));
  }

  static constexpr std::size_t None = std::numeric_limits<std::size_t>::max();

  const SeriesPlan& Plan;
  const fs::path Folder;
  /// Its layout is the recipe of the steps that are listed.
  Journal Log;
  /// Of each of the plan's steps.
  std::vector<std::size_t> Numbers;

  // The rest is known on the first rank only.
  std::vector<Journal::Mark> Logged;
  bool SameRecipe = false;
  bool SameUnits = true;
  /// The .pvd lists steps that are to go. It then stays as it is until all new ones are there.
  bool Replaces = false;
  /// Listed steps at times that the input no longer has. They stay in the series.
  Listing Beyond;
  /// Finished steps that the input no longer has, and that a job was killed before it could list.
  std::set<std::size_t> Unlisted;
  /// All whose files must outlast this run if it fails.
  std::set<std::size_t> Reserved;
  bool Begun = false;
  const Stopwatch Clock;
  double NextIndex = 0;
};

} // namespace

std::unique_ptr<Sink> MakePvdSink(const SeriesPlan& plan) {
  return std::make_unique<PvdSink>(plan);
}

} // namespace sluice
