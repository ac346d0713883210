// XDMF 2 and 3: XML that says which arrays of HDF5 or raw files make a grid, and at what time.

#include "Core/Formats/Formats.h"
#include "Core/Formats/Pieces/XdmfCells.h"
#include "Core/Formats/Pieces/XdmfItems.h"
#include "Core/Model/Geometry.h"

#include <cmath>

namespace sluice {
namespace {

class XdmfScanner {
public:
  explicit XdmfScanner(FileHeader& header) : Header(header), Items(header) {}

  void Scan() {
    const FileHeader model = Header;
    for (const XmlElement& domain : Items.Children(Items.RootOf(Header.Name), "Domain"))
      for (const XmlElement& grid : Items.Children(domain, "Grid"))
        AddGrid(grid, std::nullopt, 0);
    if (Steps.empty() && !Header.Notes.empty())
      throw InputError(Header.Notes[0], " Use ParaView's own reader.");
    if (Steps.empty())
      Items.Refuse("it has no grid with an attribute on its nodes or cells");
    PieceJoiner joiner;
    for (const auto& [time, pieces] : Steps) {
      const auto step = std::make_shared<FileHeader>(model);
      step->Notes = Header.Notes;
      NoteFiles(pieces, *step);
      joiner.Join(pieces, false, *step);
      UseOwnChunks(pieces, *step);
      Header.Members.push_back({"", step, time});
    }
  }

private:
  /// The file of the first array is read as any other, and the rest through the ChunkReader.
  static void NoteFiles(const std::vector<StoredPiece>& pieces, FileHeader& step) {
    const auto note = [&](const FlatArray& array) {
      if (array.Path.empty())
        return;
      if (step.Path == step.Name)
        std::tie(step.Path, step.Identity) = std::pair(array.Path, array.Identity);
      else if (array.Path != step.Path)
        step.Linked[array.Path] = array.Identity;
    };
    for (const StoredPiece& piece : pieces) {
      for (const StoredPiece::Array& array : piece.Arrays)
        for (const ArrayPart& part : array.Parts)
          note(part.Of);
      for (const ArrayPart& along : piece.Mesh.Points)
        note(along.Of);
      note(piece.Mesh.Connectivity);
    }
  }

  /// Threads then inflate the chunks of a dataset, with no lock.
  void UseOwnChunks(const std::vector<StoredPiece>& pieces, FileHeader& step) const {
    for (const StoredPiece::Array& array :
         pieces.size() == 1 ? pieces[0].Arrays : std::vector<StoredPiece::Array>()) {
      const FlatArray& flat = array.Parts[0].Of;
      Variable* variable = step.Find(array.Name);
      if (variable && array.Parts.size() == 1 && flat.Form == FlatArray::Forms::Hdf5 &&
          flat.Slab[0].empty() && flat.Path == step.Path && flat.Shape == variable->Shape &&
          !variable->Attrs.Find("axis")) {
        variable->Stored = Items.DatasetOf(flat)->Stored;
        variable->Stored.Dataset = flat.Dataset;
      }
    }
  }

  std::vector<double> TimesOf(const XmlElement& grid) {
    const std::vector<XmlElement> times = Items.Children(grid, "Time");
    const std::string kind =
        times.empty() ? ""
                      : Lower(times[0].Attribute("TimeType", times[0].Attribute("Type", "single")));
    std::vector<double> values;
    if (kind == "list" || kind == "hyperslab")
      values = Items.NumbersOf(Items.Child(times[0], "DataItem"), kind == "list" ? 1 : 2);
    else if (kind == "single")
      values = NumbersIn(times[0].Attribute("Value"), Header.Name);
    if (kind == "hyperslab") {
      const auto [first, step] = std::pair(values[0], values[1]);
      values.resize(Items.Children(grid, "Grid").size());
      for (std::size_t i = 0; i < values.size(); ++i)
        values[i] = first + step * static_cast<double>(i);
    }
    if (!AllOf(values, [](double time) { return std::isfinite(time); }))
      Items.Refuse("a Time is no number");
    return values;
  }

