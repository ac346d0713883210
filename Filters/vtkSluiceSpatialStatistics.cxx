#include "Filters/vtkSluiceSpatialStatistics.h"

#include "Bridge/Arrays.h"
#include "Bridge/OnDemand.h"
#include "Bridge/Pieces.h"
#include "Core/Base/Error.h"
#include "Core/Parallel/Values.h"
#include "Executive/Borrowing.h"
#include "Executive/Declarations.h"
#include "Executive/vtkSluiceCompartmentPipeline.h"
#include "Filters/SpatialInput.h"
#include "Readers/vtkSluiceReader.h"

#include <vtkDataSet.h>
#include <vtkDataSetAttributes.h>
#include <vtkInformation.h>
#include <vtkInformationVector.h>
#include <vtkObjectFactory.h>
#include <vtkStringArray.h>
#include <vtkTable.h>

using namespace sluice;

vtkStandardNewMacro(vtkSluiceSpatialStatistics);

vtkSluiceSpatialStatistics::vtkSluiceSpatialStatistics() : vtkSluiceAlgorithm("vtkDataObject") {
  vtkNew<vtkSluiceCompartmentPipeline> loop;
  loop->Describe = [this](bool withOrigins) {
    return Settings.Describe(GetLoop()->GetProvenance(withOrigins), IsTable);
  };
  vtkSluiceSpatialStatistics::SetExecutive(loop);
}

vtkSluiceCompartmentPipeline* vtkSluiceSpatialStatistics::GetLoop() {
  return vtkSluiceCompartmentPipeline::SafeDownCast(GetExecutive());
}

int vtkSluiceSpatialStatistics::FillInputPortInformation(int /*port*/,
                                                         vtkInformation* information) {
  DeclareBlockInput(information);
  return 1;
}

int vtkSluiceSpatialStatistics::RequestDataObject(vtkInformation*, vtkInformationVector**,
                                                  vtkInformationVector*) {
  const std::shared_ptr<const DataSet> source = GetLoop()->GetProvenance(false).Source;
  IsTable = Settings.IsTotal(source ? source->Grid.Shape() : Index3{2, 2, 2});
  // A filter between may have resampled the grid.
  const int input =
      GetInputDataObject(0, 0) ? GetInputDataObject(0, 0)->GetDataObjectType() : VTK_POLY_DATA;
  const bool mayBend = source && (input == VTK_STRUCTURED_GRID || input == VTK_POLY_DATA);
  if (!IsTable)
    SetOutputType(DataTypeOf(mayBend ? Settings.KindFor(source->Grid) : MeshKind::Rectilinear));
  else if (!vtkTable::GetData(GetOutputInformation(0)))
    GetOutputInformation(0)->Set(vtkDataObject::DATA_OBJECT(), vtkSmartPointer<vtkTable>::New());
  return 1;
}

int vtkSluiceSpatialStatistics::RequestInformation(vtkInformation*, vtkInformationVector**,
                                                   vtkInformationVector* outputs) {
  const Provenance input = GetLoop()->GetProvenance(false);
  const int* extent =
      GetInputInformation(0, 0)->Get(vtkStreamingDemandDrivenPipeline::WHOLE_EXTENT());
  Whole = extent         ? Box{{}, BoxOf(extent).Shape()}
          : input.Source ? input.Source->Grid.Extent()
                         : Box{{}, {1, 1, 1}};
  Steps = IsTable ? Provenance() : input;
  const MeshDescriptor mesh{MeshKind::Rectilinear, Settings.Kept(Whole)};
  DescribeMesh(outputs->GetInformationObject(0), IsTable ? nullptr : &mesh);
  DescribeTimes(outputs->GetInformationObject(0), Steps.Times);
  return 1;
}

