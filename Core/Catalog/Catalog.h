#pragma once

#include "Core/Catalog/DataSet.h"

#include <set>

namespace sluice {

/// What is in some files: their arrays through time, and the grids that those are on.
class Catalog {
public:
  /// `indices` and `vectorComponents` are the reader's properties. Throws InputError.
  explicit Catalog(const HeaderList& files, const std::vector<std::string>& indices = {},
                   const std::vector<std::string>& vectorComponents = {});

  /// For messages: the first file, and how many more there are.
  const std::string& Name() const { return Title; }
  const std::vector<SeriesRef>& Arrays() const { return AllArrays; }
  /// The main grid comes first.
  const std::vector<ArrayGrid>& Grids() const { return AllGrids; }
  /// The units of all times that are dates.
  const std::optional<TimeUnits>& Dates() const { return Units; }
  /// The files that have nothing on a grid. They may have the terms of a vertical coordinate.
  const HeaderList& Gridless() const { return WithoutGrid; }
  /// Those that concern whole files.
  const std::vector<std::string>& Warnings() const { return Notes; }

  /// If the members of an ensemble are in different files: the one that is read, as "member=3",
  /// and the dimensions of the files that this stands for.
  const std::string& MemberChoice() const { return Choice; }
  const std::set<std::string>& MemberDimensions() const { return ChoiceDimensions; }

  Index MemberCount() const { return Choices; }
  bool IsVectorNamed() const { return VectorIsNamed; }

  /// Every array that can be selected, `Vectors` included if there is one.
  std::vector<std::string> ArrayNames(const Selection& selection = {}) const;

  /// Throws InputError.
  DataSet Select(const Selection& selection) const;

private:
  const ArrayGrid& ChooseGrid(const Selection& selection) const;

  std::string Title;
  std::vector<SeriesRef> AllArrays;
  std::vector<ArrayGrid> AllGrids;
  std::optional<TimeUnits> Units;
  std::vector<std::string> Notes;
  HeaderList WithoutGrid;
  bool VectorIsNamed;
  std::string Choice;
  Index Choices = 0;
  std::set<std::string> ChoiceDimensions;
};

/// The stage of Select that follows the choice of a grid.
DataSet MakeDataSet(const Catalog& catalog, const ArrayGrid& grid, const Selection& selection);

} // namespace sluice
