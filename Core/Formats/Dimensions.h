#pragma once

#include "Core/Formats/FileHeader.h"
#include "Core/Model/Geometry.h"

namespace sluice {

constexpr Index MostSteps = Index{1} << 24;
/// As many as a tensor has. Of a longer dimension of components, only one index is read.
constexpr Index MostComponents = 9;

// What CF has no way to say, as attributes that only Conventions/ sets.
/// Of a coordinate with no values: the index in the whole grid of this file's first point.
constexpr const char* FirstIndexAttribute = "_FirstIndex";
/// Of a variable: a dimension along which the first valid value counts.
constexpr const char* MergedAttribute = "_MergedAlong";
/// Of levels: a formula's name and its terms, as in `formula_terms`, for one that CF lacks.
constexpr const char* FormulaAttribute = "_Formula";
/// Of levels whose formula the model is known to use, though the file does not name it: "all" if
/// the file has no trace of it, and else "some".
constexpr const char* AssumedAttribute = "_FormulaAssumed";
/// Of a variable: it is the "thickness" of the cells, or the "depth" of their points; or it is a
/// velocity "across levels", and not a vertical one. On a mesh, also those that
/// MeshHeights.h lists; and "interfaces" for a count of those and not of layers.
constexpr const char* MeasureAttribute = "_Measure";
/// Of a mesh topology: a variable with the number of each face's corners; and some of those
/// corners and of its nodes, which tell it from other meshes of its size.
constexpr const char* CornerCountsAttribute = "_CornerCounts";
constexpr const char* SampleAttribute = "_Sample";
/// Of a variable with components: the file names it as its vector.
constexpr const char* ActiveVectorAttribute = "_ActiveVector";
/// Of an axis whose points are the corners of cells, so that nothing lies beyond its ends.
constexpr const char* OnCornersAttribute = "_OnCorners";

/// What a dimension is for. The first three are axis numbers. `Points` lists stations, or the
/// cells of a mesh.
enum class Role { X, Y, Z, Time, Extra, Component, Points, Unknown };

struct DimensionInfo {
  sluice::Role Role = Role::Unknown;
  AxisKind Kind = AxisKind::Plain;
  /// Its values grow downwards, as depth and pressure do.
  bool Downward = false;
  /// Null if it has none.
  const Variable* Coordinate = nullptr;
};

/// A file's numeric variables of one dimension, by that dimension.
using Lists = std::map<std::string, std::vector<const Variable*>>;
Lists ListsOf(const FileHeader& file);

/// Judges a dimension by its coordinate's CF attributes, and failing that by its name.
DimensionInfo DescribeDimension(const FileHeader& file, const std::string& dimension);
/// The same, for many dimensions of one file.
DimensionInfo DescribeDimension(const FileHeader& file, const std::string& dimension,
                                const Lists& lists);

/// The role that a 1-D variable has by its attributes, or else by its name.
Role RoleOfVariable(const Variable& variable);

/// Longitude or latitude if that is what a variable holds, else Plain.
AxisKind AngleOf(const Variable& variable);

/// A name such as "velocity" or "B", which promises several components.
bool IsVectorName(const std::string& name);

/// Whether a variable is a mask, a metric or a coordinate of its grid, and no result.
bool DescribesGrid(const Variable& variable);

/// Whether a variable numbers or names the members of an ensemble.
bool IsMemberCoordinate(const Variable& variable);

/// Whether a variable of two dimensions holds dates, as a forecast's do by run and lead time.
bool IsTimeTable(const Variable& variable);

/// Throws InputError if a file declares more of something than it has bytes: it never wrote them,
/// and to list them would take long.
void RequireWritten(const FileHeader& file, Index count, const std::string& what);

/// The variables whose `Values` or `Texts` a scan must load. Throws InputError if they are too
/// long.
std::vector<Variable*> CoordinateVariables(FileHeader& file);

/// Which of a variable's dimensions play which part; -1 where none does.
struct DimensionMap {
  std::array<int, 3> Axes{-1, -1, -1};
  int Time = -1;
  int Component = -1;
  /// One along which the first valid value counts, and one of a forecast's runs.
  int Merged = -1;
  int Run = -1;

  /// Whether only one index of a dimension is read.
  bool IsCut(std::size_t dimension) const {
    const auto d = static_cast<int>(dimension);
    return !IsIn(d, Axes) && d != Time && d != Component && d != Merged && d != Run;
  }

  /// A grid has at least two axes.
  bool IsGrid() const { return std::count(Axes.begin(), Axes.end(), -1) <= 1; }

  SLUICE_SERIALIZE(Axes, Time, Component, Merged, Run);
};

/// `roles` has one entry per dimension. Those unknown are taken in the usual order: time, z, y, x.
DimensionMap MapDimensions(const std::vector<Role>& roles);

} // namespace sluice
