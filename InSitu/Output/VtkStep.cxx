// VTK's XML files of a snapshot, written without VTK so that a simulation need not load it.

#include "Core/Base/File.h"
#include "Core/Output/XmlText.h"
#include "Core/Parallel/Values.h"
#include "InSitu/Data/Cells.h"
#include "InSitu/Output/StepWriter.h"

namespace sluice::insitu {
namespace {

constexpr const char* GhostName = "vtkGhostType";
/// Files of this version give the ghost array its present meaning.
constexpr const char* Version = "2.1";

std::string Declare(const std::string& name, NumberType type, int components) {
  const bool isUnsigned = IsInteger(type) && static_cast<int>(type) % 2 == 1;
  const char* kind = !IsInteger(type) ? "Float" : isUnsigned ? "UInt" : "Int";
  return XmlAttribute("type", Text(kind, 8 * SizeOf(type))) + XmlAttribute("Name", name) +
         XmlAttribute("NumberOfComponents", Text(components));
}

/// The file of one part.
class PartText {
public:
  PartText(const MeshForm& form, const Part& part) : Form(form), Content(part) {}

  Scratch Memory;
  /// VTK's ghost arrays of points and cells; empty if there is none.
  std::array<Array, 2> Flags;
  Index Copied = 0;

  void WriteCells(const std::string& path) {
    Begin("UnstructuredGrid", "",
          XmlAttribute("NumberOfPoints", Text(Content.Points.Count())) +
              XmlAttribute("NumberOfCells", Text(Content.Cells.Count())));
    Xml.Add("<Points>\n");
    Add("Points", Content.Mesh[Part::Positions]);
    Xml.Add("</Points>\n<Cells>\n");
    const PlainCells cells(Content, Memory);
    Add("connectivity", cells.Connectivity);
    Add("offsets", {{cells.Offsets[0].Cut({{1, 0, 0}, cells.Offsets[0].Extent.Hi})}});
    Add("types", cells.Shapes);
    Xml.Add("</Cells>\n");
    End(path);
  }

  void WriteBlock(const std::string& path, Axes axes) {
    const std::string whole = XmlNumbers("WholeExtent", ExtentOf(Content.Points));
    const std::string extent = XmlNumbers("Extent", ExtentOf(Content.Points));
    if (Form.Stretched == Flags3{}) {
      Begin("ImageData",
            whole + XmlNumbers("Origin", Form.Origin) +
                XmlNumbers("Spacing", Form.SpacingOn(Content.Level)),
            extent);
      return End(path);
    }
    Begin("RectilinearGrid", whole, extent);
    Xml.Add("<Coordinates>\n");
    for (int axis = 0; axis < 3; ++axis)
      Add(std::string(1, "xyz"[axis]),
          Array::Interleaved({{}, {Content.Points.Size(axis), 1, 1}}, axes[axis].data(),
                             NumberType::Float64, 1));
    Xml.Add("</Coordinates>\n");
    End(path);
  }

private:
  void Begin(const std::string& element, const std::string& ofWhole, const std::string& ofPiece) {
    Element = element;
    Xml.Add(Text(StartOfVtkPiece(element, Version), '<', element, ofWhole, ">\n<Piece", ofPiece,
                 ">\n"));
    for (const bool onCells : {false, true}) {
      const char* place = onCells ? "CellData" : "PointData";
      Xml.Add(Text('<', place, ">\n"));
      for (std::size_t i = 0; i < Form.Fields.size(); ++i)
        if (const Array& field = Content.Fields[i]; Form.Fields[i].OnCells == onCells) {
          Copied += field.IsInterleaved() ? 0 : field.Bytes();
          Add(Form.Fields[i].Name, Memory.Interleave(field));
        }
      if (Flags[onCells])
        Add(GhostName, Flags[onCells]);
      Xml.Add(Text("</", place, ">\n"));
    }
  }

  void Add(const std::string& name, const Array& array) {
    Xml.Add(
        Text("<DataArray", Declare(name, array[0].Type, array.Width()), " format=\"binary\">\n"));
    Xml.AddBinary(
        {reinterpret_cast<const char*>(array[0].Data), static_cast<std::size_t>(array.Bytes())});
    Xml.Add("\n</DataArray>\n");
  }

  void End(const std::string& path) {
    Xml.Add(Text("</Piece>\n</", Element, ">\n</VTKFile>\n"));
    Xml.Write(path, 1);
  }

