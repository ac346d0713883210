// VTK's XML files: images, rectilinear, structured and unstructured grids, their parallel forms,
// and .pvd collections of those.

#include "Core/Formats/Formats.h"
#include "Core/Formats/Pieces/StoredPiece.h"
#include "Core/Formats/Pieces/Xml.h"
#include "Core/Model/DataArray.h"
#include "Core/Model/Geometry.h"

#include <cmath>

namespace sluice {
namespace {

/// One file. Its values may be most of the XML, or no XML at all, so the parser gets the markup
/// alone, with the place of each text in that text's stead.
class VtkFile {
public:
  explicit VtkFile(const std::string& path) : Source(File::ForReading(path)) {
    Model.Path = path;
    Model.Identity = Source.SettledIdentity();
    Document.emplace(Markup(), path);
  }

  XmlElement Root() const { return Document->Root(); }
  std::string Type() const { return Root().Attribute("type"); }

  [[noreturn]] void Refuse(const std::string& cause) const {
    throw InputError(Model.Path, ": ", cause, ".");
  }

  XmlElement Child(const XmlElement& parent, const std::string& name, std::size_t place = 0) const {
    const std::vector<XmlElement> found = parent.Children(name);
    if (place >= found.size())
      Refuse("its " + parent.Name() + " lacks a " + name + ". Copy or write the file again");
    return found[place];
  }

  /// At least `count` finite ones.
  std::vector<double> Numbers(const XmlElement& element, const char* name, std::size_t count,
                              const char* otherwise = "") const {
    std::vector<double> numbers = NumbersIn(element.Attribute(name, otherwise), Model.Path);
    if (numbers.size() < count || !AllOf(numbers, [](double each) { return std::isfinite(each); }))
      Refuse(Text("the ", name, " of its ", element.Name(), " must be ", count, " number(s)"));
    return numbers;
  }

  Index Count(const XmlElement& element, const char* name, const char* otherwise = "") const {
    const double count = Numbers(element, name, 1, otherwise)[0];
    if (count < 0 || count > LongestAxis)
      Refuse(Text("its ", name, " is ", count, ", and ", LongestAxis, " is the most"));
    return static_cast<Index>(count);
  }

  /// With `count` values. Its type is Other if it has no numbers.
  FlatArray ArrayOf(const XmlElement& element, double count) const {
    FlatArray array = Model;
    array.Type = NumberType::Other;
    for (int type = 0; IsNumeric(static_cast<NumberType>(type)); ++type)
      if (Lower(element.Attribute("type")) == NameOf(static_cast<NumberType>(type)))
        array.Type = static_cast<NumberType>(type);
    if (array.Type == NumberType::Other || count == 0)
      return array;
    const std::string format = element.Attribute("format");
    const std::vector<double> place = format == "appended"
                                          ? Numbers(element, "offset", 1)
                                          : NumbersIn(element.Content(), Model.Path);
    if (place.empty() || place[0] < 0 || place[0] > 0x1p50 ||
        (format == "appended" && Appended == 0))
      Refuse("its array " + element.Attribute("Name") + " has no values. It may be cut short");
    array.Form = format == "appended" ? Model.Form
                 : format == "binary" ? FlatArray::Forms::Base64
                                      : FlatArray::Forms::Text;
    array.Offset = static_cast<Index>(place[0]) + (format == "appended" ? Appended : 0);
    array.End = array.Form == FlatArray::Forms::Text ? static_cast<Index>(place.at(1)) : 0;
    const Index room = array.End > 0 ? (array.End - array.Offset + 1) / 2
                                     : BlockTable(Source, array).Bytes / SizeOf(array.Type);
    if (!(count >= 0 && count <= static_cast<double>(room)))
      Refuse(Text("its array ", element.Attribute("Name"), " needs ", count,
                  " values, and has fewer. It may be cut short"));
    array.Count = static_cast<Index>(count);
    return array;
  }

  FlatArray NumbersOf(const XmlElement& element, double count) const {
    FlatArray array = ArrayOf(element, count);
    if (array.Type == NumberType::Other)
      Refuse("its mesh has an array of the type " + element.Attribute("type"));
    return array;
  }

