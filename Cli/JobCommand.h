#pragma once

#include "Core/Jobs/FileJob.h"

#include <CLI/CLI.hpp>

namespace sluice {

/// A command that runs a job from files to an output. It has the options of the reader and of the
/// output; a subclass adds its own, each named as the property of the filter.
class JobCommand {
public:
  /// `boundsOption` is the name of the reader's Bounds.
  JobCommand(CLI::App& app, const char* name, const char* description,
             const char* boundsOption = "--bounds");
  JobCommand(const JobCommand&) = delete;
  virtual ~JobCommand() = default;

protected:
  /// Collective. Throws the same Error on all ranks.
  virtual void Run(FileJob job) = 0;
  /// Whether the values that it saves depend on the heights of the levels, or on a cylinder's
  /// shape.
  virtual bool NeedsTrueGeometry() const { return false; }

  /// An option whose default is shown.
  template <typename Value>
  CLI::Option* Add(const std::string& name, Value& value, const std::string& description) {
    return Options.add_option(name, value, description)->capture_default_str();
  }
  /// One that takes one of `choices`, which stand for the values of `Enum` from `first` on.
  template <typename Enum>
  void AddChoice(const std::string& name, Enum& value, const std::vector<std::string>& choices,
                 const std::string& description, int first = 0) {
    AddChoice(name, choices, static_cast<int>(value) - first, description,
              [&value, first](int choice) { value = static_cast<Enum>(first + choice); });
  }
  /// `--name` turns it on, and `--no-name` off.
  void AddSwitch(const std::string& name, bool& value, const std::string& description);
  /// Two ends along each of one to three axes.
  void AddBounds(const std::string& name, std::array<double, 6>& bounds,
                 const std::string& description);
  void AddCompartmentSize();

  /// The time value that an option gives, as a number or an ISO date. Throws InputError.
  static double TimeOf(const std::string& text, const TimeAxis& data);

  /// The same for two, of which the second may be a whole day or month.
  static Range RangeOf(const std::vector<std::string>& texts, const TimeAxis& data);

  CLI::App& Options;
  /// A variable that is read whatever `--variables` says.
  std::string Needed;
  /// The result is on the reader's grid.
  bool SavesGrid = false;
  ReaderSettings Reading;

private:
  void AddChoice(const std::string& name, const std::vector<std::string>& choices, int usual,
                 const std::string& description, const std::function<void(int)>& set);
  void AddReaderOptions(const char* boundsOption);
  void Open(const Communicator& ranks, FileSource& files);
  void Execute(const Communicator& ranks);
  std::string Recipe() const;
  /// Core's messages name the filters' properties.
  std::string WithOptionNames(const std::string& message) const;
  /// Collective: prints each distinct warning of any rank once.
  void PrintWarnings(const Communicator& ranks, const std::vector<std::string>& mine) const;

  std::vector<std::string> Variables;
  std::vector<std::string> TimeRange;
  std::size_t BudgetMiB = 0;
  std::size_t CacheMiB = 0;
  std::string Output;
  int Compression = 0;
  int CompartmentSize = 0;
  bool Resume = false;
  bool Quiet = false;
};

/// `stats`, `contour` and `copy`; and `trace` and `ftle`. They must outlive the parsing.
std::vector<std::unique_ptr<JobCommand>> AddSeriesCommands(CLI::App& app);
std::vector<std::unique_ptr<JobCommand>> AddTracingCommands(CLI::App& app);

} // namespace sluice
