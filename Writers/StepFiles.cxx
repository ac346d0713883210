#include "Writers/StepFiles.h"

#include "Core/Base/DraftFile.h"
#include "Core/Base/Error.h"
#include "Core/Output/XmlText.h"
#include "Core/Parallel/Resources.h"
#include "Core/Parallel/Values.h"
#include "Writers/PieceFile.h"

#include <vtkInformation.h>
#include <vtkMultiBlockDataSet.h>
#include <vtkPartitionedDataSet.h>
#include <vtkPartitionedDataSetCollection.h>

#include <map>

namespace sluice {
namespace {

/// A tree of blocks as a .vtm file. All ranks have the same tree, down to the blocks that are cut
/// into pieces.
class BlockFiles {
public:
  BlockFiles(const Communicator& ranks, std::string folder, std::string stem)
      : Ranks(ranks), Folder(std::move(folder)), Stem(std::move(stem)) {}

  void Write(vtkDataObject* root) {
    Ranks.RunCollectively([&] { Walk(root, "", true); });
    WriteSharedLeaves();
    Ranks.RunCollectively([&] {
      for (const auto& [place, pieces] : Leaves)
        for (std::size_t i = 0; i < pieces.size(); ++i) {
          const std::string name =
              Text(Stem, place, '-', Ranks.Rank(), '-', i, '.', pieces[i].Type.Extension);
          pieces[i].Write(pieces[i].Content, Folder + '/' + name);
          Written.emplace_back(place, name);
        }
    });
    ReduceValue(Ranks, Written, [](auto& own, const auto& theirs) {
      own.insert(own.end(), theirs.begin(), theirs.end());
    });
    Ranks.RunOnFirstRank([&] {
      for (const auto& [place, name] : Written)
        Listed[place].push_back(name);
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

  /// Takes this rank's pieces under `node`, or else gives the XML for all ranks'.
  std::string Walk(vtkDataObject* node, const std::string& place, bool takes) {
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
        text += Text("<Block", attributes, ">\n", Walk(child, below, takes), "</Block>\n");
      else if (takes)
        TakeLeaf(child, below);
      else
        text += ListLeaf(below, attributes);
    }
    return text;
  }

  void TakeLeaf(vtkDataObject* leaf, const std::string& place) {
    for (vtkDataObject* each : vtkCompositeDataSet::GetDataSets<vtkDataObject>(leaf))
      if (VtkPieceFile file = PieceFileOf(each); !file.IsEmpty)
        Leaves[place].push_back(std::move(file));
  }

  /// Collective. A block that is cut over the ranks goes into files that they share.
  void WriteSharedLeaves() {
    // How many ranks have a piece of each, and how many of those must write their own.
    std::map<std::string, std::array<int, 2>> holders;
    for (const auto& [place, pieces] : Leaves)
      holders[place] = {1, pieces.size() == 1 && pieces[0].CanShareBlock() ? 0 : 1};
    ReduceValue(Ranks, holders, [](auto& own, const auto& theirs) {
      for (const auto& [place, counts] : theirs)
        own[place] = {own[place][0] + counts[0], own[place][1] + counts[1]};
    });
    std::vector<std::string> shared;
    for (const auto& [place, counts] : holders)
      if (counts[0] > 1 && counts[1] == 0)
        shared.push_back(place);
    BroadcastValues(Ranks, shared);
    for (const std::string& place : shared) {
      std::vector<Piece> mine;
      const auto leaf = Leaves.extract(place);
      if (leaf)
        mine.push_back(leaf.mapped()[0].Content);
      for (const auto& file :
           WriteVtkPieces(Ranks, mine, Folder, Stem + place + '-', ThreadsPerRank()))
        Written.emplace_back(place, file.first);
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

  const Communicator& Ranks;
  const std::string Folder;
  const std::string Stem;
  /// This rank's pieces, by the place of their block in the tree.
  std::map<std::string, std::vector<VtkPieceFile>> Leaves;
  /// The place of a block, and the file of one of its pieces.
  std::vector<std::pair<std::string, std::string>> Written;
  std::map<std::string, std::vector<std::string>> Listed;
};

} // namespace

void WriteStepFiles(const Communicator& ranks, vtkDataObject* data, const std::string& folder,
                    const std::string& stem) {
  if (!ranks.Agree(!vtkCompositeDataSet::SafeDownCast(data)))
    return BlockFiles(ranks, folder, stem).Write(data);
  std::optional<VtkPieceFile> file;
  ranks.RunCollectively([&] { file = PieceFileOf(data); });
  WriteVtkStep(ranks, std::move(*file), folder, stem);
}

} // namespace sluice
