// Exact percentiles, interpolated linearly between the order statistics: definition 7 of Hyndman
// and Fan, "Sample Quantiles in Statistical Packages", which is NumPy's default.

#include "Core/Analysis/Reducer.h"

#include <charconv>
#include <cmath>
#include <limits>

namespace sluice {
namespace {

/// The series of this many values are sorted side by side.
constexpr Index SeriesAtOnce = 16;

template <typename Value>
void OrderRows(Value* __restrict lesser, Value* __restrict greater, Index count) {
  for (Index i = 0; i < count * SeriesAtOnce; ++i) {
    const Value a = lesser[i];
    const Value b = greater[i];
    lesser[i] = b < a ? b : a;
    greater[i] = a < b ? b : a;
  }
}

/// Sorts each column of `count` rows by Batcher's merge exchange. A network has no branches, so all
/// columns go at once in vector instructions, which beats selection in each up to long series.
template <typename Value>
void SortColumns(Value* rows, Index count) {
  Index top = 1;
  while (2 * top < count)
    top *= 2;
  for (Index p = top; p > 0; p /= 2)
    for (Index q = top, first = 0, distance = p; distance > 0; distance = q - p, q /= 2, first = p)
      for (Index row = first; row < count - distance; row += 2 * p)
        OrderRows(rows + row * SeriesAtOnce, rows + (row + distance) * SeriesAtOnce,
                  std::min(p, count - distance - row));
}

/// Its sums are the samples themselves, one array for each step.
template <typename Value>
class Percentiles : public Reducer {
public:
  Percentiles(const ArrayDescriptor& array, const AccumulationRule& rule)
      : Wanted(rule.Percentiles) {
    SumBytes.assign(rule.Steps, sizeof(Value));
    for (const double percent : Wanted) {
      std::array<char, 400> digits{};
      std::to_chars(digits.data(), digits.data() + digits.size() - 1, percent,
                    std::chars_format::fixed);
      Results.emplace_back(array).Name += "_p" + std::string(digits.data());
    }
  }

  void Add(Sums sums, const std::vector<Sample>& samples, Index from, Index to, Index count,
           bool fresh) const override {
    for (std::size_t step = 0; fresh && step < SumBytes.size(); ++step)
      std::fill_n(At(sums, step) + to, count, std::numeric_limits<Value>::quiet_NaN());
    for (const Sample& sample : samples)
      std::copy_n(static_cast<const Value*>(sample.Values) + from, count,
                  At(sums, sample.Number) + to);
  }

  void Merge(Sums sums, Sums other, Index from, Index to, Index count) const override {
    for (std::size_t step = 0; step < SumBytes.size(); ++step)
      std::transform(At(other, step) + from, At(other, step) + from + count, At(sums, step) + to,
                     At(sums, step) + to,
                     [](Value theirs, Value own) { return std::isnan(own) ? theirs : own; });
  }

  void Finish(Sums sums, void* const* results, Index begin, Index end) const override {
    std::vector<Value> rows(SumBytes.size() * SeriesAtOnce);
    for (Index first = begin; first < end; first += SeriesAtOnce) {
      const Index width = std::min(SeriesAtOnce, end - first);
      std::array<std::int32_t, SeriesAtOnce> counts{};
      for (std::size_t step = 0; step < SumBytes.size(); ++step) {
        const Value* samples = At(sums, step) + first;
        Value* row = &rows[step * SeriesAtOnce];
        __builtin_prefetch(samples + 4 * SeriesAtOnce);
#pragma omp simd
        for (Index i = 0; i < width; ++i) {
          counts[i] += std::isnan(samples[i]) ? 0 : 1;
          row[i] = std::isnan(samples[i]) ? std::numeric_limits<Value>::infinity() : samples[i];
        }
      }
      if (counts != decltype(counts)())
        SortColumns(rows.data(), static_cast<Index>(SumBytes.size()));
      for (std::size_t result = 0; result < Wanted.size(); ++result)
        for (Index i = 0; i < width; ++i)
          static_cast<Value*>(results[result])[first + i] =
              Pick(&rows[i], counts[i], Wanted[result]);
    }
  }

private:
  static Value* At(Sums sums, std::size_t step) {
    return reinterpret_cast<Value*>(sums[step]);
  }

  static Value Pick(const Value* column, Index count, double percent) {
    if (count == 0)
      return std::numeric_limits<Value>::quiet_NaN();
    const double place = static_cast<double>(count - 1) * percent / 100;
    const auto below = static_cast<Index>(place);
    const double share = place - static_cast<double>(below);
    const double low = column[below * SeriesAtOnce];
    const double high = share > 0 ? column[(below + 1) * SeriesAtOnce] : low;
    return static_cast<Value>(low == high ? low : low + share * (high - low));
  }

  const std::vector<double> Wanted;
};

} // namespace

std::unique_ptr<Reducer> MakePercentiles(const ArrayDescriptor& array,
                                         const AccumulationRule& rule) {
  if (rule.Percentiles.empty())
    return nullptr;
  if (array.Type == NumberType::Float32)
    return std::make_unique<Percentiles<float>>(array, rule);
  return std::make_unique<Percentiles<double>>(array, rule);
}

} // namespace sluice
