#pragma once

#include "Core/Catalog/Axes.h"
#include "Core/Catalog/FileTimes.h"
#include "Core/Catalog/MeshFiles.h"

namespace sluice {

/// A variable of one file that has numbers on a grid.
struct FileVariable {
  HeaderRef File;
  const Variable* Source = nullptr;
  DimensionMap Map;
  /// Per dimension: where an extra one is cut, and else 0.
  std::vector<Index> Start;
  StoredAxes Axes;
  /// Null if the file has steps and this does not change with them.
  std::shared_ptr<const FileTimes> Times;
  /// The 2-D longitude and latitude of its columns, if its file has them.
  std::array<const Variable*, 2> LonLat{};
  /// Why it cannot be read, or empty.
  std::string Problem;
  /// What its x lists, if it is on a mesh.
  MeshDimension Mesh;
};

/// From entries such as "member=3". Throws InputError.
Cuts ParseCuts(const std::vector<std::string>& indices);

/// Whether a pack has a dimension the other way round than its source, by which Indices count.
bool IsTurnedInPack(const FileHeader& file, const std::string& dimension);

std::vector<FileVariable> FindFileVariables(const HeaderRef& file, const Cuts& cuts,
                                            const MeshDimensions& meshes = {});

/// For a file with no gridded variable: what it has instead, and what to do.
std::string ExplainNoGrid(const FileHeader& file);

} // namespace sluice