  /// With the file's path, identity and encoding.
  FlatArray Model;

private:
  char At(Index offset) {
    if (offset < PageStart || offset >= PageStart + static_cast<Index>(Page.size())) {
      Page.resize(PageBytes);
      Page.resize(Source.ReadSome(PageStart = offset, Page.data(), Page.size()));
    }
    return Page.empty() ? '\0' : Page[offset - PageStart];
  }

  /// The file's size if there is none.
  Index Find(char wanted, Index offset) {
    for (; offset < Model.Identity.Size; offset = PageStart + std::max<Index>(1, Page.size())) {
      At(offset);
      if (const std::size_t at = Page.find(wanted, offset - PageStart); at != std::string::npos)
        return PageStart + static_cast<Index>(at);
    }
    return Model.Identity.Size;
  }

  std::string TagAt(Index offset) {
    std::string tag;
    for (char quote = 0; offset < Model.Identity.Size && tag.size() < MiB;) {
      const char c = (tag += At(offset++)).back();
      const bool comment = StartsWith(tag, "<!--");
      quote = comment || c == quote ? '\0' : quote == 0 && (c == '"' || c == '\'') ? c : quote;
      if (c == '>' && quote == 0 && (!comment || EndsWith(tag, "-->")))
        break;
    }
    return tag;
  }

  /// The attribute of a start tag.
  std::string AttributeIn(const std::string& tag, const char* name) const {
    return XmlDocument(tag.substr(0, tag.find_last_not_of("/>") + 1) + "/>", Model.Path)
        .Root()
        .Attribute(name);
  }

  void NoteEncoding(const std::string& tag) {
    const std::string compressor = AttributeIn(tag, "compressor");
    Model.BigEndian = AttributeIn(tag, "byte_order") == "BigEndian";
    Model.HeaderBytes = AttributeIn(tag, "header_type") == "UInt64" ? 8 : 4;
    Model.CodecName = Contains(compressor, "ZLib")   ? "zlib"
                      : Contains(compressor, "LZ4")  ? "lz4 block"
                      : Contains(compressor, "LZMA") ? "lzma"
                                                     : "";
    if (Model.CodecName.empty() && !compressor.empty())
      Refuse("its compressor, " + compressor + ", is not known");
  }

  std::string Markup() {
    std::string markup;
    for (Index at = Find('<', 0); at < Model.Identity.Size && markup.size() < 256 * MiB;) {
      const std::string tag = TagAt(at);
      markup += tag;
      at += static_cast<Index>(tag.size());
      if (StartsWith(tag, "<VTKFile"))
        NoteEncoding(tag);
      if (StartsWith(tag, "<AppendedData")) {
        Model.Form = AttributeIn(tag, "encoding") == "raw" ? FlatArray::Forms::Raw
                                                           : FlatArray::Forms::Base64;
        Appended = Find('_', at) + 1;
        return markup + "</AppendedData></VTKFile>";
      }
      while (at < Model.Identity.Size && std::isspace(static_cast<unsigned char>(At(at))))
        ++at;
      if (at >= Model.Identity.Size || At(at) == '<')
        continue;
      FlatArray array = Model;
      array.Form = FlatArray::Forms::Base64;
      array.Offset = at;
      const bool binary = StartsWith(tag, "<DataArray") && Model.HeaderBytes > 0 &&
                          AttributeIn(tag, "format") == "binary";
      at = Find('<', binary ? std::max(at, BlockTable(Source, array).End - 4) : at);
      markup += Text(array.Offset, ' ', at, ' ');
    }
    return markup;
  }

