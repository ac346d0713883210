#pragma once

#include "Core/Catalog/FileTimes.h"
#include "Core/Catalog/HeaderList.h"

#include <set>

namespace sluice {

/// Files that hold different members of an ensemble at the same times, as if along a dimension.
class Ensemble {
public:
  /// Finds the members by the files' realization coordinates, or else by their paths, and chooses
  /// the one that `cuts` names. Throws InputError.
  Ensemble(const HeaderList& files, const Cuts& cuts);

  /// The dimensions by which a member can be chosen; none if the files are no such ensemble.
  const std::set<std::string>& Dimensions() const { return Names; }

  /// The cuts for a file; nothing if it does not have the chosen member.
  std::optional<Cuts> CutsFor(const FileHeader& file) const;

  /// As "member=3"; empty if the files are no such ensemble.
  std::string Choice() const;
  Index Count() const { return Members; }

private:
  /// A file's members, and the dimension that they lie along, if any.
  struct Labels {
    std::vector<std::string> Names;
    std::string Dimension;
  };

  static Labels LabelsOf(const FileHeader& file, bool byPath);
  bool OverlapInTime(const HeaderList& files) const;

  Cuts Given;
  bool ByPath = false;
  std::set<std::string> Names;
  std::string ChosenBy = "member";
  Index Number = 0;
  Index Members = 0;
  std::string Chosen;
};

} // namespace sluice
