// The count, mean, deviation, extremes and sum in one pass. The weighted mean and sum of squares
// are updated and merged as in Chan, Golub and LeVeque, "Algorithms for Computing the Sample
// Variance".

#include "Core/Analysis/Reducer.h"

#include <cmath>

// Highway builds what follows once per CPU type.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "Core/Analysis/Moments.cxx"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sluice::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// The running sums from one value on, in the order of `SumBytes`.
template <typename Value>
struct Typed {
  HWY_INLINE Typed(Reducer::Sums sums, Index first)
      : Counts(At<std::int32_t>(sums[0], first)), Weights(At<double>(sums[1], first)),
        Means(At<double>(sums[2], first)), Squares(At<double>(sums[3], first)),
        Least(At<Value>(sums[4], first)), Greatest(At<Value>(sums[5], first)),
        Sums(At<double>(sums[6], first)) {}
  template <typename Number>
  static HWY_INLINE Number* At(std::byte* part, Index first) {
    return part ? reinterpret_cast<Number*>(part) + first : nullptr;
  }

  HWY_INLINE void Empty(Index count) const {
    const auto fill = [&](auto* part, auto value) HWY_ATTR {
      for (Index i = 0; part && i < count; ++i)
        part[i] = value;
    };
    fill(Counts, 0);
    for (double* part : {Weights, Means, Squares, Sums})
      fill(part, 0.0);
    fill(Least, std::numeric_limits<Value>::infinity());
    fill(Greatest, -std::numeric_limits<Value>::infinity());
  }

  HWY_INLINE double WeightOf(Index i) const { return Weights ? Weights[i] : Counts[i]; }

  std::int32_t* Counts;
  double* Weights;
  double* Means;
  double* Squares;
  Value* Least;
  Value* Greatest;
  double* Sums;
};

template <typename Tag, typename Number>
HWY_INLINE auto Widen(Tag tag, const Number* from) {
  if constexpr (std::is_same_v<Number, double>)
    return hn::LoadU(tag, from);
  else
    return hn::PromoteTo(tag, hn::LoadU(hn::Rebind<Number, Tag>(), from));
}

template <typename Tag, typename Number>
HWY_INLINE void Narrow(Tag tag, hn::Vec<Tag> values, Number* to) {
  if constexpr (std::is_same_v<Number, double>)
    hn::StoreU(values, tag, to);
  else
    hn::StoreU(hn::DemoteTo(hn::Rebind<Number, Tag>(), values), hn::Rebind<Number, Tag>(), to);
}

