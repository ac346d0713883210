#pragma once

#include "Core/Model/Globe.h"
#include "Core/Parallel/Table.h"

#include <string>
#include <vector>

namespace sluice {

/// The polygons of a coastal or a global model, in UGRID's words: faces, with nodes as corners. A
/// place is either, whichever a variable is on. With `Types`, its "faces" are any of VTK's cells.
struct FaceMesh {
  using Id = std::int32_t;

  /// The tables of the same names, while they are being read.
  struct Lists {
    std::vector<std::uint8_t> Types;
    std::vector<Vector3> Nodes;
    std::vector<Index> Offsets{0};
    std::vector<Id> Connectivity;
  };

  FaceMesh() = default;
  explicit FaceMesh(Lists lists)
      : Types(std::move(lists.Types)), Nodes(std::move(lists.Nodes)),
        Offsets(std::move(lists.Offsets)), Connectivity(std::move(lists.Connectivity)) {}

  struct Corners {
    const Id* First;
    const Id* End;
    const Id* begin() const { return First; }
    const Id* end() const { return End; }
    Index Count() const { return End - First; }
  };

  Index NodeCount() const { return static_cast<Index>(Nodes.size()); }
  Index FaceCount() const { return static_cast<Index>(Offsets.size()) - 1; }
  Index CountOf(bool faces) const { return faces ? FaceCount() : NodeCount(); }
  /// Three or more.
  Corners CornersOf(Index face) const {
    return {Connectivity.data() + Offsets[face], Connectivity.data() + Offsets[face + 1]};
  }

  /// In a space where the mesh has no seam: on the unit sphere if it is geographic.
  Vector3 PointOf(Id node) const {
    return Geographic ? Globe::Up(Nodes[node][0], Nodes[node][1]) : Nodes[node];
  }
  /// x and y of a node, or of the middle of a face.
  Vector3 PlaceOf(bool isFace, Index place) const;
  /// In the square of the units, or on the unit sphere. Negative if its corners run clockwise.
  double AreaOf(Index face) const;
  /// That of each face; or for each node, its share of those around it.
  std::vector<double> Areas(bool ofFaces) const;
  /// For a mesh with `Types`. Throws InputError.
  void RequireLinear(Index cell) const;
  /// Whether a face has longitudes that are half a turn apart.
  bool SpansMap(Index face) const;

  /// Once the nodes and faces are there: makes all faces run anticlockwise, joins a region that
  /// the date line cuts, and sets the rest.
  void Complete();

  /// Whether a cell of VTK's `type` may have so many points.
  static bool CanHave(int type, Index points);

  /// Empty, or VTK's number of each cell's type; 0 for one that is left out. Such a mesh has no
  /// levels, its areas are volumes if it has any, and its corners are as the files have them.
  Table<std::uint8_t> Types;
  /// x and y; z is 0 unless it has `Types`.
  Table<Vector3> Nodes;
  /// Those that the files give the faces, or none. Near a pole, they tell which way east is.
  Table<Vector3> Middles;
  Table<Index> Offsets;
  Table<Id> Connectivity;
  /// x and y are longitude and latitude in degrees, or else in `Units`.
  bool Geographic = false;
  std::string Units;
  std::array<Range, 2> Bounds{};
  /// The most that any of its cells has.
  int Dimensions = 2;
  /// Some faces span the map, wherever its seam is put.
  bool GoesRound = false;
  SLUICE_SERIALIZE(Types, Nodes, Middles, Offsets, Connectivity, Geographic, Units, Bounds,
                   Dimensions, GoesRound);
};

} // namespace sluice
