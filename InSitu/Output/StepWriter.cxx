#include "InSitu/Output/StepWriter.h"

#include "Core/Base/File.h"
#include "Core/Base/Strings.h"
#include "Core/Output/XmlText.h"
#include "InSitu/Analyses/Analysis.h"

#include <filesystem>
#include <fstream>
#include <iomanip>

namespace sluice::insitu {
namespace {

std::string StepText(Index step) {
  return Text(std::internal, std::setw(6), std::setfill('0'), step);
}

/// The lines of a .pvd of ours for the steps before `step`, which a restart keeps.
std::map<Index, std::string> EarlierLines(const std::string& path, const std::string& folder,
                                          Index step) {
  const std::string start = " file=\"" + EscapeXml(folder) + "/";
  std::map<Index, std::string> lines;
  std::ifstream old(path);
  for (std::string line; std::getline(old, line);)
    if (const std::size_t at = line.find(start); at != std::string::npos)
      if (const auto number = LeadingNumber(line.substr(at + start.size()));
          number && *number < static_cast<double>(step))
        lines[static_cast<Index>(*number)] = line + "\n";
  return lines;
}

} // namespace

std::string TakeStepsOutput(Keys& keys) {
  return TakeOutput(keys, keys.Required("output"), {".nc", ".h5", ".hdf5", ".pvd"});
}

std::string StepWriter::NameFor(Index step) const {
  std::string name = Output;
  if (const std::size_t at = name.find(StepMark); at != std::string::npos)
    return name.replace(at, StepMark.size(), StepText(step));
  return Numbered ? name.insert(name.rfind('.'), "_" + StepText(step)) : name;
}

void StepWriter::Write(Scene& scene, Index& copied, std::optional<TimeSpan> bounds) {
  if (scene.Data.Form.IsPlainGrid() && !EndsWith(Lower(Output), ".pvd"))
    WriteCfStep(scene, NameFor(scene.Data.Step), Measures, bounds);
  else
    WriteForVtk(scene, copied);
}

void StepWriter::List(const std::string& path) const {
  std::string content;
  for (const auto& each : *Listed)
    content += each.second;
  if (content.empty())
    std::filesystem::remove(path);
  else
    WriteWhole(path, VtkXmlFile("Collection", "", content));
}

void StepWriter::WriteForVtk(Scene& scene, Index& copied) {
  const Communicator& ranks = scene.Ranks;
  const Index step = scene.Data.Step;
  std::string base = WithoutStepMark(Output.substr(0, Output.rfind('.')));
  base += EndsWith(base, "/") ? "series" : "";
  const std::string path =
      EndsWith(Lower(Output), ".pvd") && !Contains(Output, StepMark) ? Output : base + ".pvd";
  const std::filesystem::path folder = base + "_steps";
  if (!Listed && !EndsWith(Lower(Output), ".pvd"))
    Tell(ranks, Text(Output, ": AMR and unstructured data go to ", path, " instead."));
  ranks.Together([&] {
    const bool stale = !Listed || Listed->erase(step) > 0;
    if (!Listed)
      Listed = ranks.Rank() == 0 ? EarlierLines(path, folder.filename(), step)
                                 : std::map<Index, std::string>();
    if (ranks.Rank() > 0)
      return;
    if (std::error_code error; std::filesystem::create_directory(folder, error), error)
      throw IoError(folder.string(), ": cannot make the folder: ", error.message(), ".");
    // The list must never name a step whose files are being replaced.
    if (stale)
      List(path);
  });
  const std::string name = WriteVtkStep(scene, folder, StepText(step), copied);
  ranks.Together([&] {
    if (ranks.Rank() > 0)
      return;
    (*Listed)[step] =
        Text("    <DataSet", XmlAttribute("timestep", ExactText(scene.Data.Time)),
             XmlAttribute("part", "0"), XmlAttribute("file", folder.filename() / name), "/>\n");
    List(path);
  });
}

} // namespace sluice::insitu