/// Adds all samples to one vector of values. Offsets are taken from the mean so far, or from a
/// sample if there is none, so their squares are never much larger than the spread.
template <bool Weighted, typename Tag, typename Value>
HWY_INLINE void AddLanes(Tag tag, const Typed<Value>& to, const Sample* first, const Sample* last,
                         Index from, Index at) {
  const auto sampleOf = [&](const Sample* each) HWY_ATTR {
    return Widen(tag, static_cast<const Value*>(each->Values) + from + at);
  };
  const auto zero = hn::Zero(tag);
  const auto one = hn::Set(tag, 1.0);
  auto least = hn::Set(tag, std::numeric_limits<double>::infinity());
  auto greatest = hn::Neg(least);
  auto count = zero;
  for (const auto* each = first; each != last; ++each) {
    const auto sample = sampleOf(each);
    least = hn::IfThenElse(hn::Lt(sample, least), sample, least);
    greatest = hn::IfThenElse(hn::Gt(sample, greatest), sample, greatest);
    count = hn::Add(count, hn::IfThenElseZero(hn::Eq(sample, sample), one));
  }
  // Land comes in long runs, and memory is what this waits for.
  const auto some = hn::Gt(count, zero);
  if (hn::AllFalse(tag, some))
    return;
  const auto before = Widen(tag, to.Counts + at);
  Narrow(tag, hn::Add(before, count), to.Counts + at);
  if (to.Least)
    Narrow(tag, hn::Min(least, Widen(tag, to.Least + at)), to.Least + at);
  if (to.Greatest)
    Narrow(tag, hn::Max(greatest, Widen(tag, to.Greatest + at)), to.Greatest + at);
  if (to.Sums) {
    auto sum = Widen(tag, to.Sums + at);
    for (const auto* each = first; each != last; ++each)
      sum =
          hn::Add(sum, hn::IfThenElseZero(hn::Eq(sampleOf(each), sampleOf(each)), sampleOf(each)));
    Narrow(tag, sum, to.Sums + at);
  }
  if (!to.Means)
    return;
  const auto centre = hn::IfThenElse(hn::Gt(before, zero), Widen(tag, to.Means + at),
                                     hn::IfThenElseZero(some, least));
  auto total = Weighted ? Widen(tag, to.Weights + at) : hn::Add(before, count);
  auto offsets = zero;
  auto squares = zero;
  for (const auto* each = first; each != last; ++each) {
    const auto sample = sampleOf(each);
    const auto valid = hn::Eq(sample, sample);
    const auto offset = hn::IfThenElseZero(valid, hn::Sub(sample, centre));
    const auto weighted = Weighted ? hn::Mul(offset, hn::Set(tag, each->Weight)) : offset;
    offsets = hn::Add(offsets, weighted);
    squares = hn::Add(squares, hn::Mul(weighted, offset));
    if constexpr (Weighted)
      total = hn::Add(total, hn::IfThenElseZero(valid, hn::Set(tag, each->Weight)));
  }
  const auto shift = hn::Div(offsets, hn::IfThenElse(some, total, one));
  Narrow(tag, hn::Add(centre, shift), to.Means + at);
  if constexpr (Weighted)
    Narrow(tag, total, to.Weights + at);
  if (to.Squares)
    Narrow(tag, hn::Add(Widen(tag, to.Squares + at), hn::Sub(squares, hn::Mul(offsets, shift))),
           to.Squares + at);
}

template <bool Weighted, typename Value>
HWY_NOINLINE void AddRun(const Typed<Value> to, const std::vector<Sample>& samples, Index from,
                         Index end) {
  const hn::ScalableTag<double> tag;
  Index at = 0;
  const Sample* first = samples.data();
  const Sample* last = first + samples.size();
  for (const auto lanes = static_cast<Index>(hn::Lanes(tag)); at + lanes <= end; at += lanes) {
    // The CPU follows only a few streams by itself.
    for (const auto* each = first; at % (64 / sizeof(Value)) == 0 && each != last; ++each)
      __builtin_prefetch(static_cast<const char*>(each->Values) + (from + at) * sizeof(Value) +
                         256);
    AddLanes<Weighted>(tag, to, first, last, from, at);
  }
  for (; at < end; ++at)
    AddLanes<Weighted>(hn::CappedTag<double, 1>(), to, first, last, from, at);
}

template <typename Value>
class Moments : public Reducer {
public:
  Moments(const ArrayDescriptor& array, const AccumulationRule& rule) : Wanted(rule.Wanted) {
    const auto bytesFor = [&](Statistic statistic, Index bytes) {
      return IsIn(statistic, Wanted) ? bytes : 0;
    };
    const Index squares = bytesFor(Statistic::Deviation, sizeof(double));
    const Index means = std::max(squares, bytesFor(Statistic::Average, sizeof(double)));
    SumBytes = {sizeof(std::int32_t),
                rule.Weighted ? means : 0,
                means,
                squares,
                bytesFor(Statistic::Minimum, sizeof(Value)),
                bytesFor(Statistic::Maximum, sizeof(Value)),
                bytesFor(Statistic::Sum, sizeof(double))};
    for (const Statistic statistic : Wanted) {
      const bool counts = statistic == Statistic::Count;
      Results.push_back({array.Name + SuffixOf(statistic), array.OnCells,
                         counts                        ? NumberType::Int32
                         : statistic == Statistic::Sum ? NumberType::Float64
                                                       : array.Type,
                         array.Components, counts ? "1" : array.Units});
    }
  }