  void AddGrid(const XmlElement& grid, std::optional<double> time, int depth) {
    if (depth > 16 || ++Grids > 1'000'000)
      Items.Refuse("it has too many grids");
    const std::string kind = Lower(grid.Attribute("GridType", "uniform"));
    const bool temporal =
        kind == "collection" && Lower(grid.Attribute("CollectionType")) == "temporal";
    const std::vector<double> times = TimesOf(grid);
    time = temporal || times.empty() ? time : times[0];
    if (kind == "subset")
      Items.Refuse("it has a Grid that is a Subset, which is not read. Use ParaView's own reader");
    if (kind == "uniform")
      return AddPiece(grid, time);
    std::size_t number = 0;
    for (const XmlElement& child : Items.Children(grid, "Grid")) {
      AddGrid(child,
              !temporal               ? time
              : number < times.size() ? times[number]
                                      : static_cast<double>(number),
              depth + 1);
      ++number;
    }
  }

  void AddPiece(const XmlElement& grid, std::optional<double> time) {
    const std::vector<XmlElement> attributes = Items.Children(grid, "Attribute");
    if (attributes.empty())
      return;
    StoredPiece piece;
    const XmlElement topology = Items.Child(grid, "Topology");
    const XmlElement geometry = Items.Child(grid, "Geometry");
    const std::string kind = Lower(topology.Attribute("TopologyType", topology.Attribute("Type")));
    EndsWith(kind, "mesh") ? AddStructured(topology, geometry, piece.Mesh)
                           : AddCells(kind, topology, geometry, piece.Mesh);
    for (const XmlElement& attribute : attributes) {
      const std::string centre = Lower(attribute.Attribute("Center", "node"));
      const std::string name = attribute.Attribute("Name", "array");
      const Index tuples = Box{{}, piece.Mesh.Shape(centre == "cell")}.Count();
      if (centre == "grid" || tuples == 0)
        continue;
      std::vector<ArrayPart> parts;
      if (centre == "node" || centre == "cell")
        parts = Items.ComponentsOf(Items.Child(attribute, "DataItem"), tuples, "attribute " + name);
      if (const std::string note =
              Text(Header.Name, ": left out ", name,
                   ", which is a function, as of finite elements, or is not on nodes or cells.");
          !parts.empty())
        piece.Arrays.push_back({name, centre == "cell", std::move(parts)});
      else if (!IsIn(note, Header.Notes))
        Header.Notes.push_back(note);
    }
    if (!piece.Arrays.empty())
      Steps[time].push_back(std::move(piece));
  }

  static std::string KindOf(const XmlElement& geometry) {
    return Lower(geometry.Attribute("GeometryType", geometry.Attribute("Type", "xyz")));
  }

  /// Gives their number.
  Index AddPoints(const XmlElement& geometry, StoredMesh& mesh) {
    const std::string kind = KindOf(geometry);
    if (!IsOneOf(kind, {"xyz", "xy", "x_y_z", "x_y"}))
      Items.Refuse("its Geometry " + kind + " does not fit its Topology");
    const bool apart = Contains(kind, "_");
    const Index axes = Contains(kind, "z") ? 3 : 2;
    for (Index a = 0; a < axes; ++a)
      mesh.Points.push_back({Items.ArrayOf(Items.Child(geometry, "DataItem", apart ? a : 0)),
                             apart ? 1 : axes, apart ? 0 : a});
    const Index count = mesh.Points[0].Of.Count / mesh.Points[0].Width;
    if (!AllOf(mesh.Points,
               [&](const ArrayPart& along) { return along.Of.Count == count * along.Width; }))
      Items.Refuse("the coordinates of its Geometry do not make whole points");
    return count;
  }

