#pragma once

// What the settings say of the files that analyses write.

#include "Core/Grid/TimeAxis.h"
#include "Core/Grid/Units.h"
#include "InSitu/Settings/Keys.h"

namespace sluice::insitu {

/// Of a simulation's times and coordinates.
struct Units {
  /// With no steps.
  TimeAxis Clock;
  std::array<std::string, 3> Axes;
};

/// A path with one of the `endings`, made absolute since a simulation may change its folder; empty
/// if the key is missing. Throws InputError.
std::string TakeOutput(Keys& keys, const std::string& key, const std::vector<std::string>& endings);

/// Stands for the step's number in a file's name.
constexpr std::string_view StepMark = "{step}";
/// Nor with the _ or - before it. `path` is absolute.
std::string WithoutStepMark(std::string path);

/// Makes the folder that a file will be in. Throws InputError that starts with `place`.
void MakeFolderFor(const std::string& path, const std::string& place);

} // namespace sluice::insitu
