#pragma once

#include "Core/Jobs/GridSource.h"

namespace sluice {

/// Finds the least and greatest valid value of each component of a source's arrays, and of the
/// magnitude of those that have several.
class RangeFinder {
public:
  /// One of those values, with its point and the array's tuple there.
  struct Extreme {
    double Value;
    Index3 At{};
    std::string Tuple;
    SLUICE_SERIALIZE(Value, At, Tuple);
  };

  explicit RangeFinder(const GridSource& source);

  void Add(const Box& box, const TileValues& values);
  /// Collective: makes the findings those of all ranks.
  void Merge(const Communicator& ranks);

  /// For each array `X`, the field data `X_range`: a pair for each component, and then one for the
  /// magnitude.
  std::vector<DataArray> Ranges() const;
  /// Of the shown arrays, by their order. The tuple is empty where no value is valid.
  const std::vector<std::array<Extreme, 2>>& ExtremesOf(std::size_t array) const {
    return Extremes[array];
  }

private:
  const std::vector<ArrayDescriptor> Arrays;
  /// Those of a magnitude have its square.
  std::vector<std::vector<std::array<Extreme, 2>>> Extremes;
};

} // namespace sluice
