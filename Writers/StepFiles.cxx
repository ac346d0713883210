#include "Writers/StepFiles.h"

#include "Core/Base/Error.h"
#include "Core/Base/File.h"
#include "Core/Base/Strings.h"
#include "Core/Output/XmlText.h"
#include "Core/Parallel/Values.h"
#include "Executive/GridPieces.h"
#include "Readers/Arrays.h"
#include "Writers/PieceFile.h"

#include <vtkDataSetAttributes.h>
#include <vtkInformation.h>
#include <vtkMultiBlockDataSet.h>
#include <vtkPartitionedDataSet.h>
#include <vtkPartitionedDataSetCollection.h>
#include <vtkPointSet.h>
#include <vtkRectilinearGrid.h>

#include <regex>

namespace sluice {
namespace {

/// What a parallel file says of the arrays that its pieces have.
std::string DeclareArrays(vtkDataObject* piece) {
  std::string text;
  const auto line = [](vtkAbstractArray* array, const char* name) {
    return name ? Text("      <PDataArray", DeclareArray(array, name), "/>\n") : "";
  };
  const auto element = [&](const char* name, const std::string& roles, const std::string& content) {
    text += Text("    <", name, roles, ">\n", content, "    </", name, ">\n");
  };
  for (const auto& [place, name] :
       {std::pair(vtkDataObject::POINT, "PPointData"), std::pair(vtkDataObject::CELL, "PCellData"),
        std::pair(vtkDataObject::ROW, "PRowData")})
    if (vtkDataSetAttributes* arrays = piece->GetAttributes(place)) {
      std::string content;
      for (int i = 0; i < arrays->GetNumberOfArrays(); ++i)
        content += line(arrays->GetAbstractArray(i), arrays->GetArrayName(i));
      element(name, DeclareRoles(arrays), content);
    }
  if (auto* points = vtkPointSet::SafeDownCast(piece))
    element("PPoints", "", line(points->GetPoints()->GetData(), "Points"));
  if (auto* grid = vtkRectilinearGrid::SafeDownCast(piece))
    element("PCoordinates", "",
            line(grid->GetXCoordinates(), "x") + line(grid->GetYCoordinates(), "y") +
                line(grid->GetZCoordinates(), "z"));
  return text;
}

bool HasContent(vtkDataObject* piece) {
  return piece->GetNumberOfElements(vtkDataObject::POINT) +
             piece->GetNumberOfElements(vtkDataObject::CELL) +
             piece->GetNumberOfElements(vtkDataObject::ROW) >
         0;
}

/// Collective. The pieces of a parallel file must have the same arrays, and a piece has flags only
/// if it hides something.
void MatchFlags(const Communicator& ranks, vtkDataObject* piece) {
  for (const int place : {vtkDataObject::POINT, vtkDataObject::CELL}) {
    vtkDataSetAttributes* arrays = piece->GetAttributes(place);
    const bool lacks = !arrays || !FlagsOf(arrays);
    if (ranks.Agree(lacks) || !lacks || !arrays)
      continue;
    const auto flags = NewArray(VTK_UNSIGNED_CHAR, vtkDataSetAttributes::GhostArrayName(), 1,
                                piece->GetNumberOfElements(place));
    flags->Fill(0);
    arrays->AddArray(flags);
  }
}

void WritePieces(const Communicator& ranks, vtkDataObject* data, const std::string& folder,
                 const std::string& stem) {
  vtkSmartPointer<vtkDataObject> piece;
  std::string extension;
  ranks.Together([&] {
    piece = WithoutGhosts(data);
    extension = ExtensionFor(piece);
  });
  const std::vector<bool> full = AllGatherValues(ranks, HasContent(piece));
  const auto first = static_cast<int>(std::find(full.begin(), full.end(), true) - full.begin());
  if (std::count(full.begin(), full.end(), true) <= 1)
    return ranks.Together([&] {
      if (ranks.Rank() == first % ranks.Size())
        WritePiece(piece, Text(folder, '/', stem, '.', extension));
    });

  MatchFlags(ranks, piece);
  const std::optional<GridSurvey> grid =
      AsGrid(piece) ? std::optional(Survey(ranks, AsGrid(piece))) : std::nullopt;
  std::string content = ranks.Rank() == first ? DeclareArrays(piece) : "";
  const auto nameOf = [&](int rank) { return Text(stem, '_', rank, '.', extension); };
  ranks.Together([&] {
    if (full[ranks.Rank()])
      WritePiece(piece, folder + '/' + nameOf(ranks.Rank()));
  });
  ranks.Together([&] {
    if (ranks.Rank() != first)
      return;
    for (int rank = 0; rank < ranks.Size(); ++rank)
      if (full[rank])
        content += Text("    <Piece", grid ? XmlNumbers("Extent", ExtentOf(grid->Own[rank])) : "",
                        " Source=\"", nameOf(rank), "\"/>\n");
    const std::string attributes = XmlAttribute("GhostLevel", "0") + DeclareImage(piece) +
                                   (grid ? XmlNumbers("WholeExtent", ExtentOf(grid->Whole)) : "");
    WriteWhole(Text(folder, '/', stem, ".p", extension),
               VtkXmlFile("P" + ElementFor(piece), attributes, content));
  });
}

/// A tree of blocks as a .vtm file. All ranks have the same tree, down to the blocks that are cut
/// into pieces.
class BlockFiles {
public:
  BlockFiles(const Communicator& ranks, std::string folder, std::string stem)
      : Ranks(ranks), Folder(std::move(folder)), Stem(std::move(stem)) {}

