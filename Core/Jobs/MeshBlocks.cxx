#include "Core/Jobs/MeshBlocks.h"

#include "Core/Advection/Evaluators/Evaluator.h"
#include "Core/Advection/Meshes/MeshBlock.h"
#include "Core/Base/Error.h"
#include "Core/Base/EventLog.h"
#include "Core/BlockIO/MemoryTier.h"
#include "Core/Parallel/RequestQueue.h"
#include "Core/Parallel/Values.h"

#include <cfloat>

namespace sluice {
namespace {

/// The MeshSampler does its work.
struct MeshEvaluator : Evaluator {
  MeshEvaluator() : Evaluator(3, false) {}
};

class MeshBlocks : public BlockSource {
public:
  MeshBlocks(const Communicator& ranks, std::shared_ptr<const MeshLayout> layout,
             std::shared_ptr<const CellSet> own, Precision type, std::size_t budget, Report& report)
      : Layout(std::move(layout)), Own(std::move(own)), Rank(ranks.Rank()),
        Type(type), Bins{{Layout->BinCount() + 1, 1, 1}}, Members(Layout->BinCount()),
        Holders(Members.size()), Memory(budget),
        Post(ranks, [this](const std::string& question) { return Answer(question); }),
        Counts(report) {
    std::vector<BlockId> held;
    ranks.RunCollectively([&] {
      SortIntoBins();
      for (BlockId bin = 0; bin < Layout->BinCount(); ++bin)
        if (!Members[bin].empty())
          held.push_back(bin);
    });
    const std::vector<std::vector<BlockId>> all = AllGatherValues(ranks, held);
    for (int rank = 0; rank < ranks.Size(); ++rank)
      for (const BlockId bin : all[rank])
        Holders[bin].push_back(rank);
  }

  const Blocking& GetBlocking() const override { return Bins; }
  Precision GetPrecision() const override { return Type; }
  bool IsResident(BlockId id) const override { return Memory.Has({0, id}); }
  BlockRef Find(BlockId id) override { return Memory.Find({0, id}); }
  void Prefetch(BlockId /*id*/) override {}
  void Connect() override { Post.Open(); }
  bool Serve() override { return Post.Poll(); }
  void Disconnect() override { Post.Close(); }

  std::vector<BlockRef> Fetch(BlockId id, const Demand& /*wanted*/) override {
    if (BlockRef block = Find(id))
      return {std::move(block)};
    const Span span("build mesh block", Activity::Compute);
    CellSet cells = OwnCellsIn(id);
    for (const int rank : Holders[id])
      if (CellSet theirs; rank != Rank) {
        const std::string bytes = Post.Ask(rank, ToBytes(id));
        FromBytes(bytes, theirs);
        cells.Append(theirs);
        Counts.Add("bytes_from_ranks", static_cast<double>(bytes.size()));
      }
    std::optional<MemoryTier::Slot> slot;
    MeshBlock::Build(std::move(cells), *Layout, [&](std::size_t bytes) {
      if (MemoryTier::Cost(bytes + Block::Padding) > Memory.Capacity() / 2)
        throw BudgetError("The cells around one place take ", CeilMiB(bytes),
                          " MiB, too much for this rank's memory. Use fewer ranks per node.");
      slot.emplace(Memory.Book(bytes + Block::Padding, MemoryTier::Effort::Wait).value());
      slot->Content.Describe(id, {{}, {1, 1, 1}}, Type, 1);
      return slot->Content.Values.Data();
    });
    return {Memory.Publish({0, id}, std::move(*slot))};
  }

private:
  void SortIntoBins() {
    // A vector on cells needs each cell's neighbours too.
    const double around = Layout->Components[0].OnCells ? 1 : 0;
    for (Index cell = 0; cell < Own->Count(); ++cell) {
      const Bounds3 reach = Layout->ReachOf(Own->BoundsOf(cell));
      const Vector3 more = around * (reach[1] - reach[0]);
      Layout->ForEachBinIn({reach[0] - more, reach[1] + more}, [&](Index bin) {
        Members[bin].push_back(static_cast<CellSet::Id>(cell));
      });
    }
  }

  CellSet OwnCellsIn(BlockId bin) const {
    CellSet cells{Own->PointWidth, Own->CellWidth};
    cells.Append(*Own, Members[bin].data(), static_cast<Index>(Members[bin].size()));
    return cells;
  }

  std::string Answer(const std::string& question) const {
    BlockId bin = 0;
    FromBytes(question, bin);
    return ToBytes(OwnCellsIn(bin));
  }

  const std::shared_ptr<const MeshLayout> Layout;
  const std::shared_ptr<const CellSet> Own;
  const int Rank;
  const Precision Type;
  const Blocking Bins;
  /// Per bin: this rank's cells that reach into it, and the ranks that have any.
  std::vector<std::vector<CellSet::Id>> Members;
  std::vector<std::vector<int>> Holders;
  MemoryTier Memory;
  RequestQueue Post;
  Report& Counts;
};

} // namespace

FlowDomain DomainOfMesh(const Communicator& ranks, const CellSet& own,
                        const std::vector<ArrayDescriptor>& arrays, Geometry units,
                        const Velocity& velocity, const FieldRequest& request, Report& report) {
  const auto layout = std::make_shared<MeshLayout>(ranks, own);
  std::array<int, 2> taken{};
  for (const ArrayDescriptor& array : arrays)
    for (int c = 0; c < array.Components; ++c)
      layout->Components.push_back({array.OnCells, taken[array.OnCells]++});
  layout->VectorComponents = velocity[2] ? 3 : 2;
  for (int a = 0; a < 3; ++a) {
    const auto [least, most] = std::pair(layout->Bounds[0][a], layout->Bounds[1][a]);
    units.Axes[a].Measured = true;
    units.Axes[a].SetPoints(least < most ? std::vector{least, most} : std::vector{least},
                            DBL_EPSILON);
  }
  FlowDomain domain(units, velocity, report);
  domain.Grid = std::make_shared<const MeshEvaluator>();
  domain.Mesh = layout;
  for (int a = 0; a < 3; ++a) {
    DomainAxis& axis = domain.Axes[a];
    if (request.Periodic[a] && !axis.IsFlat() && axis.Period == 0)
      domain.MakePeriodic(a, request.Periods[a] != 0 ? request.Periods[a]
                                                     : axis.Points[1] - axis.Points[0]);
    if (axis.Closed)
      throw InputError("Periods has ", axis.Period, " along ", "xyz"[a], ", and the mesh is ",
                       axis.Points[1] - axis.Points[0], " long. A mesh must fill its period.");
    // Only its cells tell where it ends, and it may move.
    axis.Reach = {-INFINITY, INFINITY};
  }
  return domain;
}

std::shared_ptr<BlockSource> OpenMeshBlocks(const Communicator& ranks, const FlowDomain& domain,
                                            std::shared_ptr<const CellSet> own, Precision type,
                                            std::size_t budget, Report& report) {
  return std::make_shared<MeshBlocks>(ranks, domain.Mesh, std::move(own), type, budget, report);
}

} // namespace sluice
