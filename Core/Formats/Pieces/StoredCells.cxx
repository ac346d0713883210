#include "Core/Base/Bytes.h"
#include "Core/Formats/Pieces/StoredPiece.h"
#include "Core/Formats/Pieces/XdmfCells.h"
#include "Core/Model/DataArray.h"

#include <cmath>

namespace sluice {
namespace {

class CellReader {
public:
  CellReader(const std::string& name, const StoredMesh& piece, FaceMesh::Lists& mesh)
      : Name(name), Piece(piece), Mesh(mesh), FirstNode(static_cast<Index>(mesh.Nodes.size())),
        Numbers(Flat.Numbers(piece.Connectivity)) {}

  void Run() {
    Mesh.Nodes.resize(FirstNode + Piece.PointCount);
    std::vector<double> values;
    for (std::size_t a = 0; a < Piece.Points.size(); ++a) {
      const ArrayPart& along = Piece.Points[a];
      if (along.First == 0)
        values = Flat.Numbers(along.Of, 0, Piece.PointCount * along.Width);
      for (Index node = 0; node < Piece.PointCount; ++node)
        Mesh.Nodes[FirstNode + node][a] = values[node * along.Width + along.First];
    }
    const auto listOf = [&](const std::optional<FlatArray>& array) {
      return array ? Flat.Numbers(*array, 0, Piece.CellCount) : std::vector<double>();
    };
    const std::vector<double> ends = listOf(Piece.Ends);
    const std::vector<double> types = listOf(Piece.Types);
    const std::vector<double> flags = listOf(Piece.Ghosts);
    for (Index cell = 0; cell < Piece.CellCount; ++cell) {
      double type = Piece.CellType;
      double count =
          std::floor(static_cast<double>(Numbers.size()) / static_cast<double>(Piece.CellCount));
      if (!ends.empty()) {
        std::tie(type, count) = std::pair(types[cell], ends[cell] - static_cast<double>(Next));
      } else if (Piece.CellType == 0) {
        const double code = Take(cell);
        const auto* kind =
            FindIf(XdmfCells, [&](const XdmfCell& each) { return each.Code == code; });
        if (kind == XdmfCells.end())
          Refuse(cell, Text("is of XDMF's type ", code, ", which is not read"));
        std::tie(type, count) =
            std::pair(kind->VtkType, kind->Corners > 0 ? kind->Corners : Take(cell));
      }
      const int flag =
          flags.empty() ? 0 : static_cast<int>(std::fmin(std::fmax(flags[cell], 0), 255));
      Add(cell, type, count, (flag & (1 | HiddenCell)) != 0);
    }
  }

private:
  [[noreturn]] void Refuse(Index cell, const std::string& cause) const {
    throw InputError(Piece.Connectivity.Path.empty() ? Name : Piece.Connectivity.Path,
                     ": the cell ", cell, ", counted from 0, ", cause, ".");
  }

  double Take(Index cell) {
    if (Next == Numbers.size())
      Refuse(cell, "lies past the end of the connectivity. Mend the mesh");
    return Numbers[Next++];
  }

  void Add(Index cell, double type, double count, bool isLeftOut) {
    constexpr int polyhedron = 42;
    if (type == polyhedron || type == polyhedron - 1)
      Refuse(cell, "is a polyhedron. Use ParaView's own reader; Sluice's filters take its output");
    if (!(type >= 0 && type < 100 && count >= 0 && count <= static_cast<double>(Numbers.size())) ||
        !FaceMesh::CanHave(static_cast<int>(type), static_cast<Index>(count)))
      Refuse(cell, Text("is of VTK's type ", type, " with ", count,
                        " points. Mend the mesh, or use ParaView's own reader"));
    for (Index corner = 0; corner < static_cast<Index>(count); ++corner) {
      const double node = Take(cell) - static_cast<double>(Piece.FirstNumber);
      if (!(node >= 0 && node < static_cast<double>(Piece.PointCount)))
        Refuse(cell, Text("names the point ", node, ", and there are ", Piece.PointCount,
                          ". Mend the mesh"));
      const auto id = static_cast<FaceMesh::Id>(FirstNode + static_cast<Index>(node));
      if (const Vector3& place = Mesh.Nodes[id]; !std::isfinite(place[0] + place[1] + place[2]))
        Refuse(cell, "has a point that is nowhere. Mend the mesh");
      Mesh.Connectivity.push_back(id);
    }
    Mesh.Offsets.push_back(static_cast<Index>(Mesh.Connectivity.size()));
    Mesh.Types.push_back(isLeftOut ? 0 : static_cast<std::uint8_t>(type));
  }

  const std::string& Name;
  const StoredMesh& Piece;
  FaceMesh::Lists& Mesh;
  const Index FirstNode;
  FlatReader Flat;
  const std::vector<double> Numbers;
  std::size_t Next = 0;
};

} // namespace

FaceMesh ReadCells(const FileHeader& file, const Variable& topology) {
  std::vector<StoredMesh> pieces;
  FromBytes(topology.Stored.Encoding, pieces);
  FaceMesh::Lists lists;
  for (const StoredMesh& piece : pieces)
    CellReader(file.Name, piece, lists).Run();
  FaceMesh mesh(std::move(lists));
  if (mesh.Connectivity.empty())
    throw InputError(file.Name, ": its cells have no points.");
  mesh.Complete();
  return mesh;
}

} // namespace sluice
