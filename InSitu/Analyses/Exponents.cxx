// FTLE over windows of a simulation's steps.

#include "Core/Base/Bytes.h"
#include "Core/Cache/SpreadBlocks.h"
#include "Core/Jobs/MeshBlocks.h"
#include "Core/Jobs/Tracing.h"
#include "Core/Parallel/Resources.h"
#include "Core/Parallel/Values.h"
#include "InSitu/Analyses/Analysis.h"
#include "InSitu/Data/SceneCells.h"
#include "InSitu/Output/Checkpoints.h"
#include "InSitu/Output/StepWriter.h"

#include <cfloat>
#include <numeric>
#include <set>

namespace sluice::insitu {
namespace {

Geometry GeometryOf(const Axes& points, const Units& units) {
  Geometry grid;
  for (int a = 0; a < 3; ++a) {
    Axis& axis = grid.Axes[a];
    axis.Name = std::string(1, "xyz"[a]);
    axis.Units = units.Axes[a];
    axis.Kind = axis.Units == "degrees_east"    ? AxisKind::Longitude
                : axis.Units == "degrees_north" ? AxisKind::Latitude
                                                : AxisKind::Plain;
    axis.Measured = true;
    if (!points[a].empty())
      axis.SetPoints(points[a], DBL_EPSILON);
  }
  return grid;
}

/// Copies of a simulation's vector at some steps, each rank with its piece. Its owner sets the
/// `Domain` and the `Clock`.
class SimulationFieldSource : public FieldSource, private StepSource {
public:
  SimulationFieldSource() : FieldSource({}) { Name = "FTLE"; }

  void Prepare(const Communicator& ranks, const std::vector<Index>& /*steps*/) override {
    ApplyPeriods(ranks, {}, {}, [&] { return OpenAs(ranks, 0, {}); });
  }
  StepSource& Steps() override { return *this; }
  Report& GetReport() override { return Counts; }

  std::vector<std::pair<int, Box>> Holders;
  std::vector<Block> Copies;
  /// In place of those, on AMR or an unstructured mesh.
  std::vector<std::shared_ptr<const CellSet>> Meshes;

private:
  std::shared_ptr<BlockSource> Open(const Communicator& ranks, Index step) override {
    return Domain->Mesh ? OpenMeshBlocks(ranks, *Domain, Meshes[step], Precision::Double,
                                         Budget() / 2, Counts)
                        : OpenAs(ranks, step, Domain->Wraps());
  }

  std::shared_ptr<BlockSource> OpenAs(const Communicator& ranks, Index step, const Flags3& wraps) {
    const Block& kept = Copies[step];
    Block own{0, kept.Extent, kept.Type, kept.Components, {}, kept.Values.Data()};
    // Two steps share the budget.
    return std::make_shared<SpreadBlocks>(ranks, Domain->Shape, wraps, false, std::move(own),
                                          Holders, DefaultMemoryBudget() / 2, Counts);
  }

