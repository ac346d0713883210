#include "Core/Cache/Sweep.h"

#include "Core/Base/EventLog.h"

#include <cstring>

namespace sluice {
namespace {

/// Long enough for a file server, and short enough for a CPU's cache.
constexpr Index SweepRunBytes = MiB;

Lattice LatticeOf(const DataSet& data, const Field& field, Index step) {
  Lattice all;
  for (int axis = 0; axis < 3; ++axis)
    all.Cuts[axis] = {0, data.Grid.Shape()[axis]};
  // Heights are computed, in the blocks of the first array.
  for (const Slice& slice :
       data.SlicesOf(field.Derived ? *data.FieldsOf(data.Selected)[0] : field, step))
    all.Refine(NaturalLattice(slice, std::max(SweepRunBytes, slice.File->PreferredBytes)));
  return all;
}

} // namespace

bool Sweep::Suits(const DataSet& data) {
  const std::vector<const Field*> fields = data.FieldsOf(data.Selected);
  const bool moves = data.Grid.Structured && !data.HasLonLatOf(0, data.StepAt(INFINITY));
  const bool turned =
      (data.Grid.Sphere || data.Grid.Cylindrical) && IsIn(VectorName, data.Selected);
  if (fields.empty() || data.Grid.Mesh || moves || turned ||
      (data.Grid.Sphere && data.ArraysToAverage() != data.Selected))
    return false;
  return AllOf(fields, [](const Field* field) {
    const Series& series = *field->Stored.Of;
    return !field->Derived && field->Terms.size() == 1 && !series.First.Source->Stored.Gathered &&
           !AnyOf(series.Forms, std::mem_fn(&VariableForm::HasChunksOfSteps));
  });
}

Index Sweep::MostSharers(const DataSet& data, Index step) {
  Index blocks = 1;
  for (const std::vector<Index>& cuts :
       LatticeOf(data, *data.FieldsOf(data.Selected)[0], step).Cuts)
    blocks *= static_cast<Index>(cuts.size()) - 1;
  return blocks;
}

std::vector<Index> Sweep::LotsOf(Index steps, int compartments) {
  const Index lots = std::min(steps, compartments * CeilDiv(steps, compartments * MostSteps));
  std::vector<Index> starts{0};
  for (Index lot = 1; lot <= lots; ++lot)
    starts.push_back(steps * lot / lots);
  return starts;
}

Sweep::Sweep(BlockCache& cache, Index step, int rank, int ranks, int threads)
    : Cache(cache), Data(cache.Data()),
      Share(LatticeOf(Data, *Data.FieldsOf(Data.Selected)[0], step)
                .ShareOf(Data.Grid.Extent(), rank, ranks)),
      // Some wait for storage while others compute.
      Scratch(std::max(2, threads) + 1) {
  // The vector comes last, and takes in the arrays that it is made of.
  const std::vector<std::string> arrays = Data.ArraysToAverage();
  for (auto array = arrays.rbegin(); array != arrays.rend(); ++array) {
    const bool shared = !Groups.empty() && Data.FieldsOf({Groups[0].Arrays[0], *array}).size() <
                                               Data.FieldsOf({Groups[0].Arrays[0]}).size() +
                                                   Data.FieldsOf({*array}).size();
    Group& group = shared ? Groups[0] : Groups.emplace_back();
    const std::vector<const Field*> components = Data.ComponentsOf(*array);
    group.Arrays.push_back(*array);
    group.BytesPerPoint +=
        static_cast<Index>(components.size()) * SizeOf(CommonPrecision(components));
  }
  for (Group& group : Groups)
    for (const Box& cell :
         Share.Empty() ? std::vector<Box>()
                       : LatticeOf(Data, *Data.FieldsOf(group.Arrays)[0], step).CellsOver(Share))
      BlockBytes =
          std::max(BlockBytes, (group.Blocks.emplace_back(Intersect(cell, Share)).Count() + 1) *
                                   group.BytesPerPoint);
}

void Sweep::ReadBlock(const Group& group, const Box& block, const std::vector<Index>& steps,
                      std::byte* memory, const Use& use) {
  const std::vector<const Field*> fields = Data.FieldsOf(group.Arrays);
  std::vector<Request> requests;
  std::vector<FieldReads> all;
  std::vector<std::vector<const void*>> values(group.Arrays.size());
  for (const Index step : steps) {
    FieldReads& reads = all.emplace_back(Cache.ReadsFor(fields, step, block));
    for (std::size_t array = 0; array < values.size(); ++array) {
      const std::vector<const Field*> components = Data.ComponentsOf(group.Arrays[array]);
      const auto count = static_cast<Index>(components.size());
      const Precision type = CommonPrecision(components);
      for (Index c = 0; c < count; ++c)
        if (const View view = View::Dense(block, memory, type, count, c); components[c])
          reads.Add(std::find(fields.begin(), fields.end(), components[c]) - fields.begin(), view);
        else
          Fill(view, 0);
      values[array].push_back(memory);
      // An even number of points keeps doubles aligned after floats.
      memory += (block.Count() + 1) / 2 * 2 * count * SizeOf(type);
    }
    requests.insert(requests.end(), reads.Requests().begin(), reads.Requests().end());
  }
  Cache.Source.Read(requests);
  const Doing computing(Activity::Compute);
  for (const FieldReads& reads : all)
    reads.Finish();
  for (std::size_t array = 0; array < values.size(); ++array)
    use(group.Arrays[array], block, values[array]);
}

std::size_t Sweep::Read(const std::vector<Index>& steps, const Use& use) {
  const Span span("sweep", Activity::Idle);
  std::vector<std::pair<const Group*, Box>> work;
  for (const Group& group : Groups)
    for (const Box& block : group.Blocks)
      work.emplace_back(&group, block);
  Index footprint = 1;
  for (const Field* field : Data.FieldsOf(Data.ArraysToAverage()))
    footprint = std::max(footprint, field->Footprint());
  const std::size_t room = std::max<std::size_t>(1, Cache.Share.Blocks / (BlockBytes * footprint));
  const std::size_t workers = std::min({Scratch.size(), work.size(), room});
  const std::size_t count = std::min(steps.size(), room / std::max<std::size_t>(1, workers));
  const std::vector<Index> taken(steps.begin(), steps.begin() + static_cast<Index>(count));
  std::atomic<std::size_t> next = 0;
  Cache.Threads.ForEach(workers, [&](std::size_t worker) {
    if (Scratch[worker].Size() < count * BlockBytes)
      Scratch[worker] = Buffer(count * BlockBytes);
    try {
      for (std::size_t i = next++; i < work.size(); i = next++)
        ReadBlock(*work[i].first, work[i].second, taken, Scratch[worker].Data(), use);
    } catch (...) {
      next = work.size();
      throw;
    }
  });
  Cache.Source.CloseFiles();
  if (!Share.Empty())
    Cache.Counts.Add("source_fetches",
                     static_cast<double>(count * Data.FieldsOf(Data.Selected).size()));
  return count;
}

} // namespace sluice
