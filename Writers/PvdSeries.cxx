// A series as a .pvd file, which lists the finished steps, and a folder that has their files.

#include "Core/Base/Error.h"
#include "Core/Base/EventLog.h"
#include "Core/Output/XmlText.h"
#include "Writers/SeriesOutput.h"
#include "Writers/StepFiles.h"

#include <filesystem>
#include <iomanip>
#include <regex>

namespace sluice {
namespace {

namespace fs = std::filesystem;

/// One of ours in the folder.
struct StepFile {
  std::string Name;
  std::size_t Step;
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

class PvdSeries : public SeriesOutput {
public:
  explicit PvdSeries(const SeriesPlan& plan)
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
    const std::vector<Journal::Mark> logged = Log.Read(Plan.Marks.size());
    std::vector<Journal::Mark> marks(logged.size());
    for (const StepFile& file : List())
      if (file.IsMain && file.Step < marks.size() &&
          (logged[file.Step] != Plan.Marks[file.Step] || IsStepWhole(Folder, file.Name)))
        marks[file.Step] = logged[file.Step];
    return marks;
  }

  void Begin(const Compartments& teams, vtkDataObject*) override {
    teams.All.Together([&] {
      if (teams.All.Rank() == 0)
        DropStale();
    });
  }

  void Write(const Compartments& teams, std::size_t step, vtkDataObject* data) override {
    WriteStepFiles(teams.Mine, data, Folder, Text(std::setw(6), std::setfill('0'), step));
    if (teams.Leads())
      Log.Set(step, Plan.Marks[step]);
    if (teams.All.Rank() == 0 && Clock.Seconds() >= NextIndex)
      WriteIndex();
  }

  void Close(bool whole) override {
    if (whole && !Begun)
      DropStale();
    if (!Begun) {
      Log.RemoveIfUnused();
      std::error_code error;
      fs::remove(Folder, error);
    } else if (WriteIndex() < Plan.Marks.size() && whole) {
      throw IoError(Plan.Path, ": some steps that were written are gone from ", Folder.string(),
                    ". Resume, or write it anew.");
    }
  }

private:
  std::vector<StepFile> List() const {
    std::vector<StepFile> files;
    for (const fs::directory_entry& entry : fs::directory_iterator(Folder))
      if (const std::optional<StepFile> file = ParseStepFile(entry.path().filename()))
        files.push_back(*file);
    std::sort(files.begin(), files.end(),
              [](const StepFile& a, const StepFile& b) { return a.Step < b.Step; });
    return files;
  }

  /// The index goes first, so that it never names a file that is not there.
  void DropStale() {
    Log.Begin(0, Plan.Kept);
    Begun = true;
    WriteIndex();
    NextIndex = 0;
    for (const StepFile& file : List())
      if (file.Step >= Plan.Kept.size() || Plan.Kept[file.Step] == 0)
        fs::remove(Folder / file.Name);
  }

  /// Gives how many steps it lists.
  std::size_t WriteIndex() {
    const Stopwatch cost;
    const std::vector<Journal::Mark> marks = Log.Read(Plan.Marks.size());
    std::string content;
    std::size_t listed = 0;
    for (const StepFile& file : List()) {
      if (!file.IsMain || file.Step >= marks.size() || marks[file.Step] != Plan.Marks[file.Step])
        continue;
      ++listed;
      content += Text(
          "    <DataSet",
          XmlAttribute("timestep",
                       ExactText(Plan.Steps.Times.empty() ? 0 : Plan.Steps.Times[file.Step])),
          XmlAttribute("part", "0"), XmlAttribute("file", Folder.filename() / file.Name), "/>\n");
    }
    if (content.empty())
      fs::remove(Plan.Path);
    else
      WriteWhole(Plan.Path, VtkXmlFile("Collection", "", content));
    NextIndex = Clock.Seconds() + 50 * cost.Seconds();
    return listed;
  }

  const SeriesPlan& Plan;
  const fs::path Folder;
  Journal Log;
  bool Begun = false;
  const Stopwatch Clock;
  double NextIndex = 0;
};

} // namespace

std::unique_ptr<SeriesOutput> MakePvdSeries(const SeriesPlan& plan) {
  return std::make_unique<PvdSeries>(plan);
}

} // namespace sluice