  void Add(Sums sums, const std::vector<Sample>& samples, Index from, Index to, Index count,
           bool fresh) const override {
    // What is emptied must still be in the cache when it is added to.
    constexpr Index piece = 2048;
    for (Index at = 0; at < count; at += piece) {
      const Typed<Value> here(sums, to + at);
      const Index size = std::min(piece, count - at);
      if (fresh)
        here.Empty(size);
      (here.Weights ? AddRun<true, Value> : AddRun<false, Value>)(here, samples, from + at, size);
    }
  }

  void Merge(Sums sums, Sums other, Index from, Index to, Index count) const override {
    const Typed<Value> a(sums, to);
    const Typed<Value> b(other, from);
    for (Index i = 0; a.Means && i < count; ++i) {
      const double share = b.Counts[i] > 0 ? b.WeightOf(i) / (a.WeightOf(i) + b.WeightOf(i)) : 0;
      const double offset = b.Means[i] - a.Means[i];
      a.Means[i] += offset * share;
      if (a.Squares)
        a.Squares[i] += b.Squares[i] + (offset * share) * (offset * a.WeightOf(i));
    }
    const auto add = [&](auto* sums, const auto* more) HWY_ATTR {
      for (Index i = 0; sums && i < count; ++i)
        sums[i] += more[i];
    };
    add(a.Counts, b.Counts);
    add(a.Weights, b.Weights);
    add(a.Sums, b.Sums);
    for (Index i = 0; a.Least && i < count; ++i)
      a.Least[i] = b.Least[i] < a.Least[i] ? b.Least[i] : a.Least[i];
    for (Index i = 0; a.Greatest && i < count; ++i)
      a.Greatest[i] = b.Greatest[i] > a.Greatest[i] ? b.Greatest[i] : a.Greatest[i];
  }

  void Finish(Sums sums, void* const* results, Index begin, Index end) const override {
    for (std::size_t i = 0; i < Wanted.size(); ++i)
      Put(sums, Wanted[i], results[i], begin, end);
  }

private:
  /// A value with no sample is NaN.
  static void Put(Sums sums, Statistic statistic, void* results, Index begin, Index end) {
    const Typed<Value> from(sums, 0);
    const auto put = [&](auto* out, auto valueAt) HWY_ATTR {
      using Result = std::remove_pointer_t<decltype(out)>;
      for (Index i = begin; i < end; ++i) {
        const auto value = static_cast<Result>(valueAt(i));
        out[i] = from.Counts[i] > 0 ? value : std::numeric_limits<Result>::quiet_NaN();
      }
    };
    auto* values = static_cast<Value*>(results);
    switch (statistic) {
    case Statistic::Average:
      return put(values, [&](Index i) HWY_ATTR { return from.Means[i]; });
    case Statistic::Minimum:
      return put(values, [&](Index i) HWY_ATTR { return from.Least[i]; });
    case Statistic::Maximum:
      return put(values, [&](Index i) HWY_ATTR { return from.Greatest[i]; });
    case Statistic::Deviation:
      return put(values, [&](Index i) HWY_ATTR {
        return std::sqrt(std::abs(from.Squares[i]) / from.WeightOf(i));
      });
    case Statistic::Sum:
      return put(static_cast<double*>(results), [&](Index i) HWY_ATTR { return from.Sums[i]; });
    case Statistic::Count:
      std::copy(from.Counts + begin, from.Counts + end,
                static_cast<std::int32_t*>(results) + begin);
    }
  }

  const std::vector<Statistic> Wanted;
};

void NewMoments(const ArrayDescriptor& array, const AccumulationRule& rule,
                std::unique_ptr<Reducer>& made) {
  if (array.Type == NumberType::Float32)
    made = std::make_unique<Moments<float>>(array, rule);
  else
    made = std::make_unique<Moments<double>>(array, rule);
}

} // namespace sluice::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sluice {

HWY_EXPORT(NewMoments);

std::unique_ptr<Reducer> MakeMoments(const ArrayDescriptor& array, const AccumulationRule& rule) {
  std::unique_ptr<Reducer> made;
  if (!rule.Wanted.empty())
    HWY_DYNAMIC_DISPATCH(NewMoments)(array, rule, made);
  return made;
}

} // namespace sluice
#endif
