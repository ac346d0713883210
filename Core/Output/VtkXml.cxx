#include "Core/Output/VtkXml.h"

#include "Core/Base/DraftFile.h"
#include "Core/Base/Error.h"
#include "Core/Base/File.h"
#include "Core/Base/Strings.h"
#include "Core/Output/XmlText.h"
#include "Core/Parallel/Resources.h"
#include "Core/Parallel/Values.h"

#include <regex>

namespace sluice {
namespace {

std::string VtkNameOf(NumberType type) {
  return std::array{
      "Int8",  "UInt8",  "Int16",   "UInt16",  "Int32",  "UInt32",
      "Int64", "UInt64", "Float32", "Float64", "String", "Bit"}[static_cast<std::size_t>(type)];
}

std::string Declaration(const DataArray& array) {
  std::string text = XmlAttribute("type", VtkNameOf(array.Type)) +
                     XmlAttribute("Name", array.Name) +
                     XmlAttribute("NumberOfComponents", Text(array.Components));
  for (std::size_t c = 0; c < array.ComponentNames.size(); ++c)
    if (!array.ComponentNames[c].empty())
      text += XmlAttribute(Text("ComponentName", c), array.ComponentNames[c]);
  return text + (array.HoldsIds ? XmlAttribute("IdType", "1") : "");
}

/// An element that holds arrays.
struct ArraySection {
  std::string Name;
  std::vector<DataArray> Arrays;

