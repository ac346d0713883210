#include "vtkSluiceReader.h"

#include "Bridge/Arrays.h"
#include "Bridge/Boundary.h"
#include "Bridge/FailedOutputs.h"
#include "Bridge/RunRecord.h"
#include "Core/Base/Error.h"
#include "Core/Base/EventLog.h"
#include "Core/Formats/Formats.h"

#include "Bridge/OnDemand.h"
#include "Bridge/Pieces.h"
#include "Bridge/StandIn.h"
#include "Core/Jobs/FileSource.h"
#include "Core/Jobs/ReadPiece.h"
#include "Core/Parallel/Resources.h"

#include <vtkInformation.h>
#include <vtkInformationIntegerKey.h>
#include <vtkInformationIntegerVectorKey.h>
#include <vtkInformationVector.h>
#include <vtkMultiProcessController.h>
#include <vtkObjectFactory.h>
#include <vtkPointData.h>
#include <vtkRectilinearGrid.h>
#include <vtkStreamingDemandDrivenPipeline.h>
#include <vtkStringArray.h>
#include <vtkStructuredGrid.h>

using namespace sluice;
using Pipeline = vtkStreamingDemandDrivenPipeline;

namespace {

int RankCount() {
  auto* controller = vtkMultiProcessController::GetGlobalController();
  return controller ? controller->GetNumberOfProcesses() : 1;
}

bool IsFirstRank() {
  auto* controller = vtkMultiProcessController::GetGlobalController();
  return !controller || controller->GetLocalProcessId() == 0;
}

std::size_t NonNegative(const char* property, int value) {
  if (value < 0)
    throw InputError(property, " is ", value, ". Make it positive, or 0 for automatic.");
  return value;
}

} // namespace

vtkStandardNewMacro(vtkSluiceReader);

vtkSluiceReader::vtkSluiceReader() : vtkSluiceAlgorithm("vtkDataSet"), Data(RanksThatMeet) {
  SetNumberOfInputPorts(0);
}

void vtkSluiceReader::DropLoaded() {
  Loaded.clear();
  LoadedArrays->Initialize();
}

int vtkSluiceReader::CanReadFile(const char* name) {
  return name && SeemsReadable(name) ? 1 : 0;
}

void vtkSluiceReader::Reload() {
  Data.Forget();
  Modified();
}

const char* vtkSluiceReader::GetPointArrayName(int index) {
  return index >= 0 && index < GetNumberOfPointArrays() ? Data.Arrays()[index].c_str() : nullptr;
}

int vtkSluiceReader::GetPointArrayStatus(const char* name) {
  // ParaView takes this for the default. After an error it must not be "none", which would hide it.
  if (!name || !Data.Cache())
    return name && Data.IsOnMainGrid(name) ? 1 : 0;
  const std::vector<std::string>& selected = Data.Cache()->Data().Selected;
  return IsIn(name, selected) ? 1 : 0;
}

void vtkSluiceReader::SetPointArrayStatus(const char* name, int status) {
  if (name)
    Settings.ArrayStatus[name] = status != 0;
  Modified();
}

vtkStringArray* vtkSluiceReader::GetGridNames() {
  GridNames->Reset();
  GridNames->InsertNextValue("Auto");
  for (const std::string& name : Data.GridNames())
    GridNames->InsertNextValue(name);
  return GridNames;
}

const char* vtkSluiceReader::GetStatus() {
  if (!Valid || !OnDemand)
    return "";
  Status = Text("On demand: this is an ", Substitute->IsOverview() ? "overview" : "outline",
                ". Sluice's filters work on the full data; ParaView's do not.");
  return Status.c_str();
}

void vtkSluiceReader::Open() {
  CacheSettings& cache = Settings.Cache;
  if (cache.Disk < DiskMode::Off || cache.Disk > DiskMode::Auto || Loading < FULL || Loading > AUTO)
    throw InputError("DiskCache is ", static_cast<int>(cache.Disk), " and Loading is ", Loading,
                     ". Make each one of its listed values.");
  cache.MemoryBudget = NonNegative("MemoryBudget", MemoryBudget) * MiB;
  cache.DiskCapacity = static_cast<Index>(NonNegative("CacheSize", CacheSize) * MiB);
  cache.BlockSize = static_cast<Index>(NonNegative("BlockSize", BlockSize));
  Data.Update(Settings, Time);
  if (Grid && Grid->Cache != Data.Cache())
    Grid.reset();
}