  void Write(vtkDataObject* root) {
    Ranks.Together([&] { Walk(root, "", true); });
    Files = AllGatherValues(Ranks, Written);
    Ranks.Together([&] {
      if (Ranks.Rank() != 0)
        return;
      std::map<std::string, std::vector<std::string>> listed;
      for (const auto& theirs : Files)
        for (const auto& [place, name] : theirs)
          listed[place].push_back(name);
      Listed = std::move(listed);
      const std::string content = Walk(root, "", false);
      if (!Listed.empty())
        throw InputError(Folder, ": the ranks have different trees of blocks. Use Merge Blocks.");
      WriteWhole(Text(Folder, '/', Stem, ".vtm"), VtkXmlFile("vtkMultiBlockDataSet", "", content));
    });
  }

private:
  struct Child {
    vtkDataObject* Data;
    vtkInformation* Facts;
  };

  static std::optional<std::vector<Child>> ChildrenOf(vtkDataObject* node) {
    std::vector<Child> children;
    if (auto* blocks = vtkMultiBlockDataSet::SafeDownCast(node))
      for (unsigned i = 0; i < blocks->GetNumberOfBlocks(); ++i)
        children.push_back(
            {blocks->GetBlock(i), blocks->HasMetaData(i) ? blocks->GetMetaData(i) : nullptr});
    else if (auto* sets = vtkPartitionedDataSetCollection::SafeDownCast(node))
      for (unsigned i = 0; i < sets->GetNumberOfPartitionedDataSets(); ++i)
        children.push_back({sets->GetPartitionedDataSet(i),
                            sets->HasMetaData(i) ? sets->GetMetaData(i) : nullptr});
    else
      return std::nullopt;
    return children;
  }

  /// Writes this rank's pieces under `node`, or else gives the XML for all ranks'.
  std::string Walk(vtkDataObject* node, const std::string& place, bool writes) {
    const std::vector<Child> children =
        ChildrenOf(node).value_or(std::vector{Child{node, nullptr}});
    std::string text;
    for (std::size_t i = 0; i < children.size(); ++i) {
      const auto [child, facts] = children[i];
      const std::string below = Text(place, '_', i);
      const char* name = facts ? facts->Get(vtkCompositeDataSet::NAME()) : nullptr;
      const std::string attributes =
          XmlAttribute("index", Text(i)) + (name ? XmlAttribute("name", name) : "");
      if (ChildrenOf(child))
        text += Text("<Block", attributes, ">\n", Walk(child, below, writes), "</Block>\n");
      else if (writes)
        WriteLeaf(child, below);
      else
        text += ListLeaf(below, attributes);
    }
    return text;
  }

  void WriteLeaf(vtkDataObject* leaf, const std::string& place) {
    int number = 0;
    for (vtkDataObject* each : vtkCompositeDataSet::GetDataSets<vtkDataObject>(leaf))
      if (const auto piece = WithoutGhosts(each); HasContent(piece)) {
        const std::string name =
            Text(Stem, place, '-', Ranks.Rank(), '-', number++, '.', ExtensionFor(piece));
        WritePiece(piece, Folder + '/' + name);
        Written.emplace_back(place, name);
      }
  }

  std::string ListLeaf(const std::string& place, const std::string& attributes) {
    const std::vector<std::string> names = Listed[place];
    Listed.erase(place);
    if (names.size() <= 1)
      return Text("<DataSet", attributes, names.empty() ? "" : " file=\"" + names[0] + '"', "/>\n");
    std::string text;
    for (std::size_t i = 0; i < names.size(); ++i)
      text += Text("<DataSet index=\"", i, "\" file=\"", names[i], "\"/>\n");
    return Text("<Piece", attributes, ">\n", text, "</Piece>\n");
  }

  /// The place of a block in the tree, and the file of one of its pieces.
  using Entries = std::vector<std::pair<std::string, std::string>>;

  const Communicator& Ranks;
  const std::string Folder;
  const std::string Stem;
  Entries Written;
  std::vector<Entries> Files;
  std::map<std::string, std::vector<std::string>> Listed;
};

} // namespace

void WriteStepFiles(const Communicator& ranks, vtkDataObject* data, const std::string& folder,
                    const std::string& stem) {
  if (ranks.Agree(!vtkCompositeDataSet::SafeDownCast(data)))
    WritePieces(ranks, data, folder, stem);
  else
    BlockFiles(ranks, folder, stem).Write(data);
}

bool IsStepWhole(const std::string& folder, const std::string& name) try {
  const std::string path = folder + '/' + name;
  const bool isList = EndsWith(name, ".vtm") || name.find(".p") != std::string::npos;
  const Index size = std::max<Index>(0, Identify(path).Size);
  std::string text(isList ? size : std::min<Index>(size, 16), 0);
  File::ForReading(path).ReadSome(size - static_cast<Index>(text.size()), text.data(), text.size());
  static const std::regex piece(R"re( (?:Source|file)="([^"]*)")re");
  return EndsWith(Trim(text), "</VTKFile>") &&
         std::all_of(std::sregex_iterator(text.begin(), text.end(), piece), std::sregex_iterator(),
                     [&](const std::smatch& found) { return IsStepWhole(folder, found[1]); });
} catch (const Error&) {
  return false;
}

} // namespace sluice