  Report Counts;
};

/// What a checkpoint has beside the velocities of a window that is not full yet.
struct WindowNotes {
  std::vector<Index> Numbers;
  std::vector<double> Times;
  Axes Points;
  ArrayDescriptor Vector;
  SLUICE_SERIALIZE(Numbers, Times, Points, Vector);
};

class Exponents : public Analysis {
public:
  Exponents(Keys& keys, const Units& units)
      : Measures(units), Length(keys.Integer(keys.Required("window"), 2).value_or(2)),
        Backward(keys.Choice("direction", {"forward", "backward"}) == 1),
        Files(Output = TakeStepsOutput(keys), units, true), Saved(keys, Output) {
    Steps = &Files;
    TakeField(keys, "vectors");
    const auto take = [](const auto& values, auto& to) {
      std::copy(values.begin(), values.end(), to.begin());
    };
    take(keys.Integers("dimensions", 3, 0, 1 << 20), Wanted.Dimensions);
    take(keys.Numbers("bounds", 6), Wanted.Bounds);
    take(keys.Integers("periodic", 3, 0, 1), Kept.Request.Periodic);
    take(keys.Numbers("periods", 3), Kept.Request.Periods);
    Path.TimeStep = keys.Number("time_step").value_or(0);
    Path.Trace.MaximumError = keys.Number("maximum_error").value_or(Path.Trace.MaximumError);
    Path.Trace.Integrator = static_cast<Method>(
        keys.Choice("integrator_type", {"Runge-Kutta 2", "Runge-Kutta 4", "Runge-Kutta 4-5"})
            .value_or(2));
    Path.Trace.Invalid =
        static_cast<InvalidRule>(keys.Choice("invalid_values", {"Stop", "Zero"}).value_or(0));
    if (Path.TimeStep < 0 || Path.Trace.MaximumError < 0)
      throw keys.Mistake(Path.TimeStep < 0 ? "time_step" : "maximum_error",
                         "must not be negative.");
    if (UnitFactor(units.Axes[2], "Pa"))
      throw keys.Mistake("type",
                         "\"ftle\" needs a z that points up, and axis_units has a pressure. "
                         "Write the steps, and use Sluice FTLE on the files.");
  }

  History Earlier() const override {
    History history = Files.Earlier();
    for (const Index step : Saved.Steps()) {
      const auto notes = Saved.NotesAt<WindowNotes>(step);
      for (std::size_t i = 0; i < notes.Numbers.size(); ++i)
        history[notes.Numbers[i]] = notes.Times[i];
    }
    return history;
  }

  void Resume(const Communicator& ranks, Index step) override {
    SaveWindow(ranks);
    KeepFirst(0);
    // A backward window has the number of its last step. If that is this one, it stays true.
    Files.ReplaceFrom(Backward ? step + 1 : step);
    From = step;
  }

  void Run(Scene& scene) override {
    const MeshForm& form = scene.Data.Form;
    const std::size_t field = form.Find(Fields[0]);
    const ArrayDescriptor& vector = form.Fields[field];
    if (vector.Components < 2 || vector.Components > 3)
      throw InputError("FTLE needs a field of two or three components, which \"", vector.Name,
                       "\" is not.");
    const Axes axes = form.IsPlainGrid() ? scene.AxesOf(vector.OnCells) : Axes();
    const auto cells =
        form.IsPlainGrid() ? nullptr : std::make_shared<const CellSet>(CellSetOf(scene, field));
    if (!Kept.Domain)
      Begin(scene, axes, vector, cells.get());
    else if (axes != Window.Points || ToBytes(vector) != ToBytes(Window.Vector))
      throw InputError("The grid or the form of \"", vector.Name,
                       "\" has changed. Tracing through time needs them to stay.");
    if (From)
      Restore(scene, *std::exchange(From, std::nullopt));
    if (!Window.Times.empty() && !(scene.Data.Time > Window.Times.back()))
      throw InputError("The time ", scene.Data.Time, " does not come after ", Window.Times.back(),
                       ".");
    if (cells)
      Kept.Meshes.push_back(cells);
    else
      Keep(scene, field);
    Window.Times.push_back(scene.Data.Time);
    Window.Numbers.push_back(scene.Data.Step);
    if (static_cast<Index>(Window.Times.size()) == Length)
      Compute(scene.Ranks);
    if (Saved.IsDue(scene.Data.Step) && !cells)
      Saved.TrySave(scene.Ranks, State(), ToBytes(Window));
    for (const std::string& warning : Kept.GetReport().TakeWarnings())
      if (Told.insert(warning).second)
        Tell(scene.Ranks, Text(Output, ": ", warning));
  }

