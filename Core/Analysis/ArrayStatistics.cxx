#include "Core/Analysis/ArrayStatistics.h"

#include "Core/Base/Error.h"
#include "Core/Base/Strings.h"
#include "Core/Parallel/Resources.h"

#include "Core/Parallel/Threads.h"

#include <utility>

namespace sluice {

constexpr std::array AllReducers{MakeMoments, MakePercentiles, MakeTrend};

ArrayStatistics::ArrayStatistics(ArrayDescriptor array, Index tuples, const AccumulationRule& rule,
                                 std::optional<ArrayDescriptor> partner)
    : Of(std::move(array)), Partner(std::move(partner)), Tuples(tuples), Threads(rule.Threads) {
  std::vector<Index> offsets;
  Index total = 0;
  const auto add = [&](std::unique_ptr<Reducer> reducer) {
    if (!reducer)
      return;
    for (const Index bytes :
         Reducers.emplace_back(std::move(reducer), offsets.size()).first->SumBytes) {
      offsets.push_back(bytes == 0 ? -1 : total);
      // Arrays that start at like addresses would fight for the same lines of the cache.
      constexpr Index line = 64;
      total += bytes == 0 ? 0 : (CeilDiv(bytes * tuples * Of.Components, line) | 1) * line;
    }
  };
  if (Partner)
    add(MakeCovariance(Of, *Partner));
  for (const auto make : AllReducers)
    add(Partner ? nullptr : make(Of, rule));
  if (const auto bytes = static_cast<std::size_t>(total);
      !rule.Percentiles.empty() && bytes > 256 * MiB && bytes > FreeMemory())
    throw BudgetError("Exact percentiles keep all ", rule.Steps, " steps of ", Of.Name,
                      ", which takes ", CeilMiB(bytes),
                      " MiB on this rank. Take them straight from a Sluice Reader, where they go "
                      "tile by tile; its Formulas can stand in for a Calculator.");
  Memory = Buffer(total);
  for (const Index offset : offsets)
    Sums.push_back(offset < 0 ? nullptr : Memory.Data() + offset);
}

void ArrayStatistics::Reset(Index tuples) {
  Tuples = tuples;
  Fresh = true;
}

std::vector<ArrayDescriptor> ArrayStatistics::Results() const {
  std::vector<ArrayDescriptor> all;
  for (const auto& each : Reducers)
    all.insert(all.end(), each.first->Results.begin(), each.first->Results.end());
  return all;
}

Index ArrayStatistics::SumBytes() const {
  Index bytes = 0;
  for (const Plane& plane : State())
    bytes += plane.Bytes;
  return bytes;
}

void ArrayStatistics::InParallel(const std::function<void(Index, Index)>& work) const {
  // The more sums a value has, the fewer values are worth a thread.
  const Index grain =
      std::max<Index>(64, (1 << 18) / std::max<Index>(8, static_cast<Index>(Sums.size())));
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
  std::vector<void*> places;
  for (const ArrayDescriptor& result : Results())
    places.push_back(results.emplace_back(DataArray::New(result, Tuples)).Data());
  InParallel([&](Index begin, Index end) {
    void* const* next = places.data();
    for (const auto& [reducer, first] : Reducers)
      reducer->Finish(Sums.data() + first, std::exchange(next, next + reducer->Results.size()),
                      begin, end);
  });
  // Resample To Image leaves zeros at the points that it hides, and those are no samples.
  for (const DataArray& array : results)
    for (Index at = 0; flags && !Of.OnCells && at < Tuples; ++at)
      if ((flags[at] & HiddenPoint) != 0)
        Invalidate(View::Dense({{}, {Of.Components, 1, 1}}, array.Component(0).At({at, 0, 0}),
                               array.Type));
  return results;
}

std::array<std::string, 2> PairIn(const std::string& text) {
  const std::size_t comma = text.find(',');
  if (comma == std::string::npos)
    throw InputError("Covariances has \"", text,
                     "\". Give two names with a comma between them, as in \"u,v\".");
  return {Trim(text.substr(0, comma)), Trim(text.substr(comma + 1))};
}

std::vector<Operands> OperandsOf(const std::vector<ArrayDescriptor>& arrays,
                                 const AccumulationRule& rule) {
  std::vector<Operands> all;
  for (const ArrayDescriptor& array : arrays)
    all.emplace_back(array, std::nullopt);
  const auto find = [&](const std::string& name) {
    const auto found =
        FindIf(arrays, [&](const ArrayDescriptor& array) { return array.Name == name; });
    if (found == arrays.end())
      throw InputError("Covariances names \"", name,
                       "\", which the input lacks. Choose from: ", Join(NamesOf(arrays)), ".");
    return *found;
  };
  // A rank may have no part of the data.
  for (std::size_t i = 0; i < rule.Covariances.size() && !arrays.empty(); ++i)
    if (const auto& [a, b] =
            all.emplace_back(find(rule.Covariances[i][0]), find(rule.Covariances[i][1]));
        a.Components != b->Components || a.OnCells != b->OnCells)
      throw InputError("Covariances pairs ", a.Name, " with ", b->Name,
                       ". Both must be on points or on cells, and have as many components.");
  return all;
}

} // namespace sluice
