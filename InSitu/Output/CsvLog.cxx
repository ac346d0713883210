#include "InSitu/Output/CsvLog.h"

#include "Core/Base/DraftFile.h"
#include "Core/Base/Strings.h"
#include "Core/Output/XmlText.h"
#include "InSitu/Output/Destination.h"

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

namespace sluice::insitu {

void CsvLog::ForEachRow(const std::function<void(const std::string&, Index)>& take) const {
  bool first = true;
  ForEachLine(Path, [&](const std::string& line, bool whole) {
    if (std::exchange(first, false) && Trim(line) != Heading)
      throw IoError(Path, ": the file is there, and does not start with the columns ", Heading,
                    ". Move it away, or name another output.");
    if (const std::optional<Index> step = LeadingStep(line); step && whole)
      take(Trim(line), *step);
  });
}

void CsvLog::RequireOurs() const {
  Earlier();
}

History CsvLog::Earlier() const {
  History history;
  if (std::error_code error; std::filesystem::is_regular_file(Path, error))
    ForEachRow([&](const std::string& row, Index step) {
      if (const std::optional<double> time = LeadingNumber(row.substr(row.find(',') + 1)))
        history[step] = *time;
    });
  return history;
}

void CsvLog::Reopen(const std::string& text) {
  std::string kept = Heading + "\n";
  ForEachRow([&](const std::string& row, Index step) {
    if (!Stale || step < *Stale)
      kept += row + "\n";
  });
  WriteWhole(Path, kept += text);
  Table = File(Path, O_WRONLY);
  End = static_cast<Index>(kept.size());
  Stale.reset();
}

void CsvLog::Add(const Scene& scene, const std::vector<std::string>& rows) {
  scene.Ranks.RunOnFirstRank([&] {
    const std::string start = Text(scene.Data.Step, ',', ExactText(scene.Data.Time), ',');
    std::string text;
    for (const std::string& row : rows)
      text += start + row + "\n";
    if (Stale || !Table.IsOpen())
      return Reopen(text);
    try {
      Table.Write(End, text.data(), text.size());
      // Some file systems tell of a failed write only when the file is closed.
      if (close(dup(Table.Descriptor())) != 0)
        throw IoError(Path, ": cannot write: ", std::generic_category().message(errno), ".");
    } catch (const IoError&) {
      std::ignore = ftruncate(Table.Descriptor(), End);
      throw;
    }
    End += static_cast<Index>(text.size());
  });
}

void CsvLog::Finish(const Communicator& ranks) {
  ranks.RunOnFirstRank([&] {
    if (Stale && !Earlier().empty())
      Reopen("");
  });
}

} // namespace sluice::insitu