void vtkSluiceReader::ChooseLoading() {
  const BlockCache& cache = *Data.Cache();
  const DataSet& data = cache.Data();
  const double stepMiB = StepBytesOf(data) / MiB;
  const double budgetMiB = static_cast<double>(cache.Budget()) * RankCount() / MiB;
  const bool fits = stepMiB <= budgetMiB;
  OnDemand = Loading == ON_DEMAND || (Loading == AUTO && !fits);
  DataType = OnDemand ? Substitute->Choose(*GetGrid(), ShowOverview != 0)
                      : DataTypeOf(MeshKindOf(data.Grid));
  // With an overview, the GUI says it in the panel.
  Notice = fits || Loading == ON_DEMAND || (OnDemand && ShowOverview)
               ? ""
               : Text(data.Name, ": one step of the selected arrays has ",
                      static_cast<Index>(std::ceil(stepMiB)),
                      " MiB, and the MemoryBudget of all ranks together is ",
                      static_cast<Index>(budgetMiB), " MiB. ",
                      OnDemand ? "Loading on demand: Sluice's filters work, and others are "
                                 "refused. To load it whole, "
                               : "Set Loading to \"On Demand\" for Sluice's filters, or else ",
                      "select fewer PointArrays, raise MemoryBudget or use more ranks.");
}

int vtkSluiceReader::RequestDataObject(vtkInformation*, vtkInformationVector**,
                                       vtkInformationVector*) {
  Valid = false;
  Refusal = nullptr;
  Untold = false;
  Guard(this, [&] {
    try {
      Open();
      Valid = true;
      ChooseLoading();
    } catch (const Error& error) {
      Valid = false;
      Refusal = std::current_exception();
      // ParaView sets the properties one by one, and asks in between. If the files themselves are
      // good, or none is named yet, a later property may still mend this.
      Untold = dynamic_cast<const InputError*>(&error) &&
               (!Data.Arrays().empty() || Settings.FileNames.empty());
      if (!Untold)
        throw;
    }
  });
  SetOutputType(DataType);
  return 1;
}

int vtkSluiceReader::RequestInformation(vtkInformation*, vtkInformationVector**,
                                        vtkInformationVector* outputs) {
  vtkInformation* information = outputs->GetInformationObject(0);
  const bool known = Valid && Data.Cache();
  Promised = known ? Data.Cache()->SharedData() : Promised;
  const MeshDescriptor mesh = known ? MeshOf(Promised->Grid) : MeshDescriptor();
  // Every rank runs the reader, even with nothing to put out: each needs its cache.
  if (known && OnDemand)
    Substitute->Describe(information);
  else
    DescribeMesh(information, known ? &mesh : nullptr);
  DescribeTimes(information, known ? Promised->Times : std::vector<double>());
  return 1;
}

/// The files may have changed since the pipeline was told what they have.
void vtkSluiceReader::RequirePromised() const {
  const DataSet& data = Data.Cache()->Data();
  const DataSet* promised = Promised.get();
  if (promised == &data || !promised)
    return;
  if ((!OnDemand || Substitute->IsOverview()) && (data.Grid.Shape() != promised->Grid.Shape() ||
                                                  DataTypeOf(MeshKindOf(data.Grid)) != DataType))
    throw InputError(data.Name, ": the file has changed, and has another grid now. Reload it.");
  if (!std::includes(data.Times.begin(), data.Times.end(), promised->Times.begin(),
                     promised->Times.end()))
    throw InputError(data.Name, ": the files have changed, and some steps are gone. Reload them.");
}