Piece vtkSluiceSpatialStatistics::RunThroughTime(const Communicator& ranks, Index step,
                                                 Report& report) {
  const Provenance steps = GetLoop()->GetProvenance(false);
  const Upstream upstream(GetInputAlgorithm(0, 0));
  const HeldFiles files(upstream, ranks, {});
  std::shared_ptr<BlockCache> cache;
  for (const vtkSluiceReader* reader : upstream.Readers(true))
    cache = reader->GetCache()->SharedData() == steps.Source ? reader->GetCache() : cache;
  LoopJob job{steps.Times,    {}, IsTable ? CompartmentSize : ranks.Size(),
              Leftover::Join, 0,  StatisticsWorkload};
  if (!IsTable || steps.Times.empty())
    job.Times = {steps.Times.empty() ? NAN : steps.Times[step]};
  SpatialSums sums(IsTable ? static_cast<Index>(job.Times.size()) : Settings.Kept(Whole).Count());
  SpatialInput input{Settings, IsTable, steps, cache.get(), report, {}};
  std::map<std::size_t, std::string> known;
  job.Step = [&](const Compartments& teams, std::size_t i, vtkDataObject* data) {
    input.Add(teams.Mine, data, IsTable ? static_cast<Index>(i) : step, sums);
    if (auto* date = vtkStringArray::SafeDownCast(data->GetFieldData()->GetAbstractArray("Date"));
        date && date->GetNumberOfValues() == 1)
      known[i] = date->GetValue(0);
  };
  GetLoop()->Loop(ranks, job, report);
  sums.Merge(ranks);
  std::vector<std::string> dates;
  for (const double time : job.Times)
    dates.push_back(steps.Dates ? steps.Dates->DateOf(time) : "");
  // A climatology's steps have names.
  AllReduceValue(ranks, known, [](auto& own, auto& theirs) { own.merge(theirs); });
  for (const auto& [i, date] : known)
    dates[i] = dates[i].empty() && steps.Climatology ? date : dates[i];
  if (IsTable)
    return TableOf(steps.Times, dates, sums.Finish());
  for (const DataArray& result : sums.Finish())
    input.Mesh.Arrays.push_back(result);
  if (!dates[0].empty())
    input.Mesh.AddTexts("Date", dates);
  return input.Mesh;
}

Piece vtkSluiceSpatialStatistics::Compute(const Communicator& ranks, Index step, Report& report) {
  bool byTiles = false;
  ranks.RunCollectively([&] {
    GetLoop()->CheckInput();
    Settings.Validate(GridBefore(this).get());
    byTiles = GridBefore(this) != nullptr;
  });
  if (!byTiles)
    return RunThroughTime(ranks, step, report);
  Piece result;
  const ProgressHook progress = [this](double share) { ShowProgress(share); };
  GetLoop()->WithTiles(ranks, report, [&] {
    GridSource& grid = *GridBefore(this);
    result = IsTable ? ReduceToTable(ranks, grid, progress)
                     : ReduceToGrid(ranks, grid, step, Settings, progress);
  });
  return result;
}

int vtkSluiceSpatialStatistics::RequestData(vtkInformation*, vtkInformationVector**,
                                            vtkInformationVector* outputs) {
  vtkInformation* request = outputs->GetInformationObject(0);
  const Communicator ranks = GetLoop()->GetRanks();
  const Index step = AskedStep(request, Steps);
  const bool current = ranks.Agree(Kept && step == KeptStep && GetLoop()->IsResultCurrent());
  ActivityLog clock(Activity::Compute);
  Report report;
  Attempt([&] {
    if (!current) {
      Kept.reset();
      Kept = Compute(ranks, step, report);
      KeptStep = step;
      GetLoop()->NoteResult();
    }
    if (!IsTable)
      SetPiece(Kept->Crop(AskedBox(request, Kept->Extent)), vtkDataSet::GetData(request));
    else if (request->Get(vtkStreamingDemandDrivenPipeline::UPDATE_PIECE_NUMBER()) == 0)
      for (const DataArray& column : Kept->Arrays)
        AddArray(column, vtkTable::GetData(request)->GetRowData());
    if (!Steps.Times.empty())
      vtkDataObject::GetData(request)->GetInformation()->Set(vtkDataObject::DATA_TIME_STEP(),
                                                             Steps.Times[step]);
  });
  if (!current)
    Publish(report, clock, &ranks);
  return 1;
}
