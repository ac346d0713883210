#pragma once

#include "Core/Model/Piece.h"
#include "Core/Output/Provenance.h"

namespace sluice {

/// The grid that each step of a series is on.
struct GridForm : MeshDescriptor {
  /// If it has no axes: its points are the source's longitudes, latitudes and levels at these
  /// indices.
  bool OnSourceColumns = false;
  /// Each is int32, int64, float32 or float64.
  std::vector<ArrayDescriptor> Arrays;
};

/// How a series is laid out in a file that follows the CF conventions.
struct CfLayout {
  /// The array that stands for the points' places.
  static constexpr int Places = -1;

  /// A variable that holds one component of an array, on time (but for the places) and the axes.
  struct Column {
    int Array;
    int Component;
    std::string Name;
    /// For invalid values.
    double Fill;
    SLUICE_SERIALIZE(Array, Component, Name, Fill);
  };

  /// A variable that is copied from the source, because it describes the grid.
  struct Auxiliary {
    std::string Name;
    std::string Source;
    /// The source's field whose files have it; -1 and -2 for its longitudes and latitudes.
    int Anchor = 0;
    Flags3 Along{};
    bool Timed = false;
    /// The size of a last dimension of bounds.
    Index Corners = 1;
    /// The heights are computed from it.
    bool IsTerm = false;
    SLUICE_SERIALIZE(Name, Source, Anchor, Along, Timed, Corners, IsTerm);
  };

  /// Its coordinates have their `Values`.
  FileHeader Header;
  std::vector<Column> Columns;
  /// Per axis: the file has a dimension for it, and that runs backwards.
  Flags3 Present{};
  Flags3 Reversed{};
  std::vector<Auxiliary> Auxiliaries;
  /// Per axis: which of the source's grid points it has; none if they are others.
  std::array<std::vector<Index>, 3> Picks;
};

/// Takes names, order, attributes and fill values from the source, as far as they still hold.
/// Throws InputError that names `path`.
CfLayout LayOut(const std::string& path, const GridForm& form, const Provenance& provenance);

// Its stages.

/// What follows an array's name in that of the variable with one of its `count` components.
std::string SuffixOfComponent(int component, int count);

/// A name that NetCDF allows.
std::string NameForNetCdf(const std::string& name);

/// The source's mark of invalid values, as far as `type` can hold it.
double FillFor(const FileVariable& from, NumberType type);

/// If the source names a grid mapping, so does `variable`, and `mappings` get a copy of it.
void AddMapping(const FileVariable& from, Variable& variable, std::vector<Variable>& mappings);

/// `values` with its `rows` in the opposite order.
std::vector<double> ReversedRows(const std::vector<double>& values, Index rows);

struct CfAxes {
  /// The dimensions of point and of cell arrays, slowest first.
  std::array<std::vector<std::string>, 2> Dimensions;
  std::array<std::vector<Index>, 2> Shapes;
  /// Of the point arrays' dimension along each axis; empty if there is none.
  std::array<std::string, 3> Names;
  /// For the `coordinates` attribute of point arrays.
  std::string Auxiliaries;
  /// x and y are the source's.
  bool Mapped = false;
};
/// Adds the coordinates of time and space.
CfAxes AddCoordinates(const GridForm& form, const Provenance& provenance, CfLayout& layout);

/// A source's longitudes (0) or latitudes (1) at its first step, x fastest; NaN where invalid.
std::vector<double> ReadLonLat(const DataSet& data, int which, const Box& box);

/// Gives a time variable the units and the calendar of `axis`, if it has dates.
void DescribeDates(const TimeAxis& axis, Attributes& time);

/// Copies those of the `names` that `from` has.
void CopyAttributes(const Attributes& from, std::initializer_list<const char*> names,
                    Attributes& to);

} // namespace sluice
