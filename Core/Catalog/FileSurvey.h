#pragma once

// What the catalog must know of all files at once, with no header kept. The variables of a series'
// files are alike, so they are described once, and each file adds only its axes and times.

#include "Core/Catalog/FileVariables.h"
#include "Core/Model/View.h"

namespace sluice {

/// What a variable has in common in the files that store it alike.
struct VariableForm {
  /// The variable in one of those files, with no times.
  FileVariable In(const HeaderRef& file, const StoredAxes& axes) const;

  /// The first of those files.
  std::size_t File = 0;
  /// Places among a file's variables; -1 for none.
  std::array<Index, 3> SourceAndLonLat{};
  DimensionMap Map;
  std::vector<Index> Start;
  MeshDimension Mesh;
  /// Which of a file's frames it is in.
  std::size_t Frame = 0;

  std::string Name;
  std::string NameInSeries;
  std::optional<double> GroupTime;
  std::string Units;
  std::string LongName;
  bool IsDifference = false;
  Precision Type = Precision::Single;
  Index Components = 1;
  Index Slots = 1;
  bool IsInPack = false;
  bool HasChunksOfSteps = false;
  /// As they are in the first file.
  std::vector<std::string> Notes;
};

/// The axes and times that some variables of one file share.
struct FileFrame {
  std::shared_ptr<const StoredAxes> Axes;
  std::shared_ptr<const FileTimes> Times;
  /// Why they cannot be read, or empty.
  std::string Problem;
};

struct SurveyedFile {
  std::size_t Number;
  std::string Name;
  std::string CoverageStart;
  std::vector<FileFrame> Frames;
};

/// Files whose variables all have the same forms.
struct FileFamily {
  std::vector<VariableForm> Forms;
  std::vector<SurveyedFile> Files;
};

class FileSurvey {
public:
  /// Files come in their order, each with what FindFileVariables gives.
  void Add(const FileHeader& file, const std::vector<FileVariable>& variables);

  /// In the order of their first files.
  const std::vector<FileFamily>& Families() const { return All; }
  /// Those of the earliest date.
  const std::optional<TimeUnits>& Dates() const { return Units; }

private:
  /// One object for all equal axes.
  AxisRef Shared(const AxisRef& axis, bool isX);
  AxisRef WithLongitudesOfFirst(const AxisRef& axis);
  void NoteDates(const FileTimes& times);

  std::vector<FileFamily> All;
  std::map<std::string, std::size_t> FamilyByForms;
  std::map<std::pair<std::uint64_t, std::uint64_t>, AxisRef> AxisByHash;
  std::map<StoredAxes, std::shared_ptr<const StoredAxes>> Grids;
  std::vector<AxisRef> Longitudes;
  std::optional<TimeUnits> Units;
  Instant Earliest = std::numeric_limits<Instant>::max();
};

} // namespace sluice
