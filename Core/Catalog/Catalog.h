#pragma once

#include "Core/Catalog/DataSet.h"
#include "Core/Catalog/Dimensions.h"
#include "Core/Catalog/VectorSearch.h"

namespace sluice {

/// What is in some files, and where.
class Catalog {
public:
  /// Scans the files. Throws InputError or IoError.
  explicit Catalog(const std::vector<std::string>& paths);

  /// No file has changed since the scan.
  bool IsCurrent() const;

  struct ArrayInfo {
    std::string Name;
    bool OnMainGrid;
  };
  /// Every array that can be selected, `Vectors` included if there is one.
  std::vector<ArrayInfo> Arrays(const std::vector<std::string>& vectorComponents) const;

  /// The data on the grid that holds most of the selected arrays. Throws InputError.
  DataSet Select(const Selection& selection) const;

private:
  struct Member {
    const Variable* Source;
    DimensionMap Map;
  };
  /// The variables that share their x, y and z dimensions.
  struct Grid {
    std::array<std::string, 3> Dimensions;
    Index3 Shape;
    std::vector<Member> Members;
    VectorGuess Vector;

    bool Has(const std::string& name) const;
  };

  void FindGrids();
  const Grid* GridOfVector(const std::vector<std::string>& components) const;
  const Grid& ChooseGrid(const Selection& selection) const;
  void AddTimes(const Grid& grid, DataSet& data) const;

  std::shared_ptr<const FileHeader> File;
  /// The main grid comes first.
  std::vector<Grid> Grids;
};

} // namespace sluice
