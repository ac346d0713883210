#include "Core/Output/VtkXml.h"

#include "Core/Base/Buffer.h"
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

/// Collective: one file for all ranks' pieces. Each has some.
void WriteTogether(const Communicator& ranks, const std::vector<Piece>& pieces, const Box& extent,
                   const std::string& path, int threads) {
  const std::string element = VtkFileTypeOf(pieces[0].Kind).Element;
  XmlText xml;
  if (ranks.Rank() == 0) {
    MeshDescriptor whole = pieces[0];
    whole.Extent = extent;
    xml.Add(Text(StartOfVtkPiece(element), '<', element, AttributesOfWhole(whole), ">\n"));
    AddSection({"FieldData", pieces[0].FieldData}, xml);
  }
  for (const Piece& piece : pieces) {
    xml.Add(Text("<Piece", AttributesOfPiece(piece), ">\n"));
    for (const ArraySection& section : SectionsOf(piece))
      AddSection(section, xml);
    for (const CellList& cells : piece.Cells)
      AddSection(SectionOf(cells), xml);
    xml.Add("</Piece>\n");
  }
  if (ranks.Rank() == ranks.Size() - 1)
    xml.Add(Text("</", element, ">\n</VTKFile>\n"));
  xml.Write(ranks, path, threads);
}

/// What some pieces are together.
struct PieceSummary {
  PieceSummary() = default;
  explicit PieceSummary(const std::vector<Piece>& pieces) {
    for (const Piece& piece : pieces) {
      PieceSummary own;
      MeshDescriptor placed = piece;
      placed.Extent = {};
      own.Form = AttributesOfWhole(placed);
      for (const ArraySection& section : SectionsOf(piece))
        for (const DataArray& array : section.Arrays)
          own.Form += section.Name + Declaration(array);
      own.Extent = piece.IsGrid() ? piece.Extent : Box();
      own.GridCells = piece.IsGrid() ? piece.CellCount() : 0;
      own.Bytes = piece.Bytes();
      own.Count = 1;
      Merge(own);
    }
  }

  void Merge(const PieceSummary& other) {
    Form = Count == 0 ? other.Form : Form;
    Alike = Alike && other.Alike && (other.Count == 0 || Form == other.Form);
    Extent = Enclose(Extent, other.Extent);
    GridCells += other.GridCells;
    Bytes += other.Bytes;
    Count += other.Count;
  }

  /// VTK reads a file's pieces into the arrays of its first, and a grid's as one box.
  bool FitOneFile() const {
    return Alike && (Extent.Empty() || CellsOf(Extent).Count() == GridCells);
  }

  std::string Form;
  bool Alike = true;
  Box Extent;
  Index GridCells = 0;
  Index Bytes = 0;
  Index Count = 0;
  SLUICE_SERIALIZE(Form, Alike, Extent, GridCells, Bytes, Count);
};

PieceSummary SummarizeOver(const Communicator& ranks, const std::vector<Piece>& mine) {
  PieceSummary all(mine);
  AllReduceValue(ranks, all,
                 [](PieceSummary& own, const PieceSummary& other) { own.Merge(other); });
  return all;
}

/// The first of the ranks that share a file with this one. They are halved as grids are split, so
/// that a group has a box.
int GroupOf(const Communicator& ranks, Index bytes) {
  constexpr Index mostBytes = 64 * MiB;
  int first = 0;
  for (int count = ranks.Size(); count > 1 && bytes > mostBytes; bytes /= 2) {
    const bool lower = ranks.Rank() < first + count / 2;
    first += lower ? 0 : count / 2;
    count = lower ? count / 2 : count - count / 2;
  }
  return first;
}

/// Collective: all ranks' files on rank 0.
VtkFiles GatherFiles(const Communicator& ranks, VtkFiles files) {
  ReduceValue(ranks, files, [](VtkFiles& own, const VtkFiles& theirs) {
    own.insert(own.end(), theirs.begin(), theirs.end());
  });
  return files;
}

/// VTK's readers of parallel files copy these strings as bytes, and crash when they free them.
bool BreaksParallelReader(const Piece& piece) {
  return AnyOf(piece.Arrays, [&](const DataArray& array) {
    return array.Type == NumberType::Text &&
           (piece.IsGrid() || (array.OnCells && piece.Kind != MeshKind::Unstructured));
  });
}

std::string VtkMultiPieceFile(const VtkFiles& files) {
  std::string content;
  for (std::size_t i = 0; i < files.size(); ++i)
    content += Text("    <DataSet", XmlAttribute("index", Text(i)),
                    XmlAttribute("file", files[i].first), "/>\n");
  return VtkXmlFile("vtkMultiBlockDataSet", "",
                    Text("  <Piece index=\"0\">\n", content, "  </Piece>\n"));
}

