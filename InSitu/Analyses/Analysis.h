#pragma once

#include "InSitu/Data/Scene.h"
#include "InSitu/Output/Destination.h"

namespace sluice::insitu {

/// What is done with a simulation's steps. All ranks make one from its settings, but only those
/// that run it call it. Calls are collective, and throw the same Error on all; IoError says that
/// output is lost.
class Analysis {
public:
  virtual ~Analysis() = default;

  virtual void Run(Scene& scene) = 0;
  /// After the last step.
  virtual void Finish(const Communicator& /*ranks*/) {}

  /// Those that it needs; all if it names none.
  std::vector<std::string> Fields;
  /// Its file, or the pattern of its files; empty if it has none of its own.
  std::string Output;
  /// Of the fields' values on this rank.
  Index CopiedBytes = 0;

protected:
  /// Reads `field`, which must be one name; or the filter's own word for it.
  void TakeField(Keys& keys, const char* synonym = nullptr);
  /// Reads `field` or `fields`, which may be left out.
  void TakeFields(Keys& keys);
  /// The places in `form` of those that it needs. Throws InputError.
  std::vector<std::size_t> FieldsIn(const MeshForm& form) const;
};

/// Says so on standard error, once for all `ranks`.
void Tell(const Communicator& ranks, const std::string& message);

// Each takes its keys, and throws InputError for a mistake in them.
std::unique_ptr<Analysis> MakeHistogram(Keys& keys, const Units& units);
std::unique_ptr<Analysis> MakeFractalDimension(Keys& keys, const Units& units);
std::unique_ptr<Analysis> MakeStatistics(Keys& keys, const Units& units);
std::unique_ptr<Analysis> MakeFtle(Keys& keys, const Units& units);
std::unique_ptr<Analysis> MakeCatalyst(Keys& keys, const Units& units);
std::unique_ptr<Analysis> MakeWrite(Keys& keys, const Units& units);

} // namespace sluice::insitu
