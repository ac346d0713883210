#pragma once

#include "Core/Catalog/AxisSubset.h"
#include "Core/Catalog/Field.h"
#include "Core/Catalog/Slice.h"
#include "Core/Model/DataArray.h"

namespace sluice {

/// The name of the array that is assembled from a vector's components.
constexpr const char* VectorName = "Vectors";
/// That of the array under which statistics average the heights of the points.
constexpr const char* HeightName = "vtkSluiceHeight";

/// The values are those of the reader's `VectorBasis` property.
enum class Basis { Grid, EastNorth, Auto };
/// Those of `VerticalCoordinate` and of `CoordinateSystem`.
enum class Vertical { Auto, Levels };
enum class CoordinateSystem { Auto, Cartesian, Cylindrical };

/// What the user wants from the files.
struct Selection {
  /// Nothing means all arrays on the grid.
  std::optional<std::vector<std::string>> Arrays;
  /// Empty means the one that holds most of the arrays.
  std::string Grid;
  Basis VectorBasis = Basis::Auto;
  /// The ends along x, y and z, in the output's flat coordinates; and of time. 0, -1 means all.
  std::array<double, 6> Bounds{0, -1, 0, -1, 0, -1};
  Range TimeRange{0, -1};
  Index3 Stride{1, 1, 1};
  double VerticalScale = 1;
  bool Spherical = false;
  /// Draws a global grid with no gap between its last column and its first.
  bool ClosesSeam = false;
  /// "Auto", "None", or a variable that is 0 on land.
  std::string LandMask = "Auto";
  Vertical Heights = Vertical::Auto;
  CoordinateSystem System = CoordinateSystem::Auto;
  /// Variables to derive, as "speed = hypot(u, v)".
  std::vector<std::string> Formulas;
  /// The vector's components, if any of them is one of those.
  std::vector<std::string> DerivedVector;
  /// Off for a draft, which has no values yet.
  bool SurveysColumns = true;
};

/// Files understood as variables on one grid through time.
struct DataSet : TimeAxis {
  /// For messages.
  std::string Name;
  Geometry Grid;
  /// Which stored points the grid's are.
  std::array<AxisSubset, 3> Subsets;

  /// All that are on the grid or are the vector's, selected or not.
  std::vector<Field> Fields;
  /// The variables of other grids that have values here too: those with no levels, and those that
  /// lie between the grid's points.
  std::vector<Field> Nearby;
  /// Those of the selected arrays that have steps. A variable with no time is read from the files
  /// that these have a step in, if it is there too.
  std::vector<std::shared_ptr<const Placement>> StepFiles;
  /// Set with the grid's `Heights`: z as it is put out, at the points and at the faces between and
  /// around the levels.
  std::optional<Field> Heights;
  std::optional<Field> FaceHeights;
  /// On a mesh: those of the face above each level. And 1 on its faces that are wet, if a mask
  /// tells.
  std::optional<Field> UpperHeights;
  std::optional<Field> Wet;
  /// Per axis, where the files have them: the faces between and around its points.
  std::array<std::vector<double>, 3> Faces;
  /// The longitude and the latitude of each column: on a curvilinear grid, and on a projected or
  /// rotated one that has them.
  std::vector<Field> LonLat;
  /// The axes are those of a map projection or a rotated pole.
  bool IsMap = false;
  /// Why such a grid has no `LonLat`, though it has a grid mapping.
  std::string MapProblem;
  /// A longitude and a latitude on the grid, for drawing the columns that have none.
  std::array<double, 2> ValidColumn{};
  /// The x, y and z of each point of a structured grid; where there is none, the axis tells.
  std::array<std::optional<Field>, 3> Points;
  /// If set, longitudes are put out within 180 degrees of this longitude.
  std::optional<double> CentralLongitude;
  /// The fields along x, y and z that make `Vectors`. Empty where there is none.
  std::array<std::string, 3> Vector;
  /// The vector's first two components are not along x and y, but east and north.
  bool VectorIsTurned = false;
  /// Neither the files nor the user have settled that.
  bool BasisIsGuessed = false;
  /// The user has named its components.
  bool VectorIsNamed = false;
  /// The grid's points are the corners of the model's cells, as a B-grid's velocities are.
  bool IsOnCorners = false;
  /// The selected arrays that are on the grid, `Vectors` last.
  std::vector<std::string> Selected;
  /// Where their extra dimensions are cut, as "member=3".
  std::vector<std::string> Indices;
  /// What we assumed or left out.
  std::vector<std::string> Warnings;

