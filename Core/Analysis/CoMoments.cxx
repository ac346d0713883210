// Covariances, correlations and trends, from sums of products about the running means. They are
// updated and merged as in Pébay, "Formulas for Robust, One-Pass Parallel Computation of
// Covariances and Arbitrary-Order Statistical Moments".

#include "Core/Analysis/Reducer.h"

#include <cmath>
#include <optional>

namespace sluice {
namespace {

/// Of two series a and b, over the steps at which both are valid.
class CoMoments : public Reducer {
public:
  /// With no `second`, b is the time, and the result is the slope of a.
  CoMoments(const ArrayDescriptor& first, const std::optional<ArrayDescriptor>& second)
      : First(first.Type), Second(second ? std::optional(second->Type) : std::nullopt) {
    SumBytes.assign(SumCount, sizeof(double));
    ArrayDescriptor result{first.Name, first.OnCells,
                           First == Second.value_or(First) ? First : NumberType::Float64,
                           first.Components};
    for (const std::string& suffix : second ? std::vector{'_' + second->Name + "_covariance",
                                                          '_' + second->Name + "_correlation"}
                                            : std::vector<std::string>{"_trend"})
      Results.emplace_back(result).Name += suffix;
  }

  void Add(Sums sums, const std::vector<Sample>& samples, Index from, Index to, Index count,
           bool fresh) const override {
    constexpr Index piece = 256;
    std::array<double, piece> a{};
    std::array<double, piece> b{};
    for (Index at = 0; at < count; at += piece) {
      const Index size = std::min(piece, count - at);
      const Run own = RunAt(sums, to + at);
      for (double* sum : own)
        std::fill_n(sum, fresh ? size : 0, 0);
      const auto read = [&](const void* values, NumberType type, double* numbers) {
        View::Dense({{}, {from + count, 1, 1}}, const_cast<void*>(values), type)
            .ReadRow({from + at, 0, 0}, size, numbers);
      };
      for (const Sample& sample : samples) {
        read(sample.Values, First, a.data());
        if (Second)
          read(sample.Partner, *Second, b.data());
        else
          b.fill(sample.Time);
        const double weight = Second ? sample.Weight : 1;
#pragma omp simd
        for (Index i = 0; i < size; ++i) {
          const bool valid = !std::isnan(a[i] + b[i]);
          Take(own, i, valid ? weight : 0, valid ? a[i] : 0, valid ? b[i] : 0);
        }
      }
    }
  }

  void Merge(Sums sums, Sums other, Index from, Index to, Index count) const override {
    const Run own = RunAt(sums, to);
    const Run theirs = RunAt(other, from);
    for (Index i = 0; i < count; ++i) {
      Take(own, i, theirs[Weight][i], theirs[MeanA][i], theirs[MeanB][i]);
      for (const int sum : {AA, BB, AB})
        own[sum][i] += theirs[sum][i];
    }
  }

  void Finish(Sums sums, void* const* results, Index begin, Index end) const override {
    const Run own = RunAt(sums, 0);
    const auto put = [&](int result, Index i, double value) {
      if (Results[0].Type == NumberType::Float32)
        static_cast<float*>(results[result])[i] = static_cast<float>(value);
      else
        static_cast<double*>(results[result])[i] = value;
    };
    for (Index i = begin; i < end; ++i) {
      put(0, i, own[AB][i] / own[Second ? Weight : BB][i]);
      if (Second)
        put(1, i, std::clamp(own[AB][i] / std::sqrt(own[AA][i] * own[BB][i]), -1.0, 1.0));
    }
  }

private:
  enum { Weight, MeanA, MeanB, AA, BB, AB, SumCount };
  using Run = std::array<double*, SumCount>;

  static Run RunAt(Sums sums, Index first) {
    Run run{};
    for (int sum = 0; sum < SumCount; ++sum)
      run[sum] = reinterpret_cast<double*>(sums[sum]) + first;
    return run;
  }

  /// Adds a sample, or the means of others.
  static void Take(const Run& own, Index i, double weight, double a, double b) {
    const double before = own[Weight][i];
    const double share = weight / (weight > 0 ? before + weight : 1);
    const double offsetA = a - own[MeanA][i];
    const double offsetB = b - own[MeanB][i];
    own[Weight][i] = before + weight;
    own[MeanA][i] += share * offsetA;
    own[MeanB][i] += share * offsetB;
    own[AA][i] += before * share * offsetA * offsetA;
    own[BB][i] += before * share * offsetB * offsetB;
    own[AB][i] += before * share * offsetA * offsetB;
  }

  const NumberType First;
  const std::optional<NumberType> Second;
};

} // namespace

std::unique_ptr<Reducer> MakeTrend(const ArrayDescriptor& array, const AccumulationRule& rule) {
  return rule.Trend ? std::make_unique<CoMoments>(array, std::nullopt) : nullptr;
}

std::unique_ptr<Reducer> MakeCovariance(const ArrayDescriptor& first,
                                        const ArrayDescriptor& second) {
  return std::make_unique<CoMoments>(first, second);
}

} // namespace sluice
