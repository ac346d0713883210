#include "InSitu/Watch/RecordLog.h"

#include "Core/Base/DraftFile.h"
#include "Core/Storage/Store.h"
#include "InSitu/Output/Destination.h"

#include <filesystem>

namespace sluice::insitu {
namespace {

/// The last column's name has the format's version.
constexpr std::string_view RecordLogHeading = "step,field,record,sluice records 1";

std::string RecordRow(Index step, std::uint64_t field, std::uint64_t record) {
  return Text(step, ',', field, ',', record, ",\n");
}

} // namespace

RecordLog::RecordLog(const std::string& output) : Path(HiddenBeside(output, ".records.csv")) {
  bool first = true;
  ForEachLine(Path, [&](const std::string& line, bool whole) {
    if (std::exchange(first, false) && line != RecordLogHeading)
      throw IoError(Path, ": the file is damaged, or of a later version of Sluice. Remove it.");
    std::istringstream row(line);
    row.imbue(std::locale::classic());
    Entry entry{};
    if (char comma = 0; whole && row >> entry.Step >> comma >> entry.Field >> comma >> entry.Record)
      Entries.push_back(entry);
  });
}

std::uint64_t RecordLog::KeyOf(const std::string& path, const std::string& variable,
                               Index record) const {
  const std::filesystem::path relative = std::filesystem::path(path).lexically_relative(Path);
  return StoreKey::Of(Text(relative.string(), '\0', variable, '\0', record)).Low;
}

Index RecordLog::Resume(const std::string& field, std::uint64_t record, const History& earlier) {
  const std::uint64_t key = StoreKey::Of(field).Low;
  Index step = earlier.empty() ? 0 : earlier.rbegin()->first + 1;
  // If the results are gone, the log tells of nothing.
  for (const Entry& entry : earlier.empty() ? std::vector<Entry>() : Entries)
    if (entry.Field == key) {
      step = entry.Record == record ? entry.Step : std::max(step, entry.Step + 1);
      if (entry.Record == record)
        break;
    }
  Entries.erase(std::remove_if(Entries.begin(), Entries.end(),
                               [&](const Entry& e) { return e.Field == key && e.Step >= step; }),
                Entries.end());
  std::string text = Text(RecordLogHeading, '\n');
  for (const Entry& entry : Entries)
    text += RecordRow(entry.Step, entry.Field, entry.Record);
  WriteWhole(Path, text);
  Log = std::ofstream(Path, std::ios::app);
  return step;
}

void RecordLog::Add(const std::string& field, std::uint64_t record, Index step) {
  const Entry& entry = Entries.emplace_back(Entry{step, StoreKey::Of(field).Low, record});
  if (Log.is_open() && !(Log << RecordRow(step, entry.Field, record) << std::flush))
    throw IoError(Path, ": cannot write the file: ", std::generic_category().message(errno), ".");
}

} // namespace sluice::insitu