  const File Source;
  std::string Page;
  Index PageStart = 0;
  /// Where the appended data start; 0 if there are none.
  Index Appended = 0;
  std::optional<XmlDocument> Document;
};

void AddCells(const VtkFile& file, const XmlElement& piece, StoredMesh& mesh) {
  mesh.Kind = StoredMesh::Kinds::Cells;
  mesh.PointCount = file.Count(piece, "NumberOfPoints");
  mesh.CellCount = file.Count(piece, "NumberOfCells");
  if (mesh.CellCount == 0)
    return;
  const std::vector<XmlElement> lists = file.Child(piece, "Cells").Children();
  const auto listNamed = [&](const char* name, double count) {
    const auto found =
        FindIf(lists, [&](const XmlElement& each) { return each.Attribute("Name") == name; });
    if (found == lists.end())
      file.Refuse(Text("its cells have no ", name));
    return file.NumbersOf(*found, count);
  };
  mesh.Ends = listNamed("offsets", static_cast<double>(mesh.CellCount));
  mesh.Types = listNamed("types", static_cast<double>(mesh.CellCount));
  mesh.Connectivity =
      listNamed("connectivity", FlatReader().Numbers(*mesh.Ends, mesh.CellCount - 1, 1)[0]);
}

void AddGrid(const VtkFile& file, const XmlElement& whole, const XmlElement& piece,
             StoredMesh& mesh) {
  const std::vector<double> extent = file.Numbers(piece, "Extent", 6);
  if (!AllOf(extent, [](double index) { return std::abs(index) < LongestAxis / 2.0; }))
    file.Refuse("its Extent is too large");
  for (std::size_t a = 0; a < 3; ++a) {
    mesh.Extent.Lo[a] = static_cast<Index>(extent[2 * a]);
    mesh.Extent.Hi[a] = static_cast<Index>(extent[2 * a + 1]) + 1;
  }
  if (mesh.Extent.Empty())
    mesh.Extent = {};
  mesh.Kind =
      whole.Name() == "StructuredGrid" ? StoredMesh::Kinds::Points : StoredMesh::Kinds::Axes;
}

void AddAxes(const VtkFile& file, const XmlElement& whole, const XmlElement& piece,
             StoredMesh& mesh) {
  const char* identity = "1 0 0 0 1 0 0 0 1";
  if (file.Numbers(whole, "Direction", 9, identity) != NumbersIn(identity, ""))
    file.Refuse("the image is turned, by its Direction. Use ParaView's own reader; Sluice's "
                "filters take its output");
  const std::vector<double> origin = file.Numbers(whole, "Origin", 3, "0 0 0");
  const std::vector<double> spacing = file.Numbers(whole, "Spacing", 3, "1 1 1");
  for (int a = 0; a < 3; ++a)
    if (whole.Name() == "RectilinearGrid")
      mesh.Axes[a] = FlatReader().Numbers(
          file.NumbersOf(file.Child(file.Child(piece, "Coordinates"), "DataArray", a),
                         static_cast<double>(mesh.Extent.Size(a))));
    else
      for (Index i = mesh.Extent.Lo[a]; i < mesh.Extent.Hi[a]; ++i)
        mesh.Axes[a].push_back(origin[a] + static_cast<double>(i) * spacing[a]);
}

StoredPiece PieceIn(const VtkFile& file, const XmlElement& whole, const XmlElement& element) {
  StoredPiece piece;
  StoredMesh& mesh = piece.Mesh;
  whole.Name() == "UnstructuredGrid" ? AddCells(file, element, mesh)
                                     : AddGrid(file, whole, element, mesh);
  const auto countOf = [&](bool onCells) {
    const Index3 shape = mesh.Shape(onCells);
    return BytesOf({shape.begin(), shape.end()}, NumberType::Int8);
  };
  if (countOf(true) == 0)
    return piece;
  for (const bool onCells : {false, true})
    for (const XmlElement& data : element.Children(onCells ? "CellData" : "PointData"))
      for (const XmlElement& each : data.Children("DataArray")) {
        const Index width = std::max<Index>(1, file.Count(each, "NumberOfComponents", "1"));
        const std::string name = each.Attribute("Name", "array");
        const FlatArray array = file.ArrayOf(each, countOf(onCells) * static_cast<double>(width));
        if (array.Type != NumberType::Other)
          piece.Arrays.push_back(
              {name, onCells, {{array, width, 0, width}}, name == data.Attribute("Vectors")});
        if (array.Type != NumberType::Other && onCells && name == GhostArrayName &&
            mesh.Kind == StoredMesh::Kinds::Cells)
          mesh.Ghosts = array;
      }
  if (mesh.Kind == StoredMesh::Kinds::Axes && piece.Arrays.empty())
    return {};
  if (mesh.Kind == StoredMesh::Kinds::Axes) {
    AddAxes(file, whole, element, mesh);
    return piece;
  }
  const FlatArray points =
      file.NumbersOf(file.Child(file.Child(element, "Points"), "DataArray"), 3 * countOf(false));
  mesh.Points = {{points, 3, 0}, {points, 3, 1}, {points, 3, 2}};
  return piece;
}

/// Those of a file, or of the files that it lists, which are noted in `header`.
void AddPieces(const VtkFile& file, bool mayList, std::vector<StoredPiece>& pieces,
               FileHeader& header) {
  const std::string type = file.Type();
  const bool lists = mayList && StartsWith(type, "P") && type != "PolyData";
  if (!IsOneOf(type.substr(lists ? 1 : 0),
               {"ImageData", "RectilinearGrid", "StructuredGrid", "UnstructuredGrid"}))
    file.Refuse("it holds " + type +
                ", and no grid. Use ParaView's own reader; Sluice's filters take its output");
  if (file.Model.Path != header.Name)
    header.Linked[file.Model.Path] = file.Model.Identity;
  const XmlElement whole = file.Child(file.Root(), type);
  for (const XmlElement& piece : whole.Children("Piece"))
    if (!lists)
      pieces.push_back(PieceIn(file, whole, piece));
    else if (!piece.Attribute("Source").empty())
      AddPieces(VtkFile(PathBeside(file.Model.Path, piece.Attribute("Source"))), false, pieces,
                header);
  for (const XmlElement& data : whole.Children("FieldData"))
    for (const XmlElement& each : data.Children("DataArray"))
      if (IsOneOf(each.Attribute("Name"), {"TimeValue", "TIME"}) && !lists &&
          each.Attribute("NumberOfTuples") == "1" && StartsWith(each.Attribute("type"), "Float"))
        header.Attrs.Set("time", FlatReader().Numbers(file.NumbersOf(each, 1)));
}

/// A step that is one file is scanned later, by any rank.
void AddSteps(const VtkFile& file, FileHeader& header) {
  std::map<std::optional<double>, std::vector<std::string>> steps;
  for (const XmlElement& each : file.Child(file.Root(), "Collection").Children("DataSet"))
    steps[each.Attribute("timestep").empty() ? std::nullopt
                                             : std::optional(file.Numbers(each, "timestep", 1)[0])]
        .push_back(PathBeside(header.Name, each.Attribute("file")));
  if (steps.empty())
    file.Refuse("it has no steps yet");
  const FileHeader model = header;
  for (const auto& [time, paths] : steps) {
    Member& member =
        header.Members.emplace_back(Member{paths.size() == 1 ? paths[0] : "", nullptr, time});
    if (paths.size() == 1)
      continue;
    member.Header = std::make_shared<FileHeader>(model);
    std::vector<StoredPiece> pieces;
    for (const std::string& path : paths)
      AddPieces(VtkFile(path), true, pieces, *member.Header);
    PieceJoiner().Join(pieces, false, *member.Header);
    header.Linked.insert(member.Header->Linked.begin(), member.Header->Linked.end());
  }
}

bool IsVtkXml(const ByteStore& /*file*/, const std::string& head) {
  return Contains(std::string_view(head).substr(0, 2 * KiB), "<VTKFile") && head.find('<') < 64;
}

void ScanVtkXml(const ByteStore& source, const std::string& /*head*/, FileHeader& header) {
  const VtkFile file(RequireLocal(source, "VTK XML").Path());
  header.FormatName = VtkXmlFiles.Name;
  if (file.Type() == "Collection")
    return AddSteps(file, header);
  std::vector<StoredPiece> pieces;
  AddPieces(file, true, pieces, header);
  PieceJoiner().Join(pieces, true, header);
}

} // namespace

const Format VtkXmlFiles{".vti .vtr .vts .vtu .pvti .pvtr .pvts .pvtu .pvd", IsVtkXml, ScanVtkXml,
                         "VTK XML", OpenAssembledChunks};

} // namespace sluice