  const MeshForm& Form;
  const Part& Content;
  std::string Element;
  XmlText Xml;
};

/// The name and the content of the file that names the others.
using MainFile = std::pair<std::string, std::string>;

std::string DeclareForPieces(const std::string& name, NumberType type, int components) {
  return Text("      <PDataArray", Declare(name, type, components), "/>\n");
}

/// `flagged` says whether points, and cells, have a ghost array.
std::string DeclareFields(const MeshForm& form, std::array<bool, 2> flagged) {
  std::string content;
  for (const bool onCells : {false, true}) {
    const char* place = onCells ? "PCellData" : "PPointData";
    content += Text("    <", place, ">\n");
    for (const FieldForm& field : form.Fields)
      if (field.OnCells == onCells)
        content += DeclareForPieces(field.Name, field.Type, field.Components);
    content += Text(flagged[onCells] ? DeclareForPieces(GhostName, NumberType::UInt8, 1) : "",
                    "    </", place, ">\n");
  }
  return content;
}

/// A piece for each rank, so that no cell is lost between blocks that share no points.
MainFile WriteGrid(Scene& scene, const std::string& folder, const std::string& stem,
                   Index& copied) {
  const Communicator& ranks = scene.Ranks;
  const MeshForm& form = scene.Data.Form;
  const bool uniform = form.Stretched == Flags3{};
  const Box whole = scene.Grid(false).Whole(0);
  const std::vector<Box> pieces = PiecesOf(scene.Grid(false), ranks.Size());
  Part part{0, pieces[ranks.Rank()], CellsOf(pieces[ranks.Rank()])};
  Scratch memory;
  for (std::size_t i = 0; i < form.Fields.size(); ++i)
    part.Fields.push_back(scene.Collect(i, part.Places(form.Fields[i].OnCells), memory));
  const Axes axes = CutAxes(scene.AxesOf(false), whole, part.Points);
  const auto nameOf = [&](int rank) { return Text(stem, '_', rank, uniform ? ".vti" : ".vtr"); };
  ranks.Together([&] {
    PartText text(form, part);
    if (!part.Points.Empty())
      text.WriteBlock(folder + "/" + nameOf(ranks.Rank()), axes);
    copied += text.Copied + memory.Bytes();
  });
  std::string content = DeclareFields(form, {});
  if (const auto along =
          [](const char* name) { return DeclareForPieces(name, NumberType::Float64, 1); };
      !uniform)
    content +=
        Text("    <PCoordinates>\n", along("x"), along("y"), along("z"), "    </PCoordinates>\n");
  for (int rank = 0; rank < ranks.Size(); ++rank)
    if (!pieces[rank].Empty())
      content += Text("    <Piece", XmlNumbers("Extent", ExtentOf(pieces[rank])),
                      XmlAttribute("Source", nameOf(rank)), "/>\n");
  const std::string attributes =
      XmlNumbers("WholeExtent", ExtentOf(whole)) + XmlAttribute("GhostLevel", "0") +
      (uniform ? XmlNumbers("Origin", form.Origin) + XmlNumbers("Spacing", form.Spacing) : "");
  return {stem + (uniform ? ".pvti" : ".pvtr"),
          VtkXmlFile(uniform ? "PImageData" : "PRectilinearGrid", attributes, content, Version)};
}

MainFile WritePieces(Scene& scene, const std::string& folder, const std::string& stem,
                     Index& copied) {
  const Communicator& ranks = scene.Ranks;
  const Snapshot& data = scene.Data;
  const auto any = [&](const auto& test) {
    return !ranks.Agree(std::none_of(data.Parts.begin(), data.Parts.end(), test));
  };
  // The pieces of a parallel file must have the same arrays.
  const std::array flagged{any([](const Part& part) { return part.Ghosts(false); }),
                           any([](const Part& part) { return part.Ghosts(true); })};
  const bool wide = any(
      [](const Part& part) { return part.Mesh[Part::Positions][0].Type == NumberType::Float64; });
  std::string lines;
  ranks.Together([&] {
    for (std::size_t number = 0; number < data.Parts.size(); ++number) {
      const Part& part = data.Parts[number];
      PartText text(data.Form, part);
      for (const bool onCells : {false, true})
        if (flagged[onCells] && !(text.Flags[onCells] = GhostFlagsOf(part, onCells, text.Memory)))
          Invalidate((text.Flags[onCells] =
                          text.Memory.New(part.Places(onCells), NumberType::UInt8, 1))[0]);
      const std::string name = Text(stem, '_', ranks.Rank(), '_', number, ".vtu");
      text.WriteCells(folder + "/" + name);
      copied += text.Copied;
      lines += Text("    <Piece", XmlAttribute("Source", name), "/>\n");
    }
  });
  const std::string content =
      Text(DeclareFields(data.Form, flagged), "    <PPoints>\n",
           DeclareForPieces("Points", wide ? NumberType::Float64 : NumberType::Float32, 3),
           "    </PPoints>\n", Join(ranks.Gather(lines), ""));
  return {stem + ".pvtu", VtkXmlFile("PUnstructuredGrid", " GhostLevel=\"0\"", content, Version)};
}

/// The series lists the multiblock, since its reader would show only the first level of AMR.
MainFile WriteLevels(Scene& scene, const std::string& folder, const std::string& stem,
                     Index& copied) {
  const MeshForm& form = scene.Data.Form;
  const Hierarchy& grid = scene.Grid(true);
  const std::vector<Patch>& patches = grid.Patches();
  const auto nameOf = [&](std::size_t patch) {
    return Text(stem, '_', patch, form.Stretched == Flags3{} ? ".vti" : ".vtr");
  };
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
  scene.Ranks.Together([&] {
    for (std::size_t i = 0; i < patches.size(); ++i)
      if (patches[i].Rank == scene.Ranks.Rank()) {
        const Part& part = scene.Data.Parts[patches[i].Number];
        PartText text(form, part);
        text.Flags[1] = scene.CoverFlags(i, Scene::HiddenCell, text.Memory);
        text.WriteBlock(folder + "/" + nameOf(i), scene.AxesOf(part));
        copied += text.Copied;
      }
  });
  scene.Ranks.Together([&] {
    if (scene.Ranks.Rank() == 0 && scene.IsNested())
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
  scene.Ranks.Together([&] {
    if (scene.Ranks.Rank() == 0)
      WriteWhole(folder + "/" + main.first, main.second);
  });
  return main.first;
}

} // namespace sluice::insitu
