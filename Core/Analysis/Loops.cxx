#include "Core/Analysis/Loops.h"

#include <cmath>
#include <cstring>
#include <limits>

// Most loops are plain C++ that the compiler vectorizes; Highway builds them once per CPU type.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "Core/Analysis/Loops.cxx"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sluice::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// An accumulator's parts from one value on.
template <typename Value>
struct Typed {
  HWY_INLINE Typed(const Accumulator::Parts& parts, Index first)
      : Counts(At<std::int32_t>(parts[Accumulator::Counts], first)),
        Weights(At<double>(parts[Accumulator::Weights], first)),
        Means(At<double>(parts[Accumulator::Means], first)),
        Squares(At<double>(parts[Accumulator::Squares], first)),
        Least(At<Value>(parts[Accumulator::Least], first)),
        Greatest(At<Value>(parts[Accumulator::Greatest], first)),
        Sums(At<double>(parts[Accumulator::Sums], first)) {}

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

template <bool Spread, typename Value, typename Total>
HWY_INLINE void AddMoments(const Value* HWY_RESTRICT samples, const Total* HWY_RESTRICT totals,
                           double weight, double* HWY_RESTRICT means, double* HWY_RESTRICT squares,
                           Index count) {
  for (Index i = 0; i < count; ++i) {
    const double sample = samples[i];
    const double mean = means[i];
    const double offset = std::isnan(sample) ? 0 : sample - mean;
    const auto total = static_cast<double>(totals[i]);
    const double shift = offset * weight / (total > 0 ? total : 1);
    means[i] = mean + shift;
    if constexpr (Spread)
      squares[i] += weight * offset * (offset - shift);
  }
}

template <typename Value>
HWY_INLINE void AddPiece(const Typed<Value> to, const Value* HWY_RESTRICT samples, double weight,
                         Index count) {
  std::int32_t valid = 0;
  for (Index i = 0; i < count; ++i)
    valid += std::isnan(samples[i]) ? 0 : 1;
  // Land comes in long runs, and memory is what these loops wait for.
  if (valid == 0)
    return;
  for (Index i = 0; i < count; ++i)
    to.Counts[i] += std::isnan(samples[i]) ? 0 : 1;
  if (to.Weights)
    for (Index i = 0; i < count; ++i)
      to.Weights[i] += std::isnan(samples[i]) ? 0 : weight;
  const auto moments = [&](const auto* totals) HWY_ATTR {
    if (to.Squares)
      AddMoments<true>(samples, totals, weight, to.Means, to.Squares, count);
    else if (to.Means)
      AddMoments<false>(samples, totals, weight, to.Means, to.Squares, count);
  };
  if (to.Weights)
    moments(to.Weights);
  else
    moments(to.Counts);
  if (to.Least)
    for (Index i = 0; i < count; ++i)
      to.Least[i] = samples[i] < to.Least[i] ? samples[i] : to.Least[i];
  if (to.Greatest)
    for (Index i = 0; i < count; ++i)
      to.Greatest[i] = samples[i] > to.Greatest[i] ? samples[i] : to.Greatest[i];
  if (to.Sums)
    for (Index i = 0; i < count; ++i)
      to.Sums[i] += std::isnan(samples[i]) ? 0 : samples[i];
}

template <typename Work>
HWY_INLINE void WithType(Precision type, Work work) {
  if (type == Precision::Single)
    work(float{});
  else
    work(double{});
}

void AddAny(const Accumulator::Parts& parts, Precision type, const void* samples, double weight,
            Index begin, Index end, bool fresh) {
  // Short, so that all parts stream from memory side by side.
  constexpr Index piece = 64;
  WithType(type, [&](auto zero) HWY_ATTR {
    using Value = decltype(zero);
    for (Index at = begin; at < end; at += piece) {
      const Typed<Value> to(parts, at);
      if (fresh)
        to.Empty(std::min(piece, end - at));
      if (samples && end - at >= piece)
        AddPiece(to, static_cast<const Value*>(samples) + at, weight, piece);
      else if (samples)
        AddPiece(to, static_cast<const Value*>(samples) + at, weight, end - at);
    }
  });
}

void MergeAny(const Accumulator::Parts& into, const Accumulator::Parts& other, Precision type,
              Index from, Index to, Index count) {
  WithType(type, [&](auto zero) HWY_ATTR {
    const Typed<decltype(zero)> a(into, to);
    const Typed<decltype(zero)> b(other, from);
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
  });
}

void FinishAny(const Accumulator::Parts& parts, Precision type, Statistic statistic, void* results,
               Index begin, Index end) {
  WithType(type, [&](auto zero) HWY_ATTR {
    using Value = decltype(zero);
    const Typed<Value> from(parts, 0);
    const auto put = [&](auto* out, auto result) HWY_ATTR {
      using Result = std::remove_pointer_t<decltype(out)>;
      for (Index i = begin; i < end; ++i) {
        const auto value = static_cast<Result>(result(i));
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
  });
}

void ClassifyAny(const void* values, Precision type, Index count, double level,
                 std::uint64_t* above, std::uint64_t* valid) {
  WithType(type, [&](auto zero) HWY_ATTR {
    using Value = decltype(zero);
    const auto* row = static_cast<const Value*>(values);
    auto least = static_cast<Value>(level);
    least = least < level ? std::nextafter(least, std::numeric_limits<Value>::infinity()) : least;
    const hn::CappedTag<Value, 8> tag;
    const auto lanes = static_cast<Index>(hn::Lanes(tag));
    const auto bits = [&](auto mask) HWY_ATTR {
      std::uint8_t bytes[8] = {};
      hn::StoreMaskBits(tag, mask, bytes);
      return static_cast<std::uint64_t>(bytes[0]);
    };
    for (Index first = 0; first < count; first += 64) {
      const Index size = std::min<Index>(64, count - first);
      std::uint64_t high = 0;
      std::uint64_t finite = 0;
      Index i = 0;
      for (; i + lanes <= size; i += lanes) {
        const auto some = hn::LoadU(tag, row + first + i);
        high |= bits(hn::Ge(some, hn::Set(tag, least))) << i;
        finite |= bits(hn::IsFinite(some)) << i;
      }
      for (; i < size; ++i) {
        high |= static_cast<std::uint64_t>(row[first + i] >= least) << i;
        finite |= static_cast<std::uint64_t>(std::isfinite(row[first + i])) << i;
      }
      above[first / 64] = high;
      valid[first / 64] = finite;
    }
  });
}

} // namespace sluice::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sluice {

HWY_EXPORT(AddAny);
HWY_EXPORT(MergeAny);
HWY_EXPORT(FinishAny);
HWY_EXPORT(ClassifyAny);

void AddSamples(const Accumulator::Parts& parts, Precision type, const void* samples, double weight,
                Index begin, Index end, bool fresh) {
  HWY_DYNAMIC_DISPATCH(AddAny)(parts, type, samples, weight, begin, end, fresh);
}

void MergeParts(const Accumulator::Parts& into, const Accumulator::Parts& other, Precision type,
                Index from, Index to, Index count) {
  HWY_DYNAMIC_DISPATCH(MergeAny)(into, other, type, from, to, count);
}

void FinishParts(const Accumulator::Parts& parts, Precision type, Statistic statistic,
                 void* results, Index begin, Index end) {
  HWY_DYNAMIC_DISPATCH(FinishAny)(parts, type, statistic, results, begin, end);
}

void ClassifyRow(const void* values, Precision type, Index count, double level,
                 std::uint64_t* above, std::uint64_t* valid) {
  HWY_DYNAMIC_DISPATCH(ClassifyAny)(values, type, count, level, above, valid);
}

} // namespace sluice
#endif
