#include "vtkSluiceStreamTracer.h"

#include "Core/Advection/Period.h"
#include "Core/Advection/Seeds.h"
#include "Core/Advection/Trace.h"
#include "Core/Base/Error.h"
#include "Core/Base/EventLog.h"
#include "Core/Cache/BlockCache.h"
#include "Core/Parallel/Resources.h"
#include "Filters/LineOutput.h"
#include "Readers/Boundary.h"
#include "Readers/vtkSluiceReader.h"

#include <vtkCompositeDataSet.h>
#include <vtkDataSet.h>
#include <vtkInformation.h>
#include <vtkInformationVector.h>
#include <vtkMultiProcessController.h>
#include <vtkObjectFactory.h>
#include <vtkPolyData.h>
#include <vtkStreamingDemandDrivenPipeline.h>
#include <vtkUnsignedCharArray.h>

using namespace sluice;

namespace {

std::vector<Vector3> PointsOf(vtkDataObject* source) {
  std::vector<Vector3> points;
  for (vtkDataSet* piece : vtkCompositeDataSet::GetDataSets(source)) {
    vtkUnsignedCharArray* ghosts = piece->GetPointGhostArray();
    for (vtkIdType i = 0; i < piece->GetNumberOfPoints(); ++i)
      if (!ghosts || ghosts->GetValue(i) == 0)
        piece->GetPoint(i, points.emplace_back().data());
  }
  return points;
}

} // namespace

/// One execution of the filter, on one rank.
class vtkSluiceStreamTracer::Run {
public:
  explicit Run(vtkSluiceStreamTracer& filter) : Filter(filter) {}

  /// Collective.
  void Execute(const Communicator& ranks, vtkDataObject* seeds, vtkPolyData* output) {
    std::vector<Vector3> mine;
    ranks.Together([&] {
      Prepare();
      mine = PointsOf(seeds);
    });
    const int samples = static_cast<int>(Filter.SampleArrays.size());
    Polylines lines =
        TraceStreamlines(ranks,
                         {*Where, Settings, *Blocks, samples, GatherSeeds(ranks, mine), Threads,
                          [&](double share) { Progress(share); }},
                         Supply.Cache->GetReport());
    ranks.Together([&] {
      SetLines(std::move(lines), Settings.Record, VectorName, Filter.SampleArrays, output);
    });
  }

  /// Collective, and due even after a failure: gives the report.
  std::string Finish(const Communicator& ranks) {
    Blocks.reset();
    Figures figures;
    std::vector<std::string> warnings;
    if (Supply.Cache) {
      Supply.Cache->EndRun();
      figures = Supply.Cache->GetReport().TakeFigures();
      warnings = Supply.Cache->GetReport().TakeWarnings();
    }
    figures["seconds"] = Clock.Seconds();
    return PublishRun(&Filter, ranks, figures, warnings);
  }

private:
  void Progress(double share) {
    constexpr double intervalSeconds = 0.05;
    if (Clock.Seconds() >= NextProgress) {
      NextProgress = Clock.Seconds() + intervalSeconds;
      Filter.UpdateProgress(share);
    }
    // VTK leaves the flag set, which would stop the next run too.
    if (Filter.AbortExecute.exchange(0) != 0)
      throw Aborted();
  }

  void ReadSettings(const Geometry& grid) {
    Settings.Way = static_cast<Direction>(Filter.IntegrationDirection);
    Settings.Integrator = static_cast<Method>(Filter.IntegratorType);
    Settings.Unit = static_cast<StepUnit>(Filter.IntegrationStepUnit);
    Settings.InitialStep = Filter.InitialStepLength;
    Settings.MinimumStep = Filter.MinimumStepLength;
    Settings.MaximumStep = Filter.MaximumStepLength;
    Settings.MaximumError = Filter.MaximumError;
    Settings.MaximumSteps = Filter.MaximumSteps;

    Settings.MaximumLength =
        Filter.MaximumStreamlineLength > 0 ? Filter.MaximumStreamlineLength
        : grid.Sphere
            ? 2
            : std::max({grid.Axes[0].Length(), grid.Axes[1].Length(), grid.Axes[2].Length()});
    Settings.MaximumTime = Filter.MaximumTime;
    Settings.TerminalSpeed = Filter.TerminalSpeed;
    Settings.Invalid = static_cast<InvalidRule>(Filter.InvalidValues);
    Settings.Record = static_cast<Recording>(Filter.Record);
    Settings.RecordEvery = Filter.RecordEvery;
    Settings.Vorticity = Filter.ComputeVorticity != 0;
    Settings.Validate();
    Threads = ThreadsPerRank();
  }

