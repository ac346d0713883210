#include "Core/Analysis/ArrayStatistics.h"

#include "Core/Parallel/Threads.h"

namespace sluice {

constexpr std::array AllReducers{MakeMoments};

ArrayStatistics::ArrayStatistics(ArrayDescriptor array, Index tuples, const AccumulationRule& rule)
    : Of(std::move(array)), Tuples(tuples), Threads(rule.Threads) {
  for (const auto make : AllReducers)
    for (const Index bytes : Reducers.emplace_back(make(Of, rule), Sums.size()).first->SumBytes) {
      // Arrays that start at like addresses would fight for the same lines of the cache.
      const auto stagger = static_cast<Index>(Sums.size()) * 9 * 64;
      Sums.push_back(bytes == 0
                         ? nullptr
                         : Memory.emplace_back(bytes * tuples * Of.Components + stagger).Data() +
                               stagger);
    }
}

void ArrayStatistics::InParallel(const std::function<void(Index, Index)>& work) const {
  constexpr Index grain = 1 << 15;
  const Index count = Tuples * Of.Components;
  if (count <= grain)
    return work(0, count);
  ParallelFor(Threads, CeilDiv(count, grain), [&](std::size_t begin, std::size_t end) {
    work(static_cast<Index>(begin) * grain, std::min(count, static_cast<Index>(end) * grain));
  });
}

void ArrayStatistics::Add(const std::vector<Sample>& samples) {
  InParallel([&](Index begin, Index end) { AddPart(samples, begin, begin, end - begin); });
  EndParts();
}

void ArrayStatistics::AddPart(const std::vector<Sample>& samples, Index from, Index to,
                              Index count) const {
  for (const auto& [reducer, first] : Reducers)
    reducer->Add(Sums.data() + first, samples, from, to, count, Fresh);
}

std::vector<Plane> ArrayStatistics::State() const {
  std::vector<Plane> planes;
  for (const auto& each : Reducers)
    for (const Index bytes : each.first->SumBytes)
      planes.push_back({Sums[planes.size()], bytes * Of.Components});
  return planes;
}

void ArrayStatistics::Merge(const Communicator& ranks, const std::vector<Move>& moves,
                            const ArrayStatistics* from, const Box& held, const Box& wanted) {
  if (Fresh)
    Add({});
  const Index width = Of.Components;
  Shuffle(ranks, moves, held, (from ? from : this)->State(),
          [&](const std::vector<std::byte*>& came, Index at, const Index3& start, Index count) {
            for (const auto& [reducer, first] : Reducers)
              reducer->Merge(Sums.data() + first, came.data() + first, at * width,
                             wanted.PlaceOf(start) * width, count * width);
          });
}

std::vector<DataArray> ArrayStatistics::Finish(const std::uint8_t* flags) {
  if (Fresh)
    Add({});
  std::vector<DataArray> results;
  for (const auto& each : Reducers)
    for (std::size_t i = 0; i < each.first->Results.size(); ++i) {
      const DataArray& array = results.emplace_back(DataArray::New(each.first->Results[i], Tuples));
      InParallel([&](Index begin, Index end) {
        each.first->Finish(Sums.data() + each.second, i, array.Data(), begin, end);
      });
      // Resample To Image leaves zeros at the points that it hides, and those are no samples.
      for (Index at = 0; flags && !Of.OnCells && at < Tuples; ++at)
        if ((flags[at] & HiddenPoint) != 0)
          Invalidate(View::Dense({{}, {Of.Components, 1, 1}}, array.Component(0).At({at, 0, 0}),
                                 array.Type));
    }
  return results;
}

} // namespace sluice
