// VTK's XML files of a snapshot, written without VTK so that a simulation need not load it.

#include "Core/Base/DraftFile.h"
#include "Core/Output/VtkXml.h"
#include "Core/Output/XmlText.h"
#include "InSitu/Data/Cells.h"
#include "InSitu/Output/StepWriter.h"

#include <deque>

namespace sluice::insitu {
namespace {

DataArray Borrow(const std::string& name, bool onCells, const Array& interleaved) {
  return DataArray::Borrow({name, onCells, interleaved[0].Type, interleaved.Width()},
                           interleaved[0].Data, interleaved[0].Extent.Count());
}

/// The kind of mesh and its arrays, with no values. `flagged` says whether points, and cells, have
/// a ghost array.
Piece ModelOf(const MeshForm& form, int level, std::array<bool, 2> flagged) {
  Piece model{{form.Unstructured            ? MeshKind::Unstructured
               : form.IsCurvilinear()       ? MeshKind::Structured
               : form.Stretched == Flags3{} ? MeshKind::Image
                                            : MeshKind::Rectilinear}};
  model.Origin = form.Origin;
  model.Spacing = form.SpacingOn(level);
  for (const ArrayDescriptor& field : form.Fields)
    model.Arrays.push_back({field});
  for (const bool onCells : {false, true})
    if (flagged[onCells])
      model.Arrays.push_back({{GhostArrayName, onCells, NumberType::UInt8}});
  return model;
}

/// One part as a piece of a file.
class PartFile {
public:
  PartFile(const MeshForm& form, const Part& part) : Form(form), Content(part) {}

  Scratch Memory;
  /// VTK's ghost arrays of points and cells; empty if there is none.
  std::array<Array, 2> Flags;
  Index Copied = 0;

  Piece AsCells() {
    Piece piece = WithArrays();
    const PlainCells cells(Content, Memory);
    piece.Points = Borrow("Points", false, Content.Mesh[Part::Positions]);
    piece.Cells = {{CellList::Mixed, Borrow("offsets", false, cells.Offsets),
                    Borrow("connectivity", false, cells.Connectivity),
                    Borrow("types", false, cells.Shapes)}};
    return piece;
  }

  Piece AsBlock(Axes axes) {
    Piece piece = WithArrays();
    piece.Extent = Content.Points;
    if (Form.IsCurvilinear())
      piece.Points = Borrow("Points", false, Memory.Interleave(Content.Mesh[Part::Positions]));
    else
      piece.Axes = std::move(axes);
    return piece;
  }

private:
  Piece WithArrays() {
    Piece piece = ModelOf(Form, Content.Level, {});
    for (std::size_t i = 0; i < Form.Fields.size(); ++i) {
      const Array& field = Content.Fields[i];
      Copied += field.IsInterleaved() ? 0 : field.Bytes();
      piece.Arrays[i] =
          Borrow(Form.Fields[i].Name, Form.Fields[i].OnCells, Memory.Interleave(field));
    }
    for (const bool onCells : {false, true})
      if (Flags[onCells])
        piece.Arrays.push_back(Borrow(GhostArrayName, onCells, Flags[onCells]));
    return piece;
  }

