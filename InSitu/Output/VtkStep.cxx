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
  std::string content;
  const auto declare = [&](const std::string& name, NumberType type, int components) {
    content += Text("      <PDataArray", Declare(name, type, components), "/>\n");
  };
  for (const bool onCells : {false, true}) {
    const char* place = onCells ? "PCellData" : "PPointData";
    content += Text("    <", place, ">\n");
    for (const FieldForm& field : data.Form.Fields)
      if (field.OnCells == onCells)
        declare(field.Name, field.Type, field.Components);
    if (flagged[onCells])
      declare(GhostName, NumberType::UInt8, 1);
    content += Text("    </", place, ">\n");
  }
  content += "    <PPoints>\n";
  declare("Points", wide ? NumberType::Float64 : NumberType::Float32, 3);
  content += "    </PPoints>\n" + Join(ranks.Gather(lines), "");

  return {stem + ".pvtu", VtkXmlFile("PUnstructuredGrid", " GhostLevel=\"0\"", content, Version)};
}

MainFile WriteBlocks(Scene& scene, const std::string& folder, const std::string& stem,
                     Index& copied) {
  const MeshForm& form = scene.Data.Form;
  const bool nested = form.Refinement > 0 && scene.IsNested();
  // A block of points alone has no cell.
  const Hierarchy& grid = scene.Grid(form.Refinement > 0);
  const std::vector<Patch>& patches = grid.Patches();
  const auto nameOf = [&](std::size_t patch) {
    return Text(stem, '_', patch, form.Stretched == Flags3{} ? ".vti" : ".vtr");
  };
  scene.Ranks.Together([&] {
    for (std::size_t i = 0; i < patches.size(); ++i)
      if (patches[i].Rank == scene.Ranks.Rank()) {
        const Part& part = scene.Data.Parts[patches[i].Number];
        PartText text(form, part);
        // The reader of AMR hides covered cells itself.
        if (form.Refinement > 0 && !nested)
          text.Flags[1] = scene.CoverFlags(i, Scene::HiddenCell, text.Memory);
        text.WriteBlock(folder + "/" + nameOf(i), scene.AxesOf(part));
        copied += text.Copied;
      }
  });
  std::string content;
  std::size_t next = 0;
  for (int level = 0; level < grid.Levels(); ++level) {
    content += Text("    <Block", XmlAttribute(nested ? "level" : "index", Text(level)),
                    nested ? XmlNumbers("spacing", form.SpacingOn(level)) : "", ">\n");
    for (int index = 0; next < patches.size() && patches[next].Level == level; ++index, ++next)
      content += Text("      <DataSet", XmlAttribute("index", Text(index)),
                      nested ? XmlNumbers("amr_box", scene.AmrBoxOf(patches[next])) : "",
                      XmlAttribute("file", nameOf(next)), "/>\n");
    content += "    </Block>\n";
  }
  if (!nested)
    return {stem + ".vtm", VtkXmlFile("vtkMultiBlockDataSet", "", content)};
  return {stem + ".vthb",
          VtkXmlFile("vtkOverlappingAMR",
                     XmlNumbers("origin", scene.AmrOrigin()) +
                         XmlAttribute("grid_description", form.Dimensions == 2 ? "XY" : "XYZ"),
                     content, "1.1")};
}

} // namespace

std::string WriteVtkStep(Scene& scene, const std::string& folder, const std::string& stem,
                         Index& copied) {
  const MainFile main = scene.Data.Form.Unstructured ? WritePieces(scene, folder, stem, copied)
                                                     : WriteBlocks(scene, folder, stem, copied);
  scene.Ranks.Together([&] {
    if (scene.Ranks.Rank() == 0)
      WriteWhole(folder + "/" + main.first, main.second);
  });
  return main.first;
}

} // namespace sluice::insitu