void vtkSluiceReader::Hold(const Communicator& ranks, const std::vector<double>& times) {
  FileSource& files = Data;
  if (files.Holds == 0) {
    const DataSet* data = files.Cache() ? &files.Cache()->Data() : nullptr;
    bool current = data != nullptr;
    if (data && !times.empty() && AllOf(times, [&](double time) {
          return !std::isnan(time) &&
                 std::binary_search(data->Times.begin(), data->Times.end(), time);
        }))
      for (std::size_t i = ranks.Rank(); current && i < times.size(); i += ranks.Size())
        current = data->IsCurrent(data->StepAt(times[i]));
    else
      current = current && files.IsCurrent(ranks.Rank(), ranks.Size());
    const bool alike = ranks.Broadcast(files.Signature()) == files.Signature();
    if (!ranks.Agree(current && alike)) {
      files.Forget();
      ranks.RunCollectively([&] { Open(); });
    }
    ranks.RunCollectively([&] { RequirePromised(); });
  }
  ++files.Holds;
}

void vtkSluiceReader::Load(vtkInformation* request, vtkDataSet* output) {
  const std::shared_ptr<BlockCache> cache = Data.Cache();
  const DataSet& data = cache->Data();
  const Index step = data.StepAt(Time);
  if (!data.Times.empty())
    output->GetInformation()->Set(vtkDataObject::DATA_TIME_STEP(), data.Times[step]);
  if (LoadedFrom.lock() != cache)
    Places = {};
  LoadedFrom = cache;
  const auto meet = [&] {
    return request->Get(Pipeline::UPDATE_NUMBER_OF_PIECES()) > 1
               ? RanksThatMeet(Text(step, ' ', Data.Signature()))
               : Communicator();
  };
  if (OnDemand) {
    if (IsFirstRank() && !Notice.empty())
      ShowWarnings(this, {std::exchange(Notice, "")});
    return Substitute->Fill(GetGrid(), step, Data.Holds > 0, meet,
                            [this](double share) { ShowProgress(share); });
  }
  if (!Notice.empty())
    throw BudgetError(Notice);

  const Communicator ranks = meet();
  if (data.Grid.Mesh)
    return SetPiece(ReadMeshPiece(*GetGrid(), step, AskedShare(request), ranks), output);
  const Box box = Intersect(BoxOf(request->Get(Pipeline::UPDATE_EXTENT())), data.Grid.Extent());
  std::vector<FieldView> places;
  // The inputs of formulas and of an ensemble's mean may take many times the room of the result.
  const auto pieces =
      static_cast<std::size_t>(std::max(1, request->Get(Pipeline::UPDATE_NUMBER_OF_PIECES())));
  const bool derives = AnyOf(data.FieldsOf(data.Selected),
                             [](const Field* field) { return field->Derived != nullptr; });
  if (derives && !ranks.Agree(data.FitsIn(cache->Budget() * pieces)))
    SetPiece(ReadPiece(*GetGrid(), {{step}, box.Empty() ? Box() : box, cache->Budget() / 2}),
             output);
  else
    SetPiece(ReadPiece(*cache, step, box, ranks, Places, &places), output);
  if (auto* stretched = vtkRectilinearGrid::SafeDownCast(output)) {
    stretched->GetXCoordinates()->SetName(data.Grid.Axes[0].Name.c_str());
    stretched->GetYCoordinates()->SetName(data.Grid.Axes[1].Name.c_str());
    stretched->GetZCoordinates()->SetName(data.Grid.Axes[2].Name.c_str());
  }
  if (!vtkStructuredGrid::SafeDownCast(output)) {
    Loaded = std::move(places);
    LoadedArrays->ShallowCopy(output->GetPointData());
  }
}

int vtkSluiceReader::RequestData(vtkInformation*, vtkInformationVector**,
                                 vtkInformationVector* outputs) {
  vtkInformation* request = outputs->GetInformationObject(0);
  vtkDataSet* output = vtkDataSet::GetData(request);
  DropLoaded();
  Time = request->Has(Pipeline::UPDATE_TIME_STEP()) ? request->Get(Pipeline::UPDATE_TIME_STEP())
                                                    : -INFINITY;
  if (Untold)
    Guard(this, [&] { RequireValid(); });
  if (!Valid) {
    NoteOutcome(this, false);
    return 1;
  }
  ActivityLog run(Activity::Compute);
  Attempt([&] {
    const Span span("load step");
    Open();
    // Not before now, when all properties are set.
    if (IsFirstRank())
      ShowWarnings(this, Data.TakeWarnings());
    RequirePromised();
    Data.Cache()->GetReport().TakeFigures();
    Load(request, output);
  });
  if (const std::shared_ptr<BlockCache> cache = Data.Cache()) {
    cache->EndRun();
    ShowWarnings(this, cache->GetReport().TakeWarnings());
    // They stay in the cache's report too, as part of what the next filter's result cost.
    Report report;
    for (const auto& [name, value] : cache->GetReport().Peek())
      report.Set(name.c_str(), value);
    Publish(report, run);
  }
  if (RankCount() == 1 && !EventLogPath().empty())
    CollectReport();
  return 1;
}

