// A series of tables as one CSV file, in the form of RFC 4180.

#include "Core/Base/DraftFile.h"
#include "Core/Base/Error.h"
#include "Core/Output/CfLayout.h"
#include "Core/Output/Sink.h"
#include "Core/Output/XmlText.h"
#include "Core/Parallel/DeferredFailure.h"
#include "Core/Parallel/Values.h"

#include <fcntl.h>

#include <filesystem>
#include <iomanip>

namespace sluice {
namespace {

/// A spreadsheet would run text that starts as a formula does.
std::string CsvText(std::string text) {
  if (!text.empty() && Contains("=+-@\t\r", text.substr(0, 1)) &&
      text.find_first_not_of("0123456789+-:.T") != std::string::npos)
    text.insert(0, "'");
  if (text.find_first_of(",\"\r\n") == std::string::npos)
    return text;
  std::ostringstream quoted;
  quoted << std::quoted(text, '"', '"');
  return quoted.str();
}

/// Each column's heading, and then its cells. An invalid value is an empty cell.
std::vector<std::vector<std::string>> CsvCellsOf(const Piece& table) {
  std::vector<std::vector<std::string>> columns;
  for (const DataArray& array : table.Arrays) {
    const std::vector<std::string> texts = array.Texts();
    for (int c = 0; c < array.Components; ++c) {
      std::vector<std::string>& column =
          columns.emplace_back(1, CsvText(array.Name + SuffixOfComponent(c, array.Components)));
      for (std::size_t i = c; i < texts.size(); i += array.Components)
        column.push_back(CsvText(texts[i]));
      if (array.Type != NumberType::Text)
        VisitType(array.Type, [&](auto zero) {
          for (Index row = 0; row < array.Tuples; ++row) {
            const auto value = array.Data<decltype(zero)>()[row * array.Components + c];
            std::array<char, 32> digits{};
            if (!std::isnan(static_cast<double>(value)))
              std::to_chars(digits.data(), digits.data() + digits.size() - 1, value);
            column.emplace_back(digits.data());
          }
        });
    }
  }
  return columns;
}

/// Each step waits in a file of its own, since compartments finish them in any order.
class CsvSink : public Sink {
public:
  explicit CsvSink(const SeriesPlan& plan)
      : Plan(plan), Folder(plan.Path + ".part"), Log(plan.Path + ".journal.part") {}

  bool Owns(const std::string& file) const override {
    std::error_code error;
    return std::filesystem::equivalent(file, Plan.Path, error);
  }

  std::vector<Journal::Mark> Open() override {
    Log.Lock(Plan.Path);
    if (std::error_code error; std::filesystem::create_directory(Folder, error), error)
      throw IoError(Plan.Path, ": cannot make the folder ", Folder, ": ", error.message(), ".");
    return std::vector<Journal::Mark>(Plan.Marks.size());
  }

  void Begin(const Compartments& /*teams*/, const StepData& /*data*/) override {}

  void Write(const Compartments& teams, std::size_t step, const StepData& data) override {
    if (!teams.Mine.Agree(data.Mine.Kind == MeshKind::Table && !data.Tiles))
      throw InputError(
          Plan.Path, ": the result is no table, and CSV takes only those. Write a .nc or a .pvd.");
    std::vector<std::vector<std::string>> columns = CsvCellsOf(data.Mine);
    std::size_t rows = 0;
    for (const std::vector<std::string>& column : columns)
      rows = std::max(rows, column.size());
    const Provenance& steps = Plan.Steps;
    const auto prepend = [&](const char* name, const std::string& text) {
      if (!data.Mine.Find(name) && rows > 0)
        columns.emplace(columns.begin(), rows, text)->front() = name;
    };
    if (steps.Dates && !steps.Times.empty())
      prepend("Date", steps.Dates->DateOf(steps.Times[step]));
    if (!steps.Times.empty())
      prepend("Time", ExactText(steps.Times[step]));
    // The headings, and the rest.
    std::array<std::string, 2> text;
    for (std::size_t row = 0; row < rows; ++row)
      for (const std::vector<std::string>& column : columns)
        text[row > 0 ? 1 : 0] +=
            (row < column.size() ? column[row] : "") + (&column == &columns.back() ? '\n' : ',');
    ReduceValue(teams.Mine, text, [&](auto& own, const auto& theirs) {
      if (const auto& [headings, cells] = theirs; !cells.empty()) {
        RequireSameColumns(own[1].empty() ? own[0] = headings : own[0], headings);
        own[1] += cells;
      }
    });
    teams.Mine.RunOnFirstRank([&] {
      const std::string bytes = ToBytes(text);
      const File file(FileOf(step), O_WRONLY | O_CREAT | O_TRUNC);
      file.Write(0, bytes.data(), bytes.size());
      file.Sync();
    });
  }

  void Close(bool whole) override {
    DeferredFailure failure;
    if (whole)
      failure.Guard([&] { WriteWhole(Plan.Path, [&](const File& file) { JoinSteps(file); }); });
    std::error_code error;
    for (std::size_t step = 0; step < Plan.Marks.size(); ++step)
      std::filesystem::remove(FileOf(step), error);
    std::filesystem::remove(Folder, error);
    Log.Remove();
    failure.Rethrow();
  }

private:
  std::string FileOf(std::size_t step) const { return Text(Folder, '/', step); }

  void RequireSameColumns(const std::string& first, const std::string& other) const {
    if (first != other)
      throw InputError(Plan.Path, ": the table's columns change, from ", Trim(first), " to ",
                       Trim(other), ". Write a .pvd.");
  }

  void JoinSteps(const File& output) const {
    std::array<std::string, 2> text;
    std::string headings;
    Index end = 0;
    const auto append = [&](const std::string& part) {
      output.Write(std::exchange(end, end + static_cast<Index>(part.size())), part.data(),
                   part.size());
    };
    for (std::size_t step = 0; step < Plan.Marks.size(); ++step) {
      const File file = File::ForReading(FileOf(step));
      std::string bytes(file.Identity().Size, '\0');
      file.Read(0, bytes.data(), bytes.size());
      FromBytes(bytes, text);
      if (headings.empty())
        append(headings = text[0]);
      if (!text[1].empty())
        RequireSameColumns(headings, text[0]);
      append(text[1]);
    }
  }

  const SeriesPlan& Plan;
  const std::string Folder;
  /// Only keeps other jobs out.
  Journal Log;
};

} // namespace

std::unique_ptr<Sink> MakeCsvSink(const SeriesPlan& plan) {
  return std::make_unique<CsvSink>(plan);
}

} // namespace sluice
