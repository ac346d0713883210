#include "InSitu/Output/CsvLog.h"

#include "Core/Base/Error.h"
#include "Core/Base/Strings.h"
#include "Core/Output/XmlText.h"

#include <fcntl.h>
#include <unistd.h>

#include <fstream>

namespace sluice::insitu {

void CsvLog::Open(Index step) {
  std::string kept = Heading;
  std::ifstream old(Path);
  std::string line;
  if (std::getline(old, line) && Trim(line) + "\n" == Heading)
    while (std::getline(old, line) && !old.eof() &&
           LeadingNumber(line).value_or(INFINITY) < static_cast<double>(step))
      kept += Trim(line) + "\n";
  WriteWhole(Path, kept);
  Table = File(Path, O_WRONLY);
  End = static_cast<Index>(kept.size());
}

void CsvLog::Add(const Scene& scene, const std::vector<std::string>& rows) {
  scene.Ranks.Together([&] {
    if (scene.Ranks.Rank() > 0)
      return;
    if (!Table.IsOpen())
      Open(scene.Data.Step);
    const std::string start = Text(scene.Data.Step, ',', ExactText(scene.Data.Time), ',');
    std::string text;
    for (const std::string& row : rows)
      text += start + row + "\n";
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

} // namespace sluice::insitu