vtkSluiceReader::Supply vtkSluiceReader::GetSupply() {
  Open();
  RequirePromised();
  const std::shared_ptr<BlockCache> cache = Data.Cache();
  if (!OnDemand && !Notice.empty())
    throw BudgetError(Notice);
  if (LoadedFrom.lock() != cache)
    DropLoaded();
  return {Data, cache, cache->Data().StepAt(Time), Loaded};
}

void vtkSluiceReader::Refresh(const Communicator& ranks) {
  if (Data.Holds == 0 && !ranks.Agree(Data.IsCurrent(ranks.Rank(), ranks.Size())))
    Data.Forget();
}

const FileSource& vtkSluiceReader::GetSeries() {
  Open();
  RequirePromised();
  const std::shared_ptr<BlockCache> cache = Data.Cache();
  cache->GetReport().TakeFigures();
  for (const std::string& warning : Data.TakeWarnings())
    cache->GetReport().Warn(warning);
  return Data;
}

void vtkSluiceReader::RequireValid() const {
  if (Refusal)
    std::rethrow_exception(Refusal);
  if (!GetCache())
    throw InputError(Join(Settings.FileNames), ": the files could not be read. Reload them.");
}

vtkSluiceReader* vtkSluiceReader::Feeding(vtkAlgorithm* filter) {
  return SafeDownCast(SkipPostFilters(filter->GetInputAlgorithm(0, 0)));
}

std::shared_ptr<GridSource> vtkSluiceReader::GetGrid() {
  const std::shared_ptr<BlockCache> cache = GetCache();
  if (!cache || !Grid || Grid->Cache != cache)
    Grid = cache ? MakeFileGrid(cache) : nullptr;
  return Grid;
}

bool vtkSluiceReader::LeavesOnDemand(Index pointBytes) const {
  const BlockCache& cache = *Data.Cache();
  // Behind a step that is loaded, any filter may follow. So the result is held if it can be.
  const std::size_t room = std::max(cache.Budget(), OnDemand ? 0 : 2 * DefaultMemoryBudget());
  return Loading != FULL &&
         static_cast<double>(pointBytes) * static_cast<double>(cache.Data().Grid.Extent().Count()) >
             static_cast<double>(room) * RankCount();
}

vtkSluiceReader* vtkSluiceReader::Serving(vtkAlgorithm* filter) {
  vtkSluiceAlgorithm* input = Before(filter);
  if (input && !SafeDownCast(input) && !input->IsOnDemand())
    return nullptr;
  while (input && !SafeDownCast(input))
    input = Before(input);
  return SafeDownCast(input);
}

std::pair<std::shared_ptr<GridSource>, Index>
vtkSluiceReader::OnDemandInputOf(vtkAlgorithm* filter) {
  vtkSluiceReader* reader = Serving(filter);
  if (!reader || !reader->GetCache() || !Before(filter)->IsOnDemand())
    return {};
  reader->GetSupply();
  const std::shared_ptr<GridSource> grid = GridBefore(filter);
  return {grid, AskedStep(filter->GetInputInformation(0, 0), grid->Steps)};
}

void vtkSluiceReader::EndRunOf(vtkAlgorithm* filter, Report& report) {
  const vtkSluiceReader* reader = Serving(filter);
  if (const std::shared_ptr<BlockCache> cache = reader ? reader->GetCache() : nullptr) {
    cache->EndRun();
    report.Absorb(cache->GetReport());
  }
}
