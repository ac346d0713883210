#include "Filters/PipelineFieldSource.h"

#include "Bridge/Arrays.h"
#include "Bridge/CellSets.h"
#include "Bridge/vtkSluiceAlgorithm.h"
#include "Core/Base/Error.h"
#include "Core/Cache/BlockCache.h"
#include "Core/Cache/SpreadBlocks.h"
#include "Core/Jobs/FileFieldSource.h"
#include "Core/Jobs/MeshBlocks.h"
#include "Core/Model/Units.h"
#include "Core/Parallel/Resources.h"
#include "Core/Parallel/Values.h"
#include "Executive/Upstream.h"
#include "Readers/vtkSluiceReader.h"

#include <vtkCompositeDataSet.h>
#include <vtkImageData.h>

#include <iomanip>

namespace sluice {

PipelineFieldSource::PipelineFieldSource(vtkAlgorithm* filter, FieldRequest request, Puller pull)
    : FieldSource(std::move(request)), Filter(filter), Input(std::move(pull)) {
  int port = 0;
  vtkAlgorithm* producer = filter->GetInputAlgorithm(0, 0, port);
  Upstream(producer).RequireWholeSteps();
  if (const vtkSluiceAlgorithm* before = vtkSluiceAlgorithm::Before(filter);
      before && before->IsOnDemand())
    throw BudgetError("The input is a result that is too large to hold, and particles cannot be "
                      "traced through that. Save it, and read the file.");
  const Provenance provenance = ProvenanceOf(producer, port, false);
  Clock = provenance;
  Origin = provenance.Source;
  Name = Origin ? Origin->Name : "The input";
  if (Origin && !Clock.Times.empty() && !Clock.Dates && Clock.PlainUnit.empty()) {
    Clock.PlainUnit = Origin->Dates ? Lower(Origin->Dates->Name()) : Origin->PlainUnit;
    Clock.PlainUnit = Clock.PlainUnit.substr(0, Clock.PlainUnit.find(" since"));
    TimeUnitIsGuessed = !Clock.PlainUnit.empty();
  }
  for (Index step = 0; step < static_cast<Index>(Clock.Times.size()); ++step)
    UsableSteps.push_back(step);
}

PipelineFieldSource::Frame PipelineFieldSource::FrameOf(const Communicator& ranks,
                                                        vtkDataObject* data) const {
  Frame frame{vtkSmartPointer<vtkImageData>::New(), {}};
  int blocks = 0;
  for (vtkDataSet* piece : vtkCompositeDataSet::GetDataSets(data))
    if (piece->GetNumberOfPoints() > 0) {
      frame.Piece = piece;
      ++blocks;
    }
  if (!ranks.Agree(blocks <= 1 && AsGrid(frame.Piece)) || ranks.Agree(blocks == 0))
    throw InputError(Name, ": it is one grid at first, and later no more.");
  frame.Grid = Survey(ranks, PieceOf(frame.Piece));
  return frame;
}

std::shared_ptr<const CellSet> PipelineFieldSource::CellsIn(const Communicator& ranks,
                                                            vtkDataObject* data) const {
  const auto cells = std::make_shared<CellSet>();
  ranks.RunCollectively(
      [&] { WithNameInErrors([&] { *cells = CellSetOf(data, Dimensions, Traced->All); }); });
  if (ranks.Agree(cells->Count() == 0))
    throw InputError(Name, ": no cell with a surface or a volume has the array \"", Request.Vector,
                     "\".");
  return cells;
}

void PipelineFieldSource::PrepareMesh(const Communicator& ranks, Index step, vtkDataObject* data) {
  const Geometry* read = Origin ? &Origin->Grid : nullptr;
  if (read && read->Mesh && (read->IsGeographic() || read->Sphere))
    throw InputError(
        Name,
        ": behind a filter, the mesh has lost its directions and lengths on the Earth. Put the "
        "tracer right behind the reader. To trace a mean, save it as .nc and read that.");
  if (read && (read->IsGeographic() || read->Curvilinear || read->Sphere || Origin->IsMap))
    throw InputError(
        Name, ": a filter has made a mesh of its grid, so the directions and lengths on the Earth "
              "are lost. Put the tracer right behind the reader, and use its Bounds and Formulas.");
  Dimensions = static_cast<int>(-ranks.Least(-CellDimensionsOf(data)));
  std::shared_ptr<const CellSet> cells = CellsIn(ranks, data);
  for (int a = 0; a < Traced->All[0].Components; ++a)
    Components[a] = &(Quantities[a] = {Text(Request.Vector, "_", "XYZ"[a])});
  Domain = DomainOfMesh(ranks, *cells, Traced->All, {}, Components, Request, Counts);
  Domain->Upward = 1;
  WarnOfLostUnits();
  Kept = {
      {step, OpenMeshBlocks(ranks, *Domain, std::move(cells), Traced->Type, Budget() / 2, Counts)}};
}

void PipelineFieldSource::MakeDomain(const Communicator& ranks, const Frame& frame) {
  Places->MeasureHeights(ranks, frame.Piece);
  const bool inherits = Places->IsKnown() && Origin->HasVector();
  const bool onGlobe = Places->GetGeometry().Sphere.has_value();
  std::array<Quantity, 3>& quantities = Quantities;
  Velocity& velocity = Components = {};
  for (int a = 0; a < Traced->All[0].Components; ++a) {
    const Field* stored = inherits ? Origin->ComponentsOf(VectorName)[a] : nullptr;
    quantities[a] = stored ? Quantity(*stored) : Quantity();
    if (Request.Vector != VectorName || !stored)
      quantities[a].Name = Text(Request.Vector, "_", "XYZ"[a]);
    if (stored || !inherits || !IsOneOf(Request.Vector, {VectorName, "Vectors_average"}))
      velocity[a] = &quantities[a];
  }
  // On a globe the reader has made the third component a speed like the others, or dropped it.
  if (onGlobe && velocity[2])
    quantities[2] = {quantities[2].Name,
                     !inherits || Origin->UpwardFactor() != 0 ? quantities[0].Units : "", "", "up"};
  VectorBasis basis{onGlobe && Places->GetGeometry().Curvilinear, !onGlobe && Places->IsKnown()};
  if (inherits && !onGlobe)
    basis = {Origin->VectorIsTurned, Origin->BasisIsGuessed};
  if (inherits && !IsOneOf(Request.Vector, {VectorName, "Vectors_average"}) &&
      !quantities[0].Units.empty())
    Counts.Warn(Text("Taking ", Request.Vector, " to have the units and the basis of the reader's ",
                     "vector, whose ", Origin->Vector[0], " is in \"", quantities[0].Units, "\"."));
  if (Places->IsKnown())
    RequireMap(*Origin, Request.MapFactor);
  ranks.RunCollectively([&] { Domain = Places->MakeDomain(velocity, basis, Request, Counts); });
  Domain->Unreferenced =
      Places->IsKnown() && Origin->IsMap && !Domain->Map && !Origin->Grid.Curvilinear;
  int next = Domain->Components() + static_cast<int>(Request.Samples.size());
  if (!Request.Mixing.empty()) {
    Domain->MixingComponent = next++;
    for (const Field& field : Origin ? Origin->Fields : std::vector<Field>())
      if (field.Name == Request.Mixing)
        Domain->MixingFactor = UnitFactor(field.Units, "m2/s").value_or(1);
  }
  if (Domain->Heights) {
    Domain->HeightComponent = next;
    Domain->Shape = frame.Grid.Extent.Shape();
  }
  if (const Field* w = inherits ? Origin->ComponentsOf(VectorName)[2] : nullptr;
      w && w->CrossesLevels() && Domain->Heights)
    throw InputError(w->Name,
                     " crosses the levels, and is no vertical velocity. Put the tracer right "
                     "behind the reader, or choose other VectorComponents.");
  if (inherits && Request.Method == Interpolation::Auto && velocity[0] && Origin->HasCoasts() &&
      AnyOf(Origin->FieldsOf({VectorName}),
            [](const Field* field) { return field->IsStaggered(0); }))
    Counts.Warn(
        "Behind a filter, a staggered vector is interpolated linearly and not by its fluxes, so "
        "particles may strand at coasts. Put the tracer right behind the reader; or to say "
        "that this is meant, set Interpolation to Linear.");
  Domain->Upward = inherits && !onGlobe ? Origin->UpwardFactor() : 1;

  if (!Places->IsKnown())
    WarnOfLostUnits();
}

void PipelineFieldSource::WarnOfLostUnits() {
  const auto hasUnits = [](const Axis& axis) { return !axis.Units.empty(); };
  if (Origin && (Origin->Grid.Curvilinear || AnyOf(Origin->Grid.Axes, hasUnits)))
    Counts.Warn(Text("The input's points are no longer those of ", Name,
                     ", so their units are lost. Taking them to be Cartesian, and ", Request.Vector,
                     " to be in their units per unit of the times."));
  else if (LooksGeographic(Domain->Bounds))
    Counts.Warn(Text("The input tells no units. Taking its points to be Cartesian, and ",
                     Request.Vector,
                     " to be in their units per unit of time. If they are longitudes and "
                     "latitudes, read the files with Sluice Reader."));
}

void PipelineFieldSource::Prepare(const Communicator& ranks, const std::vector<Index>& steps) {
  const Index step = steps[0];
  const vtkSmartPointer<vtkDataObject> data = Input(ranks, TimeOf(step));
  if (!Traced.emplace(ranks, data, Request).AreOnOneGrid)
    return PrepareMesh(ranks, step, data);
  const Frame frame = FrameOf(ranks, data);
  BlockCache* origin = nullptr;
  for (const vtkSluiceReader* reader : Upstream(Filter->GetInputAlgorithm(0, 0)).Readers(true))
    origin = reader->GetCache()->SharedData() == Origin ? reader->GetCache().get() : origin;
  Places.emplace(ranks, frame.Grid, frame.Piece, origin, TimeOf(step));
  MakeDomain(ranks, frame);
  ApplyPeriods(ranks, Places->GetGeometry(), Components,
               [&] { return BlocksOf(ranks, frame, {}); });
  Kept = {{step, BlocksOf(ranks, frame, Domain->Wraps())}};
}

std::shared_ptr<BlockSource> PipelineFieldSource::Open(const Communicator& ranks, Index step) {
  for (const auto& [kept, blocks] : Kept)
    if (kept == step)
      return blocks;
  const Index before = Kept.back().first;
  if (Kept.size() > 1)
    Kept.pop_front();
  const vtkSmartPointer<vtkDataObject> data = Input(ranks, TimeOf(step));
  if (Domain->Mesh)
    return Kept
        .emplace_back(step, OpenMeshBlocks(ranks, *Domain, CellsIn(ranks, data), Traced->Type,
                                           Budget() / 2, Counts))
        .second;
  const Frame frame = FrameOf(ranks, data);
  if (!Places->Fits(ranks, frame.Grid, frame.Piece))
    throw InputError(
        Name, ": the grid moves: at the time ", std::setprecision(15), TimeOf(step),
        " it is not where it is at ", TimeOf(before),
        ". Tracing through time needs a fixed grid. For one step, use Sluice Stream Tracer.");
  return Kept.emplace_back(step, BlocksOf(ranks, frame, Domain->Wraps())).second;
}

void PipelineFieldSource::TurnToAxes(const Block& block, const DataArray& vectors,
                                     const Box& held) const {
  ForEachIndex(block.Extent, [&](const Index3& index) {
    const auto basis = Places->GetGeometry().BasisAt(Places->CoordinatesAt(index));
    Vector3 vector{};
    for (int c = 0; c < vectors.Components; ++c)
      vector[c] = vectors.Component(held, c).ValueAt(index);
    Vector3 local{Dot(vector, basis[0]), Dot(vector, basis[1]), Dot(vector, basis[2])};
    for (int a = 0; a < 3; ++a)
      if (const int component = Domain->Axes[a].Component; component >= 0)
        Copy(View::Dense({index, {index[0] + 1, index[1] + 1, index[2] + 1}}, &local[a],
                         Precision::Double),
             block.Component(component));
  });
}

Block PipelineFieldSource::CopyPiece(const Frame& frame) const {
  const auto fromFirst = [&](const Box& box) {
    return box.Empty() ? Box() : Box{box.Lo - frame.Grid.Extent.Lo, box.Hi - frame.Grid.Extent.Lo};
  };
  const Piece piece = PieceOf(frame.Piece);
  const Box held = fromFirst(piece.Extent);
  const Box own = fromFirst(piece.Own);
  std::vector<std::string> scalars = Request.Samples;
  if (!Request.Mixing.empty())
    scalars.push_back(Request.Mixing);
  const Index components =
      Domain->Components() + static_cast<Index>(scalars.size()) + (Domain->Heights ? 1 : 0);
  Block block = Block::New(own, Traced->Type, components);
  if (own.Empty())
    return block;

  const auto realsOf = [&](const std::string& name, int count) {
    const DataArray* array = piece.Find(name);
    if (!array || array->Components != count || array->Tuples != held.Count())
      throw InputError(Name, ": a step or a piece lacks the point array \"", name, "\".");
    // Resample To Image hides the points outside its input.
    return piece.Visible(*array);
  };
  const DataArray vectors = realsOf(Request.Vector, Traced->All[0].Components);
  for (int a = 0; a < 3; ++a)
    if (Domain->Axes[a].Component >= 0)
      Copy(vectors.Component(held, a), block.Component(Domain->Axes[a].Component));
  if (Domain->Sphere || Places->GetGeometry().Cylindrical)
    TurnToAxes(block, vectors, held);
  Index next = Domain->Components();
  for (const std::string& name : scalars)
    Copy(realsOf(name, 1).Component(held), block.Component(next++));
  if (Domain->Heights) {
    std::vector<double> heights = Places->HeightsOf(frame.Piece);
    Copy(View::Dense(held, heights.data(), Precision::Double), block.Component(next));
  }
  return block;
}

std::shared_ptr<BlockSource>
PipelineFieldSource::BlocksOf(const Communicator& ranks, const Frame& frame, const Flags3& wraps) {
  Block own;
  ranks.RunCollectively([&] { own = CopyPiece(frame); });
  std::vector<std::pair<int, Box>> holders = frame.Grid.Owners(false);
  for (auto& [rank, box] : holders)
    box = {box.Lo - frame.Grid.Extent.Lo, box.Hi - frame.Grid.Extent.Lo};
  // Two steps share the budget.
  return std::make_shared<SpreadBlocks>(ranks, frame.Grid.Extent.Shape(), wraps,
                                        Domain->Heights || Request.MixesVertically, std::move(own),
                                        std::move(holders), DefaultMemoryBudget() / 2, Counts);
}

} // namespace sluice