/// Collective: writes the file that lists rank 0's `files`. Some rank has a `model`.
void WriteParallelFile(const Communicator& ranks, const VtkFileType& type,
                       std::optional<Piece> model, VtkFiles files, const std::string& folder,
                       const std::string& stem) {
  const auto first = static_cast<int>(ranks.Least(model ? ranks.Rank() : ranks.Size()));
  std::map<int, VtkFiles> letters;
  if (ranks.Rank() == 0)
    letters[first] = std::move(files);
  letters = RouteValues(ranks, std::move(letters));
  ranks.RunCollectively([&] {
    if (ranks.Rank() != first)
      return;
    if (BreaksParallelReader(*model))
      return WriteWhole(Text(folder, '/', stem, ".vtm"), VtkMultiPieceFile(letters[0]));
    for (const auto& file : letters[0])
      model->Extent = Enclose(model->Extent, file.second);
    WriteWhole(Text(folder, '/', stem, ".p", type.Extension),
               VtkParallelFile(type.Element, *model, letters[0]));
  });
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
  WriteTogether({}, {piece}, piece.Extent, path, threads);
}

VtkFiles WriteVtkPieces(const Communicator& ranks, const std::vector<Piece>& mine,
                        const std::string& folder, const std::string& stem, int threads) {
  const PieceSummary all = SummarizeOver(ranks, mine);
  const Communicator group = ranks.Split(mine.empty() ? ranks.Size() : GroupOf(ranks, all.Bytes));
  const PieceSummary ours = SummarizeOver(group, mine);
  VtkFiles files;
  ranks.RunCollectively([&] {
    if (mine.empty())
      return;
    const std::string extension = '.' + VtkFileTypeOf(mine[0].Kind).Extension;
    const auto first = static_cast<int>(group.Least(ranks.Rank()));
    if (ours.FitOneFile()) {
      const std::string name = Text(stem, '_', first, extension);
      WriteTogether(group, mine, ours.Extent, folder + '/' + name, threads);
      files.assign(group.Rank() == 0 ? 1 : 0, {name, ours.Extent});
      return;
    }
    for (const Piece& piece : mine) {
      files.emplace_back(Text(stem, '_', ranks.Rank(), '_', files.size(), extension), piece.Extent);
      WriteVtkPiece(piece, folder + '/' + files.back().first, threads);
    }
  });
  return GatherFiles(ranks, std::move(files));
}

std::string VtkParallelFile(const std::string& element, const Piece& model, const VtkFiles& files) {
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

bool VtkPieceFile::CanShareBlock() const {
  return IsPlain && !BreaksParallelReader(Content);
}

void WriteVtkStep(const Communicator& ranks, VtkPieceFile mine, const std::string& folder,
                  const std::string& stem) {
  const auto nameFor = [&](const std::string& suffix) {
    return stem + suffix + '.' + mine.Type.Extension;
  };
  // The steps of a .pvd must be of one type, however many ranks have something of each.
  const bool asBlocks = ranks.Size() > 1 && !ranks.Agree(!BreaksParallelReader(mine.Content));
  const Index count = ranks.Sum(mine.IsEmpty ? 0 : 1);
  if (count == 0 && asBlocks)
    return ranks.RunOnFirstRank(
        [&] { WriteWhole(Text(folder, '/', stem, ".vtm"), VtkMultiPieceFile({})); });
  if (count <= 1 && !asBlocks)
    return ranks.RunCollectively([&] {
      if (count == 0 ? ranks.Rank() == 0 : !mine.IsEmpty)
        mine.Write(mine.Content, folder + '/' + nameFor(""));
    });

  MatchFlags(ranks, mine.Content);
  VtkFiles files;
  if (ranks.Agree(mine.IsEmpty || mine.IsPlain)) {
    files = WriteVtkPieces(ranks, std::vector(mine.IsEmpty ? 0 : 1, mine.Content), folder, stem,
                           ThreadsPerRank());
  } else {
    files.assign(mine.IsEmpty ? 0 : 1, {nameFor(Text('_', ranks.Rank())), mine.Content.Extent});
    ranks.RunCollectively([&] {
      if (!mine.IsEmpty)
        mine.Write(mine.Content, folder + '/' + files[0].first);
    });
    files = GatherFiles(ranks, std::move(files));
  }
  WriteParallelFile(ranks, mine.Type, mine.IsEmpty ? std::nullopt : std::optional(mine.Content),
                    std::move(files), folder, stem);
}

void WriteVtkParts(const Communicator& ranks, const PartMaker& make, const std::string& folder,
                   const std::string& stem) {
  VtkFiles files;
  Piece model;
  const auto write = [&](const Piece& part) {
    if (part.PointCount() == 0)
      return;
    files.emplace_back(
        Text(stem, '_', ranks.Rank(), '-', files.size(), '.', VtkFileTypeOf(part.Kind).Extension),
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
  // The other parts are as large as the budget allows. These may be small, so they share files.
  const std::vector<Piece> rest(last.PointCount() > 0 ? 1 : 0, last);
  const bool hasAny = !files.empty() || !rest.empty();
  model = rest.empty() ? model : last;
  files = GatherFiles(ranks, std::move(files));
  for (auto& shared : WriteVtkPieces(ranks, rest, folder, stem, ThreadsPerRank()))
    files.push_back(std::move(shared));
  WriteParallelFile(ranks, VtkFileTypeOf(model.Kind), hasAny ? std::optional(model) : std::nullopt,
                    std::move(files), folder, stem);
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