  /// By the name of their stored array, the places of the first so many `Fields`. Only for speed.
  std::multimap<std::string, std::size_t> FieldPlaces;

  /// Completes `FieldPlaces`, once no field will be renamed or removed.
  void IndexFields();
  /// Whether the `LonLat` are computed from a grid mapping.
  bool IsUnprojected() const { return !LonLat.empty() && LonLat[0].Derived; }
  /// Whether x and y, as they are put out, are true longitudes and latitudes.
  bool IsInLonLat() const { return Grid.Curvilinear || (Grid.IsGeographic() && !IsMap); }
  bool HasVector() const { return !Vector[0].empty() || !Vector[1].empty(); }
  /// Whether a step of the selected arrays, with the inputs of those that are derived, fits in so
  /// many bytes.
  bool FitsIn(std::size_t bytes) const;
  /// Whether each level of a mesh is put out as a layer of cells, and not as one of points. The
  /// array HeightName then has the heights of both its faces.
  bool HasLayersOfCells() const;
  /// Whether a land mask applies to the vector.
  bool HasCoasts() const;
  /// Throws InputError if it is on a mesh. `job` starts a sentence.
  void RequireGrid(const char* job) const;
  /// Throws InputError that lists the fields there are, or says why this one cannot be read.
  const Field& GetField(const std::string& name) const;
  /// Likewise, and also of those that are `Nearby`.
  const Field& GetNearby(const std::string& name) const;
  /// The fields of an array's components; for `Vectors` three, null where it has none.
  /// Throws InputError.
  std::vector<const Field*> ComponentsOf(const std::string& array) const;
  ArrayDescriptor DescriptorOf(const std::string& array) const;
  /// The selected arrays, after HeightName if the heights change with time or are a mesh's.
  std::vector<std::string> ArraysToAverage() const;
  /// Those of all components of `arrays`, each once.
  std::vector<const Field*> FieldsOf(const std::vector<std::string>& arrays) const;
  /// What makes the vector's third component an upward speed in the units of its first; 0 if
  /// nothing does.
  double UpwardFactor() const;
  /// Makes the stored longitudes and latitudes of a box of columns those that are put out. It
  /// judges a column by those up to two away.
  void TidyLonLat(const Box& columns, std::array<std::vector<double>, 2>& lonLat) const;
  /// The `LonLat` that are stored, and the `Points`.
  std::vector<const Field*> Coordinates() const;
  /// Where one term of a step's values is. Points that no slice covers are invalid. Tiles
  /// that do not reach into `within` may be left out.
  std::vector<Slice> SlicesOf(const Field& field, Index step, std::size_t term = 0,
                              const std::optional<Box>& within = {}) const;
  std::vector<Slice> SlicesOf(const Term& field, Index step,
                              const std::optional<Box>& within = {}) const;
  /// The files that have a step's values, each once.
  std::vector<HeaderRef> FilesOf(Index step) const;
  /// Whether a variable with no time is read from other files at some steps than at the first.
  bool ChangesFiles(const Placement& placed) const;
  /// Whether some stored chunk of `fields` holds both steps.
  bool ShareChunks(const std::vector<const Field*>& fields, Index a, Index b) const;
  /// Whether the files have any values of `field` at a step.
  bool Has(const Field& field, Index step) const;
  /// Whether the `Coordinates` of two steps are stored in the same place.
  bool HasLonLatOf(Index step, Index other) const;
  /// No file of this step has changed since it was scanned.
  bool IsCurrent(Index step) const;
};

/// The bytes of the selected arrays at one step, with the points if each has its own place.
double StepBytesOf(const DataSet& data);

} // namespace sluice
