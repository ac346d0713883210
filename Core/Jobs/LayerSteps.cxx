#include "Core/Jobs/LayerSteps.h"

#include "Core/Base/Bytes.h"
#include "Core/Base/Error.h"

#include <set>

namespace sluice {
namespace {

using WetFaces = std::shared_ptr<const std::vector<std::uint8_t>>;

class PatchBlocks : public BlockSource {
public:
  using Effort = MemoryTier::Effort;

  PatchBlocks(const LayerColumns& columns, Index step, int number, WetFaces wet)
      : Number(number), Columns(columns), Memory(columns.Cache.GetMemory()), Step(step),
        Wet(std::move(wet)), Patches{{columns.Mesh.Count() + 1, 1, 1},
                                     {columns.Mesh.PatchSize, 1, 1}} {
    for (BlockId id = 0; id < Patches.Count(); ++id)
      Largest = std::max(Largest, columns.BytesOf(id));
  }

  const Blocking& GetBlocking() const override { return Patches; }
  Precision GetPrecision() const override { return Columns.Type; }
  bool IsResident(BlockId id) const override { return Memory.Has({Number, id}); }
  BlockRef Find(BlockId id) override { return ViewOf(Memory.Find({Number, id})); }
  void Prefetch(BlockId /*id*/) override {}
  Index Capacity() const override {
    return static_cast<Index>(Memory.Capacity() / MemoryTier::Cost(Largest));
  }

  std::vector<BlockRef> Fetch(BlockId id, const Demand& wanted) override {
    const std::lock_guard turn(Lock);
    if (BlockRef block = Find(id))
      return {std::move(block)};
    std::vector<BlockId> ids{id};
    for (BlockId other = 0;
         other < Patches.Count() && static_cast<Index>(ids.size()) < Capacity() / 4; ++other)
      if (other != id && wanted(other) != 0)
        ids.push_back(other);
    return Load(ids, Effort::Wait, {});
  }

  /// Collective. `effort` is for the first. Gives those that found room.
  std::vector<BlockRef> Load(const std::vector<BlockId>& ids, Effort effort,
                             const Communicator& ranks) {
    std::vector<BlockRef> blocks;
    std::vector<MemoryTier::Slot> slots;
    std::vector<std::pair<BlockId, std::byte*>> targets;
    const auto book = [&](BlockId id, Effort how) {
      // All of one size, so that their memory can be used again.
      if (std::optional<MemoryTier::Slot> slot = Memory.Book(Largest, how)) {
        slot->Content.Describe(id, {{}, {1, 1, 1}}, Columns.Type, 1);
        targets.emplace_back(id, slot->Content.Values.Data());
        slots.push_back(std::move(*slot));
      }
    };
    std::size_t asked = 0;
    ranks.RunCollectively([&] {
      for (const BlockId id : ids)
        if (BlockRef block = Find(id))
          blocks.push_back(std::move(block));
        else
          book(id, id == ids[0] ? effort : Effort::Evict);
      asked = slots.size();
      for (const BlockId id : ThoseThatComeAlong(targets))
        book(id, Effort::Evict);
      std::sort(targets.begin(), targets.end());
    });
    Columns.Fill(Step, targets, ranks);
    for (std::size_t i = 0; i < slots.size(); ++i) {
      const MemoryTier::Key key{Number, slots[i].Content.Id};
      if (BlockRef block = Memory.Publish(key, std::move(slots[i])); i < asked)
        blocks.insert(key.second == ids[0] ? blocks.begin() : blocks.end(), ViewOf(block));
    }
    return blocks;
  }

  const int Number;

private:
  BlockRef ViewOf(const BlockRef& stored) const {
    struct Viewed : Block {
      PatchView Patch;
      BlockRef Stored;
      WetFaces Wet;
    };
    if (!stored)
      return nullptr;
    const auto block =
        std::make_shared<Viewed>(Viewed{{stored->Id, stored->Extent, stored->Type, 1},
                                        {stored->Values.Data(), Wet ? Wet->data() : nullptr},
                                        stored,
                                        Wet});
    block->Borrowed = reinterpret_cast<std::byte*>(&block->Patch);
    return block;
  }

  /// The nearest patches that need no other part of the files than some do.
  std::vector<BlockId>
  ThoseThatComeAlong(const std::vector<std::pair<BlockId, std::byte*>>& read) const {
    std::set<Index> strips;
    std::vector<bool> seen(Patches.Count());
    std::vector<BlockId> near;
    for (const auto& block : read) {
      strips.insert(Columns.StripsOf(block.first).begin(), Columns.StripsOf(block.first).end());
      seen[near.emplace_back(block.first)] = true;
    }
    std::vector<BlockId> others;
    for (std::size_t i = 0; i < near.size() && static_cast<Index>(others.size()) < Capacity() / 16;
         ++i)
      for (const BlockId other : Columns.Mesh.PatchNeighbours[near[i]])
        if (!seen[other]) {
          seen[other] = true;
          if (!AllOf(Columns.StripsOf(other), [&](Index strip) { return strips.count(strip) > 0; }))
            continue;
          near.push_back(other);
          if (!IsResident(other))
            others.push_back(other);
        }
    return others;
  }

