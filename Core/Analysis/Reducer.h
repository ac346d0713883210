#pragma once

#include "Core/Model/DataArray.h"

namespace sluice {

enum class Statistic { Average, Minimum, Maximum, Deviation, Sum, Count };

/// What ends the name of its array, and its name among CF's cell methods.
constexpr const char* SuffixOf(Statistic statistic) {
  constexpr std::array all{"_average", "_minimum", "_maximum", "_stddev", "_sum", "_count"};
  return all[static_cast<std::size_t>(statistic)];
}
constexpr const char* MethodOf(Statistic statistic) {
  constexpr std::array all{"mean", "minimum", "maximum", "standard_deviation", "sum", "sum"};
  return all[static_cast<std::size_t>(statistic)];
}

struct AccumulationRule {
  std::vector<Statistic> Wanted;
  bool Weighted = false;
  int Threads = 1;
  /// The grid is the files' own, and may be a nest that follows a storm.
  bool MayMove = false;
  /// From 0 to 100. They keep each sample, so they need to know how many `Steps` there will be.
  std::vector<double> Percentiles;
  Index Steps = 0;
  bool Trend = false;
  /// The names of two arrays each.
  std::vector<std::array<std::string, 2>> Covariances;

  bool HasOnlyMoments() const { return Percentiles.empty() && !Trend && Covariances.empty(); }
};

/// The values of an array at one time step. NaN is no sample.
struct Sample {
  const void* Values;
  /// 1 unless the rule is weighted.
  double Weight;
  /// Its number among the rule's `Steps`, and its time in the unit of a trend.
  Index Number = 0;
  double Time = 0;
  /// For a covariance: the values of the second array.
  const void* Partner = nullptr;
};

/// Computes statistics of each value of an array through time, from running sums that can be
/// merged. An ArrayStatistics owns the sums, and moves them between threads, ranks and checkpoints.
class Reducer {
public:
  /// One array for each entry of `SumBytes`; null where that is 0.
  using Sums = std::byte* const*;

  virtual ~Reducer() = default;

  /// Adds `count` values of each sample, from the offset `from` on, to the sums from `to` on. With
  /// `fresh`, those sums are reset first.
  virtual void Add(Sums sums, const std::vector<Sample>& samples, Index from, Index to, Index count,
                   bool fresh) const = 0;
  /// Takes in the sums of other time steps, with the offsets as above.
  virtual void Merge(Sums sums, Sums other, Index from, Index to, Index count) const = 0;
  /// Fills the `Results`, for the values from `begin` up to `end`.
  virtual void Finish(Sums sums, void* const* results, Index begin, Index end) const = 0;

  /// The bytes per value of each running sum.
  std::vector<Index> SumBytes;
  /// The arrays that it gives.
  std::vector<ArrayDescriptor> Results;
};

/// For arrays of real numbers. Each gives the results that the rule wants, and is null if there are
/// none.
std::unique_ptr<Reducer> MakeMoments(const ArrayDescriptor& array, const AccumulationRule& rule);
std::unique_ptr<Reducer> MakePercentiles(const ArrayDescriptor& array,
                                         const AccumulationRule& rule);
std::unique_ptr<Reducer> MakeTrend(const ArrayDescriptor& array, const AccumulationRule& rule);
std::unique_ptr<Reducer> MakeCovariance(const ArrayDescriptor& first,
                                        const ArrayDescriptor& second);

} // namespace sluice
