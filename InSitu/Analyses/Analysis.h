#pragma once

#include "InSitu/Data/Scene.h"
#include "InSitu/Output/Destination.h"
#include "InSitu/Output/OutputLock.h"
#include "InSitu/Output/Series.h"

namespace sluice::insitu {

struct StepTime {
  Index Step = 0;
  double Time = 0;
  SLUICE_SERIALIZE(Step, Time);
};

/// Base class of the in situ analyses and writers. All ranks make one from its settings, but only
/// those that run it call it. Calls are collective, and throw the same Error on all; IoError says
/// that output is lost.
class Analysis {
public:
  virtual ~Analysis() = default;

  // These three are only for the first rank.

  /// Keeps other jobs from its output. Throws IoError if one has it, or the file is something else.
  void Claim();
  void Unclaim() { Lock.reset(); }
  /// The steps that its output has already.
  virtual History Earlier() const { return Steps ? Steps->Earlier() : History(); }

  /// The simulation starts at `step`, or goes back to it. Results of earlier steps are to be
  /// continued, and the others replaced.
  virtual void Resume(const Communicator& ranks, Index step);
  virtual void Run(Scene& scene) = 0;
  /// After the last step.
  virtual void Finish(const Communicator& ranks);

  /// The names of the fields that it needs; empty for all.
  std::vector<std::string> Fields;
  /// The mesh that it takes; empty for the one with no name, or the only one. Nothing for all.
  std::optional<std::string> Channel;
  /// What it has for the simulation, on this rank.
  NamedNumbers Results;
  /// Its file, or the pattern of its files; empty if it has none of its own.
  std::string Output;
  /// Of the fields' values on this rank.
  Index CopiedBytes = 0;
  /// Where the simulation has started or gone back to, due or not, until Resume is called with it.
  std::optional<StepTime> Start;

protected:
  /// Reads `field`, which must be one name; or the filter's own word for it.
  void TakeField(Keys& keys, const char* synonym = nullptr);
  /// Reads `field` or `fields`, which may be left out.
  void TakeFields(Keys& keys);
  /// The places in `form` of those that it needs. Throws InputError.
  std::vector<std::size_t> FieldsIn(const MeshForm& form) const;

  /// Its output; null if it has none.
  Series* Steps = nullptr;

private:
  std::optional<OutputLock> Lock;
};

/// Prints a message on standard error, on the first of `ranks` only.
void Tell(const Communicator& ranks, const std::string& message);

// Each takes its keys, and throws InputError for a mistake in them.
std::unique_ptr<Analysis> MakeHistogram(Keys& keys, const Units& units);
std::unique_ptr<Analysis> MakeFractalDimension(Keys& keys, const Units& units);
std::unique_ptr<Analysis> MakeStatistics(Keys& keys, const Units& units);
std::unique_ptr<Analysis> MakeSpatialStatistics(Keys& keys, const Units& units);
std::unique_ptr<Analysis> MakeFtle(Keys& keys, const Units& units);
std::unique_ptr<Analysis> MakeCatalyst(Keys& keys, const Units& units);
std::unique_ptr<Analysis> MakeWrite(Keys& keys, const Units& units);

} // namespace sluice::insitu
