#include "vtkSluiceSeriesWriter.h"

#include "Bridge/Boundary.h"
#include "Bridge/Pieces.h"
#include "Core/Base/Error.h"
#include "Core/Base/ProgressBar.h"
#include "Core/Jobs/SaveSeries.h"
#include "Core/Parallel/DeferredFailure.h"
#include "Executive/Borrowing.h"
#include "Executive/Declarations.h"
#include "Executive/ReferencedFiles.h"
#include "Executive/vtkSluiceCompartmentPipeline.h"
#include "Writers/StepFiles.h"

#include <vtkObjectFactory.h>

#include <filesystem>

using namespace sluice;

namespace {

StepData StepDataOf(vtkDataObject* data, std::size_t step, bool hasTracks) {
  return {AsGrid(data) || hasTracks || data->IsA("vtkTable") ? PieceOf(data)
                                                             : Piece{{MeshKind::Unstructured}},
          data->GetClassName(),
          [data](const Communicator& ranks, const std::string& folder, const std::string& stem) {
            WriteStepFiles(ranks, data, folder, stem);
          },
          step};
}

} // namespace

void vtkSluiceSeriesWriter::Save(const Communicator& ranks, sluice::Report& report) {
  auto& executive = *vtkSluiceCompartmentPipeline::SafeDownCast(GetExecutive());
  ranks.RunCollectively([&] { executive.CheckInput(); });
  const HeldFiles files(Upstream(GetInputAlgorithm(0, 0)), ranks, {});
  std::filesystem::path path = FileName;
  // Save Data chooses a writer by the extension alone, and ParaView's own has .pvd.
  if (Lower(path.extension()) == ".spvd")
    path.replace_extension(".pvd");
  SaveSettings settings{path, Provenance(), Resume != 0, Recipe};
  settings.Compression = CompressionLevel;
  // What is computed by tiles is best written so, and is then never whole.
  std::shared_ptr<GridSource> grid;
  ranks.RunCollectively([&] { grid = GridBefore(this); });
  // Only its tiles have a mesh's values where the files have them.
  const bool byTiles = !ranks.Agree(
      !grid || !(Before(this)->WorksByTiles() || (grid->Data().Grid.Mesh && !IsPvdName(path))));
  ranks.RunCollectively([&] {
    settings.Steps = executive.GetProvenance(ranks.Rank() == 0);
    if (ranks.Rank() > 0)
      return;
    settings.Inputs = Upstream(this).Files();
    settings.SharedInputs = WithReferencedFiles(InputFiles);
    settings.PossibleInputs = PossibleCompanions(InputFiles);
  });
  const auto produce = [&](Sink& sink, const std::vector<std::size_t>& steps) {
    ProgressBar bar(path.filename());
    if (byTiles)
      return executive.WithTiles(ranks, report, [&] {
        WriteInTiles(ranks, *GridBefore(this), sink, steps, [&](double share) {
          ShowProgress(share);
          if (Scripted && ranks.Rank() == 0)
            bar.Show(share);
        });
        report.Add("steps", ranks.Rank() == 0 ? static_cast<double>(steps.size()) : 0);
      });
    LoopJob job;
    for (const std::size_t step : steps)
      job.Times.push_back(settings.Steps.Times.empty() ? NAN : settings.Steps.Times.at(step));
    job.Size = CompartmentSize;
    job.Work = AsGrid(GetInputDataObject(0, 0)) ? GridWritingWorkload : SurfaceWritingWorkload;
    const bool tracks = settings.Steps.HasTracks;
    job.Begin = [&](const Compartments& teams, std::size_t i, vtkDataObject* data) {
      sink.Begin(teams, data ? StepDataOf(data, steps[i], tracks) : StepData());
    };
    PartMaker parts;
    job.Step = [&](const Compartments& teams, std::size_t i, vtkDataObject* data) {
      StepData step = StepDataOf(data, steps[i], tracks);
      step.Parts = parts;
      sink.Write(teams, steps[i], step);
    };
    if (Scripted)
      job.Progress = [&](double share, double left) { bar.Show(share, left); };
    vtkAlgorithm* producer = SkipPostFilters(GetInputAlgorithm(0, 0));
    auto* tracer = vtkSluiceCompartmentPipeline::SafeDownCast(producer->GetExecutive());
    bool streamed = false;
    if (const LineOutlet outlet = sink.Outlet(); tracer && outlet)
      tracer->Outlet = [&streamed, outlet](const Communicator& all, const Piece& part) {
        streamed = true;
        outlet(all, part);
      };
    vtkSluiceAlgorithm* const own = Before(this);
    if (own)
      own->Deferred = &parts;
    DeferredFailure failure;
    failure.Guard([&] { executive.Loop(ranks, job, report); });
    if (own)
      own->Deferred = nullptr;
    if (tracer)
      tracer->Outlet = nullptr;
    // Its output has only the last parts of the result, or none.
    if (streamed || parts)
      producer->Modified();
    failure.Rethrow();
  };
  SaveSeries(ranks, settings, produce, report);
}

vtkStandardNewMacro(vtkSluiceSeriesWriter);

vtkSluiceSeriesWriter::vtkSluiceSeriesWriter() : vtkSluiceAlgorithm("") {
  SetNumberOfOutputPorts(0);
  SetExecutive(vtkSmartPointer<vtkSluiceCompartmentPipeline>::New());
}

int vtkSluiceSeriesWriter::FillInputPortInformation(int /*port*/, vtkInformation* information) {
  DeclareBlockInput(information);
  return 1;
}

void vtkSluiceSeriesWriter::Write() {
  Failure = FileName + ": nothing was written, since the pipeline upstream could not start.";
  Modified();
  Update();
}

int vtkSluiceSeriesWriter::RequestData(vtkInformation*, vtkInformationVector**,
                                       vtkInformationVector*) {
  ActivityLog clock(Activity::Compute);
  const Communicator ranks = vtkSluiceCompartmentPipeline::SafeDownCast(GetExecutive())->GetRanks();
  sluice::Report report;
  Failure.clear();
  Guard(this, [&] {
    try {
      Communicator().RunCollectively([&] { Save(ranks, report); });
    } catch (const Error& error) {
      Failure = error.what();
      if (!Scripted)
        throw;
    }
  });
  Publish(report, clock, &ranks);
  return 1;
}
