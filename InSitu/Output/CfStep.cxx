#include "Core/Base/DraftFile.h"
#include "Core/BlockIO/NewFiles.h"
#include "Core/Output/GridFile.h"
#include "Core/Parallel/Values.h"
#include "InSitu/Output/StepWriter.h"

namespace sluice::insitu {
namespace {

void AddUnits(const MeshForm& form, const Units& units, CfLayout& layout) {
  for (Variable& variable : layout.Header.Variables) {
    const std::string axis = variable.Attrs.TextOf("axis");
    std::string text = axis.empty()  ? ""
                       : axis == "T" ? units.Clock.PlainUnit
                                     : units.Axes[axis[0] - 'X'];
    for (const CfLayout::Column& column : layout.Columns)
      text = column.Name == variable.Name ? form.Fields[column.Array].Units : text;
    if (!text.empty())
      variable.Attrs.Items["units"] = TextAttribute(text);
  }
}

} // namespace

void WriteCfStep(Scene& scene, const std::string& path, const Units& units,
                 std::optional<TimeSpan> bounds) {
  const Communicator& ranks = scene.Ranks;
  const Snapshot& data = scene.Data;
  // Then their centres are the file's only grid.
  const bool centred = data.Form.IsAllOnCells();
  GridForm form{{MeshKind::Rectilinear, scene.Grid(centred).Whole(0), scene.AxesOf(centred)}};
  for (const ArrayDescriptor& field : data.Form.Fields)
    form.Arrays.push_back({field.Name, field.OnCells && !centred, field.Type, field.Components});
  Provenance provenance;
  provenance.Dates = units.Clock.Dates;
  provenance.Times = {data.Time};
  provenance.TimeBounds = {bounds.value_or(TimeSpan{NAN, NAN})};
  CfLayout layout = LayOut(path, form, provenance);
  AddUnits(data.Form, units, layout);
  layout.Header.Attrs.Items["step"] = {NumberType::Float64, "", {static_cast<double>(data.Step)}};

  std::optional<DraftFile> draft;
  FileHeader header;
  ranks.RunOnFirstRank([&] {
    header = CreateNetCdf(path, draft.emplace(path).Path(), layout.Header, IsHdf5Name(path));
    header.Name = path;
    for (Variable& variable : header.Variables)
      variable.Values.clear();
  });
  BroadcastValues(ranks, header);
  std::optional<GridFile> file;
  ranks.RunCollectively([&] { file.emplace(header, layout, form.Extent); });
  file->WriteInPlace(ranks, form.Extent,
                     [&](int array, int component) { return scene.ViewsOf(array, component); });
  ranks.RunOnFirstRank([&] { draft->Commit(); });
}

} // namespace sluice::insitu
