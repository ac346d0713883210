#include "Core/Analysis/SpatialSums.h"

#include "Core/Analysis/Reducer.h"
#include "Core/Parallel/Values.h"

namespace sluice {

void SpatialSums::Sums::Take(const Sums& other) {
  if (!(other.Weight > 0))
    return;
  const double share = other.Weight / (Weight + other.Weight);
  const double offset = other.Mean - Mean;
  Squares += other.Squares + Weight * share * offset * offset;
  Mean += share * offset;
  Weight += other.Weight;
  Least = std::min(Least, other.Least);
  Greatest = std::max(Greatest, other.Greatest);
}

void SpatialSums::Add(const DataArray& values, const Box& held, const Box& box,
                      const double* weights, Index first, const Index3& strides) {
  std::vector<Sums>& all = Arrays[values.Name];
  all.resize(Slots * values.Components);
  const Index count = box.Size(0);
  std::vector<double> numbers(count);
  double* const row = numbers.data();
  for (int c = 0; c < values.Components; ++c)
    ForEachRow(box, [&, component = values.Component(held, c)](const Index3& start) {
      component.ReadRow(start, count, row);
      const double* own = weights + box.PlaceOf(start);
      Sums* slot = &all[(first + Dot(start - box.Lo, strides)) * values.Components + c];
      for (Index i = 0; i < count && strides[0] != 0; ++i)
        if (!std::isnan(row[i]))
          slot[i * strides[0] * values.Components].Take({own[i], row[i], 0, row[i], row[i]});
      if (strides[0] != 0)
        return;
      double weight = 0;
      double sum = 0;
      double least = INFINITY;
      double greatest = -INFINITY;
#pragma omp simd reduction(+ : weight, sum) reduction(min : least) reduction(max : greatest)
      for (Index i = 0; i < count; ++i) {
        const bool valid = !std::isnan(row[i]) && own[i] > 0;
        weight += valid ? own[i] : 0;
        sum += valid ? own[i] * row[i] : 0;
        least = std::min(least, valid ? row[i] : INFINITY);
        greatest = std::max(greatest, valid ? row[i] : -INFINITY);
      }
      const double mean = sum / weight;
      double squares = 0;
#pragma omp simd reduction(+ : squares)
      for (Index i = 0; i < count; ++i)
        squares +=
            !std::isnan(row[i]) && own[i] > 0 ? own[i] * (row[i] - mean) * (row[i] - mean) : 0;
      slot->Take({weight, mean, squares, least, greatest});
    });
}

void SpatialSums::Merge(const Communicator& ranks) {
  AllReduceValue(ranks, Arrays, [](auto& arrays, const auto& theirs) {
    for (const auto& [name, sums] : theirs) {
      std::vector<Sums>& own = arrays[name];
      own.resize(std::max(own.size(), sums.size()));
      for (std::size_t i = 0; i < sums.size(); ++i)
        own[i].Take(sums[i]);
    }
  });
}

std::vector<DataArray> SpatialSums::Finish() const {
  std::vector<DataArray> results;
  for (const auto& entry : Arrays) {
    const std::vector<Sums>& all = entry.second;
    const auto add = [&](const char* suffix, auto valueOf) {
      const auto components = static_cast<int>(static_cast<Index>(all.size()) / Slots);
      std::transform(all.begin(), all.end(),
                     results
                         .emplace_back(DataArray::New(
                             {entry.first + suffix, false, NumberType::Float64, components}, Slots))
                         .Data<double>(),
                     [&](const Sums& sums) { return sums.Weight > 0 ? valueOf(sums) : NAN; });
    };
    add(SuffixOf(Statistic::Average), [](const Sums& sums) { return sums.Mean; });
    add(SuffixOf(Statistic::Minimum), [](const Sums& sums) { return sums.Least; });
    add(SuffixOf(Statistic::Maximum), [](const Sums& sums) { return sums.Greatest; });
    add(SuffixOf(Statistic::Deviation),
        [](const Sums& sums) { return std::sqrt(sums.Squares / sums.Weight); });
    add("_integral", [](const Sums& sums) { return sums.Mean * sums.Weight; });
  }
  return results;
}

} // namespace sluice