  std::string Roles() const {
    std::string text;
    for (const DataArray& array : Arrays)
      for (const std::string& role : array.Roles)
        text += XmlAttribute(role, array.Name);
    return text;
  }
};

/// Those that a parallel file declares too. The coordinates are `piece`'s own, not copies.
std::vector<ArraySection> SectionsOf(const Piece& piece) {
  std::vector<ArraySection> sections{{"PointData"}, {"CellData"}};
  if (piece.Kind == MeshKind::Table)
    sections = {{"RowData"}};
  for (const DataArray& array : piece.Arrays)
    sections.at(array.OnCells ? 1 : 0).Arrays.push_back(array);
  if (piece.Points)
    sections.push_back({"Points", {*piece.Points}});
  if (piece.Kind != MeshKind::Rectilinear)
    return sections;
  ArraySection& coordinates = sections.emplace_back(ArraySection{"Coordinates"});
  for (int axis = 0; axis < 3; ++axis) {
    const std::vector<double>& along = piece.Axes[axis];
    coordinates.Arrays.push_back(DataArray::Borrow({std::string(1, "xyz"[axis])}, along.data(),
                                                   static_cast<Index>(along.size())));
  }
  return sections;
}

std::string ElementOf(const CellList& cells) {
  return std::array{"Verts", "Lines", "Strips", "Polys", "Cells"}[cells.Kind];
}

ArraySection SectionOf(const CellList& cells) {
  // A file has where each cell ends.
  const DataArray ends = DataArray::Borrow(
      cells.Offsets, cells.Offsets.Data<std::byte>() + SizeOf(cells.Offsets.Type), cells.Count());
  ArraySection section{ElementOf(cells), {cells.Connectivity, ends}};
  if (cells.Types)
    section.Arrays.push_back(*cells.Types);
  return section;
}

std::string AttributesOfWhole(const MeshDescriptor& mesh) {
  return (mesh.IsGrid() ? XmlNumbers("WholeExtent", ExtentOf(mesh.Extent)) : "") +
         (mesh.Kind == MeshKind::Image
              ? XmlNumbers("Origin", mesh.Origin) + XmlNumbers("Spacing", mesh.Spacing) +
                    XmlNumbers("Direction", mesh.Direction)
              : "");
}

std::string AttributesOfPiece(const Piece& piece) {
  if (piece.IsGrid())
    return XmlNumbers("Extent", ExtentOf(piece.Extent));
  std::string text = XmlAttribute("NumberOfPoints", Text(piece.PointCount()));
  for (const CellList& cells : piece.Cells)
    text += XmlAttribute("NumberOf" + ElementOf(cells), Text(cells.Count()));
  return text;
}

void AddSection(const ArraySection& section, XmlText& xml) {
  xml.Add(Text('<', section.Name, section.Roles(), ">\n"));
  for (const DataArray& array : section.Arrays) {
    const char* element = array.Type == NumberType::Text ? "Array" : "DataArray";
    xml.Add(
        Text('<', element, Declaration(array),
             section.Name == "FieldData" ? XmlAttribute("NumberOfTuples", Text(array.Tuples)) : "",
             " format=\"binary\">\n"));
    xml.AddBinary({array.Data<char>(), static_cast<std::size_t>(array.Bytes)});
    xml.Add(Text("\n</", element, ">\n"));
  }
  xml.Add(Text("</", section.Name, ">\n"));
}

/// Collective. The pieces of a parallel file must have the same arrays, and a piece has flags only
/// if it hides something.
void MatchFlags(const Communicator& ranks, Piece& piece) {
  for (const bool onCells : {false, true})
    if (const bool lacks = !piece.Flags(onCells); !ranks.Agree(lacks) && lacks)
      Invalidate(piece.Add({GhostArrayName, onCells, NumberType::UInt8}).Component(0));
}

} // namespace

VtkFileType VtkFileTypeOf(MeshKind kind) {
  return std::array<VtkFileType, 6>{{{"ImageData", "vti"},
                                     {"RectilinearGrid", "vtr"},
                                     {"StructuredGrid", "vts"},
                                     {"PolyData", "vtp"},
                                     {"UnstructuredGrid", "vtu"},
                                     {"Table", "vtt"}}}[static_cast<std::size_t>(kind)];
}

void WriteVtkPiece(const Piece& piece, const std::string& path, int threads) {
  const std::string element = VtkFileTypeOf(piece.Kind).Element;
  XmlText xml;
  xml.Add(Text(StartOfVtkPiece(element), '<', element, AttributesOfWhole(piece), ">\n"));
  AddSection({"FieldData", piece.FieldData}, xml);
  xml.Add(Text("<Piece", AttributesOfPiece(piece), ">\n"));
  for (const ArraySection& section : SectionsOf(piece))
    AddSection(section, xml);
  for (const CellList& cells : piece.Cells)
    AddSection(SectionOf(cells), xml);
  xml.Add(Text("</Piece>\n</", element, ">\n</VTKFile>\n"));
  xml.Write(path, threads);
}

std::string VtkParallelFile(const std::string& element, const Piece& model,
                            const std::vector<std::pair<std::string, Box>>& files) {
  std::string content;
  for (const ArraySection& section : SectionsOf(model)) {
    content += Text("    <P", section.Name, section.Roles(), ">\n");
    for (const DataArray& array : section.Arrays)
      content += Text("      <PDataArray", Declaration(array), "/>\n");
    content += Text("    </P", section.Name, ">\n");
  }
  for (const auto& [name, extent] : files)
    content += Text("    <Piece", model.IsGrid() ? XmlNumbers("Extent", ExtentOf(extent)) : "",
                    XmlAttribute("Source", name), "/>\n");
  return VtkXmlFile("P" + element, XmlAttribute("GhostLevel", "0") + AttributesOfWhole(model),
                    content);
}

VtkPieceFile::VtkPieceFile(Piece piece)
    : Content(std::move(piece)), Type(VtkFileTypeOf(Content.Kind)),
      IsEmpty(Content.PointCount() + Content.CellCount() == 0),
      Write([](const Piece& content, const std::string& path) {
        WriteVtkPiece(content, path, ThreadsPerRank());
      }) {}

void WriteVtkStep(const Communicator& ranks, VtkPieceFile mine, const std::string& folder,
                  const std::string& stem) {
  const auto nameOf = [&](int rank) { return Text(stem, '_', rank, '.', mine.Type.Extension); };
  const auto pieces = AllGatherValues(ranks, std::pair(mine.IsEmpty, mine.Content.Extent));
  std::vector<std::pair<std::string, Box>> files;
  Box whole;
  int first = 0;
  for (int rank = 0; rank < ranks.Size(); ++rank)
    if (const auto& [isEmpty, extent] = pieces[rank]; !isEmpty) {
      first = files.empty() ? rank : first;
      files.emplace_back(nameOf(rank), extent);
      whole = Enclose(whole, extent);
    }
  if (files.size() <= 1)
    return ranks.RunCollectively([&] {
      if (ranks.Rank() == first)
        mine.Write(mine.Content, Text(folder, '/', stem, '.', mine.Type.Extension));
    });

  MatchFlags(ranks, mine.Content);
  ranks.RunCollectively([&] {
    if (!mine.IsEmpty)
      mine.Write(mine.Content, folder + '/' + nameOf(ranks.Rank()));
  });
  mine.Content.Extent = whole;
  ranks.RunCollectively([&] {
    if (ranks.Rank() == first)
      WriteWhole(Text(folder, '/', stem, ".p", mine.Type.Extension),
                 VtkParallelFile(mine.Type.Element, mine.Content, files));
  });
}

void WriteVtkParts(const Communicator& ranks, const PartMaker& make, const std::string& folder,
                   const std::string& stem) {
  std::vector<std::pair<std::string, Box>> files;
  Piece model;
  const auto write = [&](const Piece& part) {
    if (part.PointCount() == 0)
      return;
    files.emplace_back(
        Text(stem, '_', ranks.Rank(), '_', files.size(), '.', VtkFileTypeOf(part.Kind).Extension),
        part.Extent);
    WriteVtkPiece(part, folder + '/' + files.back().first, ThreadsPerRank());
    model = part;
    model.Cells.clear();
    for (DataArray& array : model.Arrays)
      array.Values.reset();
    if (model.Points)
      model.Points->Values.reset();
  };
  Piece last;
  ranks.RunCollectively([&] { last = make(write); });
  if (ranks.Agree(files.empty()))
    return WriteVtkStep(ranks, VtkPieceFile(std::move(last)), folder, stem);
  ranks.RunCollectively([&] { write(last); });
  const auto all = AllGatherValues(ranks, std::exchange(files, {}));
  for (const auto& theirs : all)
    for (const auto& file : theirs)
      model.Extent = Enclose(model.Extent, files.emplace_back(file).second);
  const VtkFileType type = VtkFileTypeOf(model.Kind);
  ranks.RunCollectively([&] {
    if (FindIf(all, [](const auto& theirs) { return !theirs.empty(); }) - all.begin() ==
        ranks.Rank())
      WriteWhole(Text(folder, '/', stem, ".p", type.Extension),
                 VtkParallelFile(type.Element, model, files));
  });
}

bool IsVtkStepWhole(const std::string& folder, const std::string& name) try {
  const std::string path = folder + '/' + name;
  const bool isList = EndsWith(name, ".vtm") || name.find(".p") != std::string::npos;
  const Index size = std::max<Index>(0, Identify(path).Size);
  std::string text(isList ? size : std::min<Index>(size, 16), 0);
  File::ForReading(path).ReadSome(size - static_cast<Index>(text.size()), text.data(), text.size());
  static const std::regex piece(R"re( (?:Source|file)="([^"]*)")re");
  return EndsWith(Trim(text), "</VTKFile>") &&
         std::all_of(std::sregex_iterator(text.begin(), text.end(), piece), std::sregex_iterator(),
                     [&](const std::smatch& found) { return IsVtkStepWhole(folder, found[1]); });
} catch (const Error&) {
  return false;
}

} // namespace sluice