  const LayerColumns& Columns;
  MemoryTier& Memory;
  const Index Step;
  const WetFaces Wet;
  const Blocking Patches;
  std::size_t Largest = 0;
  std::mutex Lock;
};

class LayerSteps : public StepSource {
public:
  explicit LayerSteps(const LayerColumns& columns)
      : Columns(columns), Cache(columns.Cache), Data(Cache.Data()) {
    for (const Field* field : columns.Fields)
      Content += '\0' + (field ? field->Name : "");
  }

  std::shared_ptr<BlockSource> Open(const Communicator& ranks, Index step) override {
    auto blocks = std::make_shared<PatchBlocks>(
        Columns, step, Cache.NumberOf(ToBytes(step, Columns.Mesh.PatchSize, Content)),
        WetAt(ranks, step));
    if (!ranks.Agree(blocks->Capacity() >= 2))
      throw BudgetError(Data.Name, ": a MemoryBudget of ", Cache.Budget() / MiB,
                        " MiB is too small for the columns of ", Columns.Mesh.PatchSize,
                        " triangles. Raise it, or lower BlockSize.");
    return blocks;
  }

  bool IsStored() const override { return true; }
  Index Room(const BlockSource& step) const override {
    return std::max<Index>(0, step.Capacity() - std::max<Index>(8, step.Capacity() / 4));
  }

  void Pass(BlockSource& step) override {
    // The first steps stay for the next run.
    if (Cache.GetMemory().BlockBytes() > 256 * MiB)
      Cache.GetMemory().DropAll(dynamic_cast<PatchBlocks&>(step).Number);
  }

  std::vector<std::vector<BlockRef>> Load(const Communicator& ranks,
                                          const std::vector<Order>& orders) override {
    std::vector<std::vector<BlockRef>> blocks;
    for (const Order& order : orders)
      blocks.push_back(dynamic_cast<PatchBlocks&>(*order.Step)
                           .Load(order.Blocks, MemoryTier::Effort::Evict, ranks));
    return blocks;
  }

private:
  /// Collective: per node or face, whether a field is valid at any level.
  std::vector<std::uint8_t> ValidPlaces(const Communicator& ranks, const Field& field,
                                        Index step) const {
    std::vector<std::uint8_t> valid(Data.Grid.Mesh->CountOf(field.OnCells));
    const Index levels = field.Flat ? 1 : Data.Grid.Axes[2].Size();
    for (const Box& strip : Tile({{}, {static_cast<Index>(valid.size()), 1, levels}},
                                 {CeilDiv(Index{4 * MiB}, levels), 1, levels})) {
      const std::vector<double> values =
          std::move(Cache.ReadFields({&field}, step, strip, ranks)[0]);
      for (Index at = 0; at < strip.Count(); ++at)
        valid[strip.Lo[0] + at % strip.Size(0)] |= std::isnan(values[at]) ? 0 : 1;
    }
    return valid;
  }

  /// Collective. With no mask of the faces, one is dry where the vector is invalid.
  WetFaces WetAt(const Communicator& ranks, Index step) {
    const Field& field = Data.Wet ? *Data.Wet : *Columns.Fields[0];
    if (AllAreWet)
      return nullptr;
    std::vector<std::uint8_t> wet = ValidPlaces(ranks, field, step);
    if (const FaceMesh& mesh = *Data.Grid.Mesh; !field.OnCells) {
      const std::vector<std::uint8_t> nodes =
          std::exchange(wet, std::vector<std::uint8_t>(mesh.FaceCount()));
      for (Index face = 0; face < mesh.FaceCount(); ++face)
        wet[face] =
            AllOf(mesh.CornersOf(face), [&](FaceMesh::Id node) { return nodes[node] != 0; });
    }
    // To read all levels twice is dear, and a model that writes no mask seldom falls dry.
    const auto changes = [](const Mask& mask) { return !mask.Constant; };
    AllAreWet = !std::exchange(HasLooked, true) && !Data.Wet && Columns.Mesh.Rows > 1 &&
                !AnyOf(field.Masks, changes) && !IsIn(0, wet);
    // A step with no value at all is broken, and no ebb.
    return IsIn(0, wet) && (Data.Wet || IsIn(1, wet))
               ? std::make_shared<const std::vector<std::uint8_t>>(std::move(wet))
               : nullptr;
  }

  const LayerColumns& Columns;
  BlockCache& Cache;
  const DataSet& Data;
  std::string Content = "layers";
  bool HasLooked = false;
  bool AllAreWet = false;
};

} // namespace

std::unique_ptr<StepSource> MakeLayerSteps(const LayerColumns& columns) {
  return std::make_unique<LayerSteps>(columns);
}

} // namespace sluice