  void Prepare() {
    vtkSluiceReader* reader = vtkSluiceReader::Feeding(&Filter);
    if (!reader)
      throw InputError("The input must be a SluiceReader, with no filter in between. For other "
                       "data, use Stream Tracer.");
    Supply = reader->GetSupply();
    ReadSettings(Supply.Cache->Data().Grid);
    BlockCache& cache = *Supply.Cache;
    const DataSet& data = cache.Data();
    const std::vector<const Field*> velocity = data.ComponentsOf(VectorName);
    if (data.Grid.Curvilinear)
      throw InputError(data.Name, ": the grid is curvilinear, which Sluice's tracers do not take. "
                                  "Use Stream Tracer, or regrid it.");
    if (data.VectorIsTurned)
      throw InputError(
          data.Name,
          ": the vector points east and north, and the grid's axes do not, which Sluice's tracers "
          "do not take. If it does lie along the axes, set the reader's VectorBasis to Grid.");
    const char* name = Filter.GetInputArrayInformation(0)->Get(vtkDataObject::FIELD_NAME());
    if (name && *name && std::string(name) != VectorName)
      throw InputError(
          data.Name, ": no vector \"", name,
          "\". Trace \"Vectors\", and choose its variables with the reader's VectorComponents.");

    std::vector<const Field*> fields;
    std::copy_if(velocity.begin(), velocity.end(), std::back_inserter(fields),
                 [](const Field* field) { return field; });
    for (const std::string& sample : Filter.SampleArrays)
      fields.push_back(&data.GetField(sample));
    cache.Stage(fields, Supply.Step, [&](double share) { Progress(share); });

    Where.emplace(data.Grid, std::array<const Quantity*, 3>{velocity[0], velocity[1], velocity[2]},
                  cache.GetReport());
    Where->Upward = data.UpwardFactor();
    for (int axis = 0; axis < 3; ++axis) {
      if (!Filter.Periodic[axis] || Where->Axes[axis].IsFlat() || Where->Axes[axis].Period > 0)
        continue;
      const double given = Filter.Periods[axis];
      Where->MakePeriodic(
          axis, given != 0 ? given
                           : MeasurePeriod(*Where, axis,
                                           *cache.Open(fields, Supply.Step, {}, Supply.Loaded),
                                           cache.GetReport()));
    }
    Blocks = cache.Open(fields, Supply.Step, Where->Wraps(), Supply.Loaded);
  }

  vtkSluiceStreamTracer& Filter;
  const Stopwatch Clock;
  double NextProgress = 0;
  TraceSettings Settings;
  int Threads = 1;
  vtkSluiceReader::Supply Supply{};
  std::optional<Space> Where;
  std::unique_ptr<BlockSource> Blocks;
};

vtkStandardNewMacro(vtkSluiceStreamTracer);

vtkSluiceStreamTracer::vtkSluiceStreamTracer() : Report(SummarizeRanks({})) {
  SetNumberOfInputPorts(2);
  SetInputArrayToProcess(0, 0, 0, vtkDataObject::FIELD_ASSOCIATION_POINTS, VectorName);
}

void vtkSluiceStreamTracer::AddSampleArray(const char* name) {
  // The vector is always put out.
  if (name && *name && std::string(name) != VectorName &&
      std::count(SampleArrays.begin(), SampleArrays.end(), name) == 0)
    SampleArrays.emplace_back(name);
  Modified();
}

void vtkSluiceStreamTracer::ClearSampleArrays() {
  SampleArrays.clear();
  Modified();
}

int vtkSluiceStreamTracer::FillInputPortInformation(int /*port*/, vtkInformation* information) {
  // Else the pipeline would run us once per block of a composite, a different number of times on
  // each rank.
  information->Set(INPUT_REQUIRED_DATA_TYPE(), "vtkDataObject");
  return 1;
}

int vtkSluiceStreamTracer::RequestUpdateExtent(vtkInformation*, vtkInformationVector** inputs,
                                               vtkInformationVector*) {
  // Else a grid of seeds would be asked for the extent of the field.
  using Pipeline = vtkStreamingDemandDrivenPipeline;
  if (vtkInformation* seeds = inputs[1]->GetInformationObject(0);
      seeds->Has(Pipeline::WHOLE_EXTENT()))
    seeds->Set(Pipeline::UPDATE_EXTENT(), seeds->Get(Pipeline::WHOLE_EXTENT()), 6);
  return 1;
}

int vtkSluiceStreamTracer::RequestData(vtkInformation*, vtkInformationVector** inputs,
                                       vtkInformationVector* outputs) {
  vtkPolyData* output = vtkPolyData::GetData(outputs);
  const Communicator ranks = RanksOf(vtkMultiProcessController::GetGlobalController());
  Run run(*this);
  if (!Guard(this, [&] { run.Execute(ranks, vtkDataObject::GetData(inputs[1]), output); }))
    output->Initialize();
  Guard(this, [&] { Report = run.Finish(ranks); });
  return 1;
}
