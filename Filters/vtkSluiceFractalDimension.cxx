#include "vtkSluiceFractalDimension.h"

#include "Bridge/Boundary.h"
#include "Bridge/CallByName.h"
#include "Bridge/Pieces.h"
#include "Core/Analysis/BoxCounting.h"
#include "Core/Base/EventLog.h"
#include "Core/Jobs/Contour.h"
#include "Core/Jobs/ReadPiece.h"
#include "Executive/Borrowing.h"
#include "Executive/Declarations.h"
#include "Filters/PatchInput.h"
#include "Readers/vtkSluiceReader.h"

#include <vtkDataSetAttributes.h>
#include <vtkInformation.h>
#include <vtkInformationVector.h>
#include <vtkObjectFactory.h>
#include <vtkTable.h>
#include <vtkUniformGridAMR.h>

using namespace sluice;

namespace {

/// By default ParaView's reader of AMR loads only the coarsest level, which would pass for all.
void RequireAllLevels(const Upstream& upstream) {
  for (const Upstream::Stage& stage : upstream.Stages()) {
    auto* levels = vtkUniformGridAMR::SafeDownCast(
        vtkDataObject::GetData(stage.Algorithm->GetOutputInformation(0)));
    if (!levels || levels->GetNumberOfLevels() < 2)
      continue;
    unsigned loaded = 0;
    if (const vtkClientServerStream* result =
            CallByName(WithInnerReaders(stage.Algorithm).back(), "GetMaximumLevelsToReadByDefault");
        result && result->GetArgument(0, 0, &loaded) && loaded == 1)
      throw InputError("The reader loads only 1 of ", levels->GetNumberOfLevels(),
                       " levels. Set its DefaultNumberOfLevels to 0 for all.");
  }
}

void SetCounts(const std::vector<BoxCount>& counts, bool withRows, vtkTable* table) {
  const auto add = [&](const std::string& name, NumberType type, int components,
                       const auto& valueOf) {
    const auto rows = static_cast<Index>(withRows ? counts.size() : 0);
    const DataArray column = DataArray::New({name, false, NumberType::Float64, components}, rows);
    for (Index row = 0; row < rows; ++row)
      for (int c = 0; c < components; ++c)
        column.Data<double>()[row * components + c] = static_cast<double>(valueOf(counts[row], c));
    AddArray(column.As(type), table->GetRowData());
  };
  add("Isovalue", NumberType::Float64, 1, [](const BoxCount& x, int) { return x.Isovalue; });
  add("Dimension", NumberType::Float64, 1, [](const BoxCount& x, int) { return x.Dimension; });
  add("RSquared", NumberType::Float64, 1, [](const BoxCount& x, int) { return x.RSquared; });
  add("Region", NumberType::Int32, 3, [](const BoxCount& x, int axis) { return x.Region[axis]; });
  add("Level", NumberType::Int32, 1, [](const BoxCount& x, int) { return x.Level; });
  std::size_t sizes = 0;
  for (const BoxCount& count : counts)
    sizes = std::max(sizes, count.Counts.size());
  for (std::size_t size = 0; size < sizes; ++size)
    add(Text("Boxes_", Index{1} << size), NumberType::Float64, 1, [&](const BoxCount& x, int) {
      return size < x.Counts.size() ? static_cast<double>(x.Counts[size]) : NAN;
    });
}

} // namespace

vtkStandardNewMacro(vtkSluiceFractalDimension);

int vtkSluiceFractalDimension::FillInputPortInformation(int /*port*/, vtkInformation* information) {
  DeclareBlockInput(information);
  return 1;
}

int vtkSluiceFractalDimension::RequestUpdateExtent(vtkInformation*, vtkInformationVector** inputs,
                                                   vtkInformationVector*) {
  AskForGhostLevels(inputs[0]->GetInformationObject(0),
                    Upstream(GetInputAlgorithm(0, 0)).GhostLevels());
  return 1;
}

std::vector<BoxCount> vtkSluiceFractalDimension::Count(const Communicator& ranks) {
  ranks.RunCollectively([&] {
    const Upstream upstream(GetInputAlgorithm(0, 0));
    upstream.RequireWholeSteps();
    RequireAllLevels(upstream);
  });
  std::shared_ptr<GridSource> source;
  Index step = 0;
  ranks.RunCollectively([&] { std::tie(source, step) = vtkSluiceReader::OnDemandInputOf(this); });
  if (!source) {
    const int place = GetInputArrayInformation(0)->Get(vtkDataObject::FIELD_ASSOCIATION());
    const auto data = InputWithInvalidValues(this, [&] { return Communicator(ranks); });
    const PatchInput input(ranks, data, GetArrayName(),
                           place == vtkDataObject::FIELD_ASSOCIATION_CELLS);
    return CountBoxes(ranks, *input.Grid, input.Values, Settings);
  }
  const auto cells = [&](const CellVisitor& take) {
    ForEachSlab(
        *source, step, ranks.Rank(), ranks.Size(), 0, 0,
        [this](double share) { ShowProgress(share); },
        [&](const Piece& slab) {
          take(0, CellsOf(slab.Extent), {ScalarsOf(slab, GetArrayName()).Component(slab.Extent)});
        });
  };
  return CountBoxes(ranks, Hierarchy({{0, source->Data().Grid.Extent()}}, 1, false), cells,
                    Settings);
}

int vtkSluiceFractalDimension::RequestData(vtkInformation*, vtkInformationVector**,
                                           vtkInformationVector* outputs) {
  const Span span("count boxes");
  ActivityLog clock(Activity::Compute);
  const Communicator ranks = GlobalRanks();
  Attempt([&] { SetCounts(Count(ranks), ranks.Rank() == 0, vtkTable::GetData(outputs)); });
  Report report;
  if (Settings.Isovalues.empty())
    report.Warn("Isosurfaces has no value, so the table is empty.");
  vtkSluiceReader::EndRunOf(this, report);
  Publish(report, clock, &ranks);
  return 1;
}