  void Finish(const Communicator& ranks) override {
    if (!HasComputed)
      Tell(ranks, Text(Output, ": there is no FTLE, since the window is ", Length,
                       " steps, and it got ", Window.Times.size(), "."));
    Files.Finish(ranks);
    SaveWindow(ranks);
  }

private:
  /// Nothing is saved of an empty window, or of one whose mesh may differ from step to step.
  void SaveWindow(const Communicator& ranks) {
    if (!Kept.Copies.empty())
      Saved.Save(ranks, State(), ToBytes(Window));
  }

  /// The window, with a field for each step. A vector's components follow each other along x.
  Snapshot State() const {
    Snapshot state{Window.Numbers.back()};
    Box box = Own;
    box.Lo[0] *= Kept.Domain->Components();
    box.Hi[0] *= Kept.Domain->Components();
    Part& part = state.Parts.emplace_back(Part{0, box});
    for (const Block& block : Kept.Copies) {
      const NumberType type = NumberTypeOf(block.Type);
      state.Form.Fields.push_back({Window.Vector.Name, false, type});
      part.Fields.push_back(Array::Interleaved(box, block.Values.Data(), type, 1));
    }
    return state;
  }

  void KeepFirst(std::size_t count) {
    Kept.Copies.resize(count);
    Kept.Meshes.clear();
    Window.Times.resize(count);
    Window.Numbers.resize(count);
  }

  /// Brings back the window that was under way at the step `from`.
  void Restore(const Scene& scene, Index from) {
    const Communicator& ranks = scene.Ranks;
    WindowNotes old;
    bool hasEarlier = false;
    ranks.RunOnFirstRank([&] {
      const History history = Earlier();
      hasEarlier = !history.empty() && history.begin()->first < from;
      for (const Index step : Saved.Steps())
        if (auto notes = Saved.NotesAt<WindowNotes>(step); notes.Numbers[0] < from)
          old = std::move(notes);
    });
    BroadcastValues(ranks, old, hasEarlier);
    const auto count =
        std::lower_bound(old.Numbers.begin(), old.Numbers.end(), from) - old.Numbers.begin();
    if (count > 0 && count < Length && old.Numbers[count - 1] + Saved.Stride >= scene.Data.Step &&
        old.Times[count - 1] < scene.Data.Time && old.Points == Window.Points &&
        ToBytes(old.Vector) == ToBytes(Window.Vector)) {
      Window.Numbers = old.Numbers;
      Window.Times = old.Times;
      while (Kept.Copies.size() < Window.Numbers.size())
        AddBlock(ranks);
      KeepFirst(Saved.Load(ranks, Window.Numbers.back(), State()) ? count : 0);
    }
    if (!Window.Numbers.empty())
      Files.ReplaceFrom(Window.Numbers[0] + (Backward ? 1 : 0));
    else if (hasEarlier)
      Tell(ranks, Text(Output, ": no checkpoint has the steps just before ", scene.Data.Step,
                       ", so a new window starts there."));
    Saved.DropFrom(ranks, from);
  }

  /// `cells` is null on a grid with no levels.
  void Begin(Scene& scene, const Axes& axes, const ArrayDescriptor& vector, const CellSet* cells) {
    Window.Points = axes;
    Window.Vector = vector;
    std::array<Quantity, 3> components;
    Velocity velocity{};
    for (int c = 0; c < vector.Components; ++c)
      velocity[c] = &(components[c] = {Text(vector.Name, '_', "xyz"[c]), vector.Units});
    const Geometry geometry = GeometryOf(axes, Measures);
    Whole = scene.Data.Form.Unstructured ? Box() : scene.Grid(vector.OnCells).Whole(0);
    if (cells) {
      Kept.Domain = DomainOfMesh(scene.Ranks, *cells, {vector}, geometry, velocity, Kept.Request,
                                 Kept.GetReport());
    } else {
      std::vector<Patch> patches;
      for (const Box& piece : PiecesOf(scene.Grid(vector.OnCells), scene.Ranks.Size()))
        patches.push_back({0, FromZero(piece), static_cast<int>(patches.size())});
      Own = patches[scene.Ranks.Rank()].Extent;
      Kept.Holders = Hierarchy(patches, 1, false).Owners();
      Kept.Domain.emplace(geometry, velocity, Kept.GetReport());
    }
    Lattice = LatticeAxes(*Kept.Domain, LatticeShape(Whole.Shape(), Wanted), Wanted);
  }