  const MeshForm& Form;
  const Part& Content;
};

/// The name and the content of the file that names the others.
using MainFile = std::pair<std::string, std::string>;

/// A piece for each rank, so that no cell is lost between blocks that share no points.
MainFile WriteGrid(Scene& scene, const std::string& folder, const std::string& stem,
                   Index& copied) {
  const Communicator& ranks = scene.Ranks;
  const MeshForm& form = scene.Data.Form;
  Piece model = ModelOf(form, 0, {});
  model.Extent = scene.Grid(false).Whole(0);
  const VtkFileType type = VtkFileTypeOf(model.Kind);
  const std::vector<Box> pieces = PiecesOf(scene.Grid(false), ranks.Size());
  Part part{0, pieces[ranks.Rank()], CellsOf(pieces[ranks.Rank()])};
  Scratch memory;
  for (std::size_t i = 0; i < form.Fields.size(); ++i)
    part.Fields.push_back(scene.Collect(i, part.Places(form.Fields[i].OnCells), memory));
  const Axes axes = CutAxes(scene.AxesOf(false), model.Extent, part.Points);
  PartFile file(form, part);
  std::vector<Piece> mine;
  ranks.RunCollectively([&] {
    if (!part.Points.Empty())
      mine.push_back(file.AsBlock(axes));
  });
  copied += file.Copied + memory.Bytes();
  const VtkFiles files = WriteVtkPieces(ranks, mine, folder, stem, 1);
  return {stem + ".p" + type.Extension, VtkParallelFile(type.Element, model, files)};
}

MainFile WritePieces(Scene& scene, const std::string& folder, const std::string& stem,
                     Index& copied) {
  const Communicator& ranks = scene.Ranks;
  const Snapshot& data = scene.Data;
  const auto any = [&](const auto& test) { return !ranks.Agree(!AnyOf(data.Parts, test)); };
  // The pieces of a parallel file must have the same arrays.
  const std::array flagged{any([](const Part& part) { return part.Ghosts(false); }),
                           any([](const Part& part) { return part.Ghosts(true); })};
  const bool wide = any(
      [](const Part& part) { return part.Mesh[Part::Positions][0].Type == NumberType::Float64; });
  std::deque<PartFile> parts;
  std::vector<Piece> mine;
  ranks.RunCollectively([&] {
    for (const Part& part : data.Parts) {
      PartFile& file = parts.emplace_back(data.Form, part);
      for (const bool onCells : {false, true})
        if (flagged[onCells] && !(file.Flags[onCells] = GhostFlagsOf(part, onCells, file.Memory)))
          Invalidate((file.Flags[onCells] =
                          file.Memory.New(part.Places(onCells), NumberType::UInt8, 1))[0]);
      mine.push_back(file.AsCells());
      copied += file.Copied;
    }
  });
  Piece model = ModelOf(data.Form, 0, flagged);
  model.Points = DataArray{{"Points", false, wide ? NumberType::Float64 : NumberType::Float32, 3}};
  const VtkFiles files = WriteVtkPieces(ranks, mine, folder, stem, 1);
  return {stem + ".pvtu", VtkParallelFile("UnstructuredGrid", model, files)};
}

/// The series lists the multiblock, since its reader would show only the first level of AMR.
MainFile WriteLevels(Scene& scene, const std::string& folder, const std::string& stem,
                     Index& copied) {
  const MeshForm& form = scene.Data.Form;
  const Hierarchy& grid = scene.Grid(true);
  const std::vector<Patch>& patches = grid.Patches();
  const std::string extension = VtkFileTypeOf(ModelOf(form, 0, {}).Kind).Extension;
  const auto nameOf = [&](std::size_t patch) { return Text(stem, '_', patch, '.', extension); };
  const auto list = [&](bool asAmr) {
    std::string content;
    std::size_t next = 0;
    for (int level = 0; level < grid.Levels(); ++level) {
      content += Text("    <Block", XmlAttribute(asAmr ? "level" : "index", Text(level)),
                      asAmr ? XmlNumbers("spacing", form.SpacingOn(level)) : "", ">\n");
      for (int index = 0; next < patches.size() && patches[next].Level == level; ++index, ++next)
        content += Text("      <DataSet", XmlAttribute("index", Text(index)),
                        asAmr ? XmlNumbers("amr_box", scene.AmrBoxOf(patches[next])) : "",
                        XmlAttribute("file", nameOf(next)), "/>\n");
      content += "    </Block>\n";
    }
    return content;
  };
  scene.Ranks.RunCollectively([&] {
    for (std::size_t i = 0; i < patches.size(); ++i)
      if (patches[i].Rank == scene.Ranks.Rank()) {
        const Part& part = scene.Data.Parts[patches[i].Number];
        PartFile file(form, part);
        file.Flags[1] = scene.CoverFlags(i, HiddenCell, file.Memory);
        WriteVtkPiece(file.AsBlock(scene.AxesOf(part)), folder + "/" + nameOf(i), 1);
        copied += file.Copied;
      }
  });
  scene.Ranks.RunOnFirstRank([&] {
    if (scene.IsNested())
      WriteWhole(
          Text(folder, '/', stem, ".vthb"),
          VtkXmlFile("vtkOverlappingAMR",
                     XmlNumbers("origin", scene.AmrOrigin()) +
                         XmlAttribute("grid_description", form.Dimensions == 2 ? "XY" : "XYZ"),
                     list(true), "1.1"));
  });
  return {stem + ".vtm", VtkXmlFile("vtkMultiBlockDataSet", "", list(false))};
}

} // namespace

std::string WriteVtkStep(Scene& scene, const std::string& folder, const std::string& stem,
                         Index& copied) {
  const MeshForm& form = scene.Data.Form;
  const auto write = form.Unstructured ? WritePieces : form.IsPlainGrid() ? WriteGrid : WriteLevels;
  const MainFile main = write(scene, folder, stem, copied);
  scene.Ranks.RunOnFirstRank([&] { WriteWhole(folder + "/" + main.first, main.second); });
  return main.first;
}

} // namespace sluice::insitu
