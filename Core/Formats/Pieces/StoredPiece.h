#pragma once

// What VTK's XML files and XDMF have in common: a step is pieces of a grid or of a mesh, with flat
// arrays. The pieces are joined into one header, whose chunks are gathered from them.

#include "Core/Formats/Pieces/FlatArray.h"
#include "Core/Model/FaceMesh.h"

namespace sluice {

/// `Count` components from `First` on, out of an array with `Width` values for each point or cell.
struct ArrayPart {
  FlatArray Of;
  Index Width = 1;
  Index First = 0;
  Index Count = 1;
  SLUICE_SERIALIZE(Of, Width, First, Count);
};

/// The geometry of a piece.
struct StoredMesh {
  enum class Kinds { Axes, Points, Cells };

  Kinds Kind = Kinds::Axes;
  /// Of a grid: the indices of its points, and for Axes their coordinates.
  Box Extent;
  std::array<std::vector<double>, 3> Axes;
  /// Along x, y and maybe z.
  std::vector<ArrayPart> Points;

  Index PointCount = 0;
  Index CellCount = 0;
  FlatArray Connectivity;
  /// As VTK has them. Without, all cells are of `CellType`; or for 0, as XDMF's mixed ones.
  std::optional<FlatArray> Ends;
  std::optional<FlatArray> Types;
  int CellType = 0;
  Index FirstNumber = 0;
  /// VTK's flags of the cells.
  std::optional<FlatArray> Ghosts;

  /// Of points or of cells. Those of a mesh lie along x.
  Index3 Shape(bool onCells) const;
  SLUICE_SERIALIZE(Kind, Extent, Axes, Points, PointCount, CellCount, Connectivity, Ends, Types,
                   CellType, FirstNumber, Ghosts);
};

struct StoredPiece {
  struct Array {
    std::string Name;
    bool OnCells = false;
    /// One after the other.
    std::vector<ArrayPart> Parts;
    bool IsActiveVector = false;
  };

  StoredMesh Mesh;
  std::vector<Array> Arrays;
};

/// Remembers what it has read of meshes. All methods throw InputError or IoError.
class PieceJoiner {
public:
  /// Fills in the variables of `header`, whose names are set. `shareIndices`: the extents of the
  /// pieces are those of one grid.
  void Join(const std::vector<StoredPiece>& pieces, bool shareIndices, FileHeader& header);

private:
  std::uint64_t HashOf(const StoredMesh& mesh);

  std::map<std::string, std::uint64_t> Hashes;
};

/// How the chunks of a joined variable are made. It is its `Encoding`.
struct Assembly {
  /// `Shown` is 0 where flags hide a point or a cell. `Centres` are of cells, from their points.
  enum class Ways { Copy, Shown, Centres };
  struct Part {
    Box Extent;
    ArrayPart From;
    /// The variable's component for the first.
    Index To = 0;
    SLUICE_SERIALIZE(Extent, From, To);
  };

  Ways Way = Ways::Copy;
  Index3 Shape{};
  Index Width = 1;
  std::vector<Part> Parts;
  /// For Centres: along which axes there are two points to a cell. For Shown, the first is the
  /// flag.
  Index3 Detail{};
  SLUICE_SERIALIZE(Way, Shape, Width, Parts, Detail);
};

std::unique_ptr<ChunkReader> OpenAssembledChunks(const FileHeader& header);

/// Of the topology of a joined mesh, whose `Encoding` has its pieces: its points and cells.
constexpr const char* MeshCountsAttribute = "_Counts";

/// The cells of such a topology. Throws InputError that names a broken one, or IoError.
FaceMesh ReadCells(const FileHeader& file, const Variable& topology);

} // namespace sluice