  Box FromZero(const Box& box) const {
    return box.Empty() ? Box() : Box{box.Lo - Whole.Lo, box.Hi - Whole.Lo};
  }

  Block& AddBlock(const Communicator& ranks) {
    ranks.RunCollectively([&] {
      Kept.Copies.push_back(
          Block::New(Own, PrecisionFor(Window.Vector.Type), Kept.Domain->Components()));
    });
    return Kept.Copies.back();
  }

  void Keep(Scene& scene, std::size_t field) {
    const Block& block = AddBlock(scene.Ranks);
    const Index components = Kept.Domain->Components();
    for (int axis = 0; axis < 3; ++axis)
      if (const int component = Kept.Domain->Axes[axis].Component; component >= 0)
        scene.Collect(field, axis,
                      View::Dense({Own.Lo + Whole.Lo, Own.Hi + Whole.Lo}, block.Values.Data(),
                                  block.Type, components, component));
    CopiedBytes += Own.Count() * components * SizeOf(block.Type);
  }

  void Compute(const Communicator& ranks) {
    Kept.Clock = Measures.Clock;
    Kept.Clock.Times = Window.Times;
    Kept.UsableSteps.resize(Window.Times.size());
    std::iota(Kept.UsableSteps.begin(), Kept.UsableSteps.end(), 0);
    const std::size_t start = Backward ? Window.Times.size() - 1 : 0;
    const Box lattice{{}, LatticeShape(Whole.Shape(), Wanted)};
    const Box piece = SlabsOf(lattice, ranks.Size())[ranks.Rank()];
    const Piece exponents = ComputeFtle(
        ranks, Kept,
        ScheduleSteps(ranks, Kept,
                      {Window.Times[start], Window.Times[Window.Times.size() - 1 - start]}),
        Path, Wanted, lattice.Shape(), piece);
    HasComputed = true;

    Snapshot result{Window.Numbers[start], Window.Times[start]};
    result.Form.Stretched = {true, true, true};
    result.Form.Fields = {{"FTLE"}};
    if (!piece.Empty()) {
      Part& part = result.Parts.emplace_back(Part{0, piece, CellsOf(piece)});
      part.Coordinates = CutAxes(Lattice, lattice, piece);
      part.Fields = {Array::Interleaved(piece, exponents.Arrays[0].Data(), NumberType::Float64, 1)};
    }
    Scene scene(ranks, result);
    Index ofResults = 0;
    Files.Write(scene, ofResults);
    // The next window starts where this one ends.
    const auto keepLast = [](auto& each) {
      each.erase(each.begin(), each.end() - (each.empty() ? 0 : 1));
    };
    keepLast(Kept.Meshes);
    keepLast(Kept.Copies);
    keepLast(Window.Times);
    keepLast(Window.Numbers);
  }

  const Units Measures;
  const Index Length;
  const bool Backward;
  LatticeRequest Wanted;
  PathSettings Path;
  StepWriter Files;
  Checkpoints Saved;

  bool HasComputed = false;
  std::set<std::string> Told;
  WindowNotes Window;
  Box Whole;
  /// This rank's, counted from the grid's first point.
  Box Own;
  Axes Lattice;
  SimulationFieldSource Kept;
  /// The run's first step, until the window before that is brought back.
  std::optional<Index> From;
};

} // namespace

std::unique_ptr<Analysis> MakeFtle(Keys& keys, const Units& units) {
  return std::make_unique<Exponents>(keys, units);
}

} // namespace sluice::insitu
