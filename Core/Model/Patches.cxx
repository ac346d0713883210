#include "Core/Model/Patches.h"

#include "Core/Parallel/Values.h"

namespace sluice {
namespace {

/// A part of one patch that one rank asks of its holder.
struct PatchCut {
  Index Number;
  Box Extent;
  NumberType Type;

  Index Bytes() const { return Extent.Count() * SizeOf(Type); }
  SLUICE_SERIALIZE(Number, Extent, Type);
};

struct Delivery {
  const LevelSamples* To;
  const Patch* From;
  PatchCut Cut;
};

/// The index of `level` that holds the start of `index`, which is of `own`.
Index3 IndexOn(const Hierarchy& grid, int level, Index3 index, int own) {
  for (Index& i : index)
    i = FloorDiv(i * grid.Scale(own, level), grid.Scale(level, own));
  return index;
}

/// Later ones override earlier ones: finer levels come last, and on each its first patch.
void PlanDeliveries(const Hierarchy& grid, const LevelSamples& want, std::vector<Delivery>& plan) {
  const Box& box = want.Values.Extent;
  for (int level = 0; level < grid.Levels() && !box.Empty(); ++level) {
    if (level != want.Level && !grid.IsOnCells())
      continue;
    const Index3 one{1, 1, 1};
    const Box reach{IndexOn(grid, level, box.Lo, want.Level),
                    IndexOn(grid, level, box.Hi - one, want.Level) + one};
    const std::vector<std::size_t> holders = grid.Meeting(level, reach);
    for (auto holder = holders.rbegin(); holder != holders.rend(); ++holder) {
      const Patch& patch = grid.Patches()[*holder];
      plan.push_back(
          {&want, &patch, {patch.Number, Intersect(reach, patch.Extent), want.Values.Type}});
    }
  }
}

void Deliver(const Hierarchy& grid, const View& from, int level, const LevelSamples& to) {
  if (level == to.Level)
    return Copy(from, to.Values);
  Box covered = grid.Coarsened(from.Extent, level, to.Level);
  for (int axis = 0; axis < 3; ++axis) {
    covered.Lo[axis] *= grid.Scale(level, to.Level);
    covered.Hi[axis] *= grid.Scale(level, to.Level);
  }
  ForEachIndex(Intersect(covered, to.Values.Extent), [&](const Index3& index) {
    std::memcpy(to.Values.At(index), from.At(IndexOn(grid, level, index, to.Level)),
                SizeOf(from.Type));
  });
}

std::string AnswerCuts(const std::vector<PatchCut>& cuts, const std::vector<View>& mine) {
  Index bytes = 0;
  for (const PatchCut& cut : cuts)
    bytes += cut.Bytes();
  std::string values(bytes, '\0');
  char* at = values.data();
  for (const PatchCut& cut : cuts) {
    Copy(mine[cut.Number], View::Dense(cut.Extent, at, cut.Type));
    at += cut.Bytes();
  }
  return values;
}

} // namespace

Hierarchy GatherPatches(const Communicator& ranks, std::vector<Patch> mine, Index refinement,
                        bool onCells) {
  for (std::size_t number = 0; number < mine.size(); ++number) {
    mine[number].Rank = ranks.Rank();
    mine[number].Number = static_cast<Index>(number);
  }
  std::vector<Patch> all;
  for (const std::vector<Patch>& theirs : AllGatherValues(ranks, mine))
    all.insert(all.end(), theirs.begin(), theirs.end());
  return {std::move(all), refinement, onCells};
}

void FetchSamples(const Communicator& ranks, const Hierarchy& grid, const std::vector<View>& mine,
                  const std::vector<LevelSamples>& wanted) {
  std::vector<Delivery> plan;
  const auto isLocal = [&](const Delivery& each) {
    return each.From->Rank == ranks.Rank() && each.From->Level == each.To->Level;
  };
  Letters letters;
  ranks.RunCollectively([&] {
    for (const LevelSamples& want : wanted)
      PlanDeliveries(grid, want, plan);
    std::map<int, std::vector<PatchCut>> cuts;
    for (const Delivery& each : plan)
      if (!isLocal(each))
        cuts[each.From->Rank].push_back(each.Cut);
    for (const auto& [rank, theirs] : cuts)
      letters[rank] = ToBytes(theirs);
  });
  letters = ranks.Route(std::move(letters));
  ranks.RunCollectively([&] {
    for (auto& [from, letter] : letters) {
      std::vector<PatchCut> cuts;
      FromBytes(letter, cuts);
      letter = AnswerCuts(cuts, mine);
    }
  });
  letters = ranks.Route(std::move(letters));

  for (const LevelSamples& want : wanted)
    for (const Box& hole : grid.Holes(want.Level, want.Values.Extent))
      Invalidate(want.Values.Cut(hole));
  std::map<int, Index> taken;
  for (const Delivery& each : plan) {
    const auto& [number, extent, type] = each.Cut;
    if (isLocal(each)) {
      Copy(mine[number], each.To->Values);
      continue;
    }
    Index& at = taken[each.From->Rank];
    Deliver(grid, View::Dense(extent, &letters[each.From->Rank][at], type), each.From->Level,
            *each.To);
    at += each.Cut.Bytes();
  }
}

} // namespace sluice
