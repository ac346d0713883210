#pragma once

#include "InSitu/Data/Scene.h"
#include "InSitu/Output/Destination.h"

#include <map>

namespace sluice::insitu {

/// The `output` of a StepWriter. Throws InputError.
std::string TakeStepsOutput(Keys& keys);

/// Writes snapshots: a grid with no levels as NetCDF or HDF5 if the name asks for that, and else
/// VTK's files, which a .pvd lists. Each appears whole or not at all.
class StepWriter {
public:
  /// `numbered`: there may be several, so each has its step in its name.
  StepWriter(std::string output, Units units, bool numbered)
      : Output(std::move(output)), Measures(std::move(units)), Numbered(numbered) {}

  /// Collective. Adds to `copied` the bytes of fields that it had to lay out anew. `bounds` is the
  /// time that the values stand for. Throws the same Error on all ranks.
  void Write(Scene& scene, Index& copied, std::optional<TimeSpan> bounds = {});

private:
  std::string NameFor(Index step) const;
  void WriteForVtk(Scene& scene, Index& copied);
  /// On the first rank: replaces the .pvd.
  void List(const std::string& path) const;

  const std::string Output;
  const Units Measures;
  const bool Numbered;
  /// The lines of the .pvd, by step; nothing before it is begun.
  std::optional<std::map<Index, std::string>> Listed;
};

/// Collective: one step of a grid with no levels as a CF file.
void WriteCfStep(Scene& scene, const std::string& path, const Units& units,
                 std::optional<TimeSpan> bounds);

/// Collective: one step as files in `folder` whose names start with `stem`. Gives the name of the
/// one that names the others, which is written last.
std::string WriteVtkStep(Scene& scene, const std::string& folder, const std::string& stem,
                         Index& copied);

} // namespace sluice::insitu