  /// XDMF lists sizes, origins and spacings from z to x.
  void AddStructured(const XmlElement& topology, const XmlElement& geometry, StoredMesh& mesh) {
    Indices sizes = Items.SizesIn(
        topology, topology.Attribute("Dimensions").empty() ? "NumberOfElements" : "Dimensions");
    const std::size_t rank = sizes.size();
    if (rank < 2 || rank > 3 ||
        !AllOf(sizes, [](Index size) { return size >= 1 && size <= LongestAxis / 64; }))
      Items.Refuse("its Topology has the Dimensions \"" + Join(sizes, " ") +
                   "\". It needs two or three, of up to a million");
    mesh.Extent = {{}, {sizes[rank - 1], sizes[rank - 2], rank == 3 ? sizes[0] : 1}};
    const std::string kind = KindOf(geometry);
    const bool even = StartsWith(kind, "origin");
    if (!even && !StartsWith(kind, "vx")) {
      mesh.Kind = StoredMesh::Kinds::Points;
      if (const Index count = AddPoints(geometry, mesh); count != mesh.Extent.Count())
        Items.Refuse(
            Text("its Geometry has ", count, " points, and its Topology ", mesh.Extent.Count()));
      return;
    }
    for (std::size_t a = 0; a < 3; ++a) {
      std::vector<double>& axis = mesh.Axes[a];
      const Index size = mesh.Extent.Hi[a];
      if (a == 2 && !EndsWith(kind, "z")) {
        axis = {0};
      } else if (!even) {
        axis = Items.NumbersOf(Items.Child(geometry, "DataItem", a), size);
      } else {
        const auto along = [&](std::size_t item) {
          return Items.NumbersOf(Items.Child(geometry, "DataItem", item), static_cast<Index>(a) + 1)
              .rbegin()[static_cast<Index>(a)];
        };
        const auto [origin, spacing] = std::pair(along(0), along(1));
        for (Index i = 0; i < size; ++i)
          axis.push_back(origin + spacing * static_cast<double>(i));
      }
      if (static_cast<Index>(axis.size()) != size)
        Items.Refuse(Text("its Geometry has ", axis.size(), " values of ", "xyz"[a],
                          ", and its Topology ", size));
    }
  }

  void AddCells(std::string kind, const XmlElement& topology, const XmlElement& geometry,
                StoredMesh& mesh) {
    for (const auto& [brief, full] : {std::pair("tri_", "triangle_"),
                                      {"quad_", "quadrilateral_"},
                                      {"tet_", "tetrahedron_"},
                                      {"hex_", "hexahedron_"}})
      kind = StartsWith(kind, brief) ? full + kind.substr(kind.find('_') + 1) : kind;
    const auto* known = FindIf(XdmfCells, [&](const XdmfCell& each) { return each.Name == kind; });
    if ((known == XdmfCells.end() && kind != "mixed") || !topology.Attribute("Order").empty())
      Items.Refuse("its Topology, " + kind + ", is not read. Use ParaView's own reader");
    mesh.Kind = StoredMesh::Kinds::Cells;
    mesh.PointCount = AddPoints(geometry, mesh);
    mesh.Connectivity = Items.ArrayOf(Items.Child(topology, "DataItem"));
    mesh.CellType = known == XdmfCells.end() ? 0 : known->VtkType;
    const auto first = [&](const char* name, Index otherwise) {
      const Indices sizes = Items.SizesIn(topology, name);
      return sizes.empty() ? otherwise : sizes[0];
    };
    mesh.FirstNumber = first("BaseOffset", 0);
    const Index corners = known == XdmfCells.end() ? 0
                          : known->Corners > 0     ? known->Corners
                                                   : first("NodesPerElement", 0);
    mesh.CellCount = corners > 0 ? mesh.Connectivity.Count / corners
                                 : first("NumberOfElements", first("Dimensions", -1));
    if (mesh.CellCount < 0 || std::max(mesh.CellCount, mesh.PointCount) > LongestAxis ||
        mesh.Connectivity.Count > 32 * LongestAxis)
      Items.Refuse(Text("its Topology must tell its NumberOfElements, and may have up to ",
                        LongestAxis, " cells and points"));
  }

  FileHeader& Header;
  XdmfItems Items;
  std::map<std::optional<double>, std::vector<StoredPiece>> Steps;
  Index Grids = 0;
};

bool IsXdmf(const ByteStore& /*file*/, const std::string& head) {
  return Contains(head, "<Xdmf") && head.find('<') < 64;
}

void ScanXdmf(const ByteStore& file, const std::string& /*head*/, FileHeader& header) {
  RequireLocal(file, "XDMF");
  header.FormatName = XdmfFiles.Name;
  XdmfScanner(header).Scan();
}

} // namespace

const Format XdmfFiles{".xmf .xdmf .xmf2 .xmf3 .xdmf2 .xdmf3", IsXdmf, ScanXdmf, "XDMF",
                       OpenAssembledChunks};

} // namespace sluice
