#include "InSitu/Output/StepWriter.h"

#include "Core/Base/DraftFile.h"
#include "Core/Base/Strings.h"
#include "Core/Formats/Formats.h"
#include "Core/Output/XmlText.h"
#include "InSitu/Analyses/Analysis.h"

#include <filesystem>

namespace sluice::insitu {
namespace {

/// The time in a CF file, if WriteCfStep wrote it; and its step.
std::optional<std::pair<Index, double>> StampOf(const std::string& path) try {
  const FileHeader header = ScanFile(path);
  const std::optional<double> step = header.Attrs.NumberOf("step");
  const Variable* time = header.Find("time");
  if (!step || !(std::abs(*step) < 0x1p62) || !time || time->Shape != std::vector<Index>{1})
    return std::nullopt;
  return std::pair(static_cast<Index>(*step), ReadNumbers(header, *time, {0}, {1})[0]);
} catch (const InputError&) {
  return std::nullopt;
}

std::string StemOf(const std::string& output) {
  const std::string stem = WithoutStepMark(output.substr(0, output.rfind('.')));
  return EndsWith(stem, "/") ? stem + "series" : stem;
}

} // namespace

std::string TakeStepsOutput(Keys& keys) {
  return TakeOutput(keys, keys.Required("output"), {".nc", ".h5", ".hdf5", ".pvd"});
}

StepWriter::StepWriter(std::string output, Units units, bool numbered)
    : Output(std::move(output)), Measures(std::move(units)), Numbered(numbered),
      IsForVtk(EndsWith(Lower(Output), ".pvd")),
      ListPath(IsForVtk && !Contains(Output, StepMark) ? Output : StemOf(Output) + ".pvd"),
      Folder(StemOf(Output) + "_steps") {}

std::string StepWriter::NameFor(const std::string& step) const {
  std::string name = Output;
  if (const std::size_t at = name.find(StepMark); at != std::string::npos)
    return name.replace(at, StepMark.size(), step);
  return Numbered ? name.insert(name.rfind('.'), "_" + step) : name;
}

History StepWriter::CfSteps(Index from) const {
  const std::size_t at = NameFor(std::string(StepMark)).find(StepMark);
  History history;
  for (const std::string& path :
       IsForVtk ? std::vector<std::string>() : FilesIn(GroupsIn(Output))) {
    const std::optional<Index> named =
        at < path.size() ? LeadingStep(path.substr(at)) : std::nullopt;
    // The user's own files may have such names too.
    if (named.value_or(from) >= from && path == NameFor(StepText(named.value_or(0))))
      if (const auto stamp = StampOf(path); stamp && path == NameFor(StepText(stamp->first)))
        history.insert(*stamp);
  }
  return history;
}

StepWriter::Lines StepWriter::ReadList(bool refusesOthers) const {
  const std::string start = " file=\"" + EscapeXml(WithoutGroups(Folder)) + "/";
  Lines lines;
  ForEachLine(ListPath, [&](const std::string& line, bool /*whole*/) {
    const std::size_t at = line.find(start);
    if (const auto step =
            at < line.size() ? LeadingStep(line.substr(at + start.size())) : std::nullopt)
      lines[*step] = line + "\n";
    else if (refusesOthers && Contains(line, "<DataSet"))
      throw IoError(ListPath, ": the file is there, and lists other data than the steps in ",
                    Folder, ". Move it away, or name another output.");
  });
  return lines;
}

void StepWriter::RequireOurs() const {
  ReadList(IsForVtk);
}

History StepWriter::Earlier() const {
  constexpr std::string_view key = "timestep=\"";
  History history = CfSteps(INT64_MIN);
  for (const auto& [step, line] : ReadList(false))
    if (const std::size_t at = line.find(key); at != std::string::npos)
      history[step] = LeadingNumber(line.substr(at + key.size())).value_or(0);
  return history;
}

void StepWriter::Write(Scene& scene, Index& copied, std::optional<TimeSpan> bounds) {
  HasFailed = true;
  const bool asCf = scene.Data.Form.IsPlainGrid() && !IsForVtk;
  if (asCf)
    WriteCfStep(scene, NameFor(StepText(scene.Data.Step)), Measures, bounds);
  else
    WriteForVtk(scene, copied);
  HasFailed = false;
  DropStale(scene.Ranks, scene.Data.Step, asCf);
}

void StepWriter::Finish(const Communicator& ranks) {
  // An older series is better than none.
  if (!HasFailed && Numbered)
    DropStale(ranks, std::nullopt, false);
}

void StepWriter::DropStale(const Communicator& ranks, std::optional<Index> written, bool asCf) {
  if (!Stale)
    return;
  const Index from = Numbered ? *Stale : INT64_MIN;
  // First, so that a failure does not take this run's later steps for stale.
  Stale.reset();
  ranks.RunOnFirstRank([&] {
    for (const auto& [step, time] : CfSteps(from))
      if (!asCf || step != written)
        RemoveFile(NameFor(StepText(step)));
    const auto isStale = [&](Index step) { return step >= from && (asCf || step != written); };
    Lines lines = ReadList(false);
    const std::size_t before = lines.size();
    for (auto line = lines.begin(); line != lines.end();)
      line = isStale(line->first) ? lines.erase(line) : std::next(line);
    if (lines.size() == before)
      return;
    List(*(Listed = std::move(lines)));
    RemoveVtkSteps(isStale);
  });
}

void StepWriter::RemoveVtkSteps(const std::function<bool(Index)>& which) const {
  for (const std::string& path : FilesIn(Folder))
    if (const std::optional<Index> step = LeadingStep(WithoutGroups(path));
        step && which(*step) && StartsWith(WithoutGroups(path), StepText(*step)) &&
        IsOneOf(std::filesystem::path(path).extension().string(),
                {".vti", ".vtr", ".vtu", ".pvti", ".pvtr", ".pvtu", ".vtm", ".vthb", ".part"}))
      RemoveFile(path);
}

void StepWriter::List(const Lines& lines) const {
  std::string content;
  for (const auto& each : lines)
    content += each.second;
  if (content.empty())
    RemoveFile(ListPath);
  else
    WriteWhole(ListPath, VtkXmlFile("Collection", "", content));
}

void StepWriter::WriteForVtk(Scene& scene, Index& copied) {
  const Communicator& ranks = scene.Ranks;
  const Index step = scene.Data.Step;
  if (!IsForVtk && !std::exchange(HasTold, true))
    Tell(ranks, Text(Output, ": AMR and unstructured data go to ", ListPath, " instead."));
  ranks.RunOnFirstRank([&] {
    if (!Listed)
      Listed = ReadList(true);
    MakeFolder(Folder);
    // The list must never name a step whose files are being replaced.
    if (Listed->erase(step) > 0) {
      List(*Listed);
      RemoveVtkSteps([&](Index other) { return other == step; });
    }
  });
  const std::string name = WriteVtkStep(scene, Folder, StepText(step), copied);
  ranks.RunOnFirstRank([&] {
    (*Listed)[step] = PvdEntry(scene.Data.Time, WithoutGroups(Folder) + "/" + name);
    List(*Listed);
  });
}

} // namespace sluice::insitu
