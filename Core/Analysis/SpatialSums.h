#pragma once

#include "Core/Model/DataArray.h"
#include "Core/Parallel/Communicator.h"

#include <map>

namespace sluice {

/// Weighted statistics through space, for each of some slots: the steps of a series, or the points
/// that are left of a grid when some of its axes are reduced.
class SpatialSums {
public:
  explicit SpatialSums(Index slots) : Slots(slots) {}

  /// Adds the points `box` of an array of real numbers on `held`. `weights` lie on `box`. The first
  /// point goes to the slot `first`, and `strides` lead to the others' slots; they are 0 along an
  /// axis that is reduced. NaN is no sample.
  void Add(const DataArray& values, const Box& held, const Box& box, const double* weights,
           Index first, const Index3& strides);
  /// Collective: gives all ranks the sums of all.
  void Merge(const Communicator& ranks);
  /// For each array X, as doubles: X_average, X_minimum, X_maximum, X_stddev and X_integral.
  std::vector<DataArray> Finish() const;

private:
  struct Sums {
    double Weight = 0;
    double Mean = 0;
    double Squares = 0;
    double Least = INFINITY;
    double Greatest = -INFINITY;

    void Take(const Sums& other);
    SLUICE_SERIALIZE(Weight, Mean, Squares, Least, Greatest);
  };

  Index Slots;
  /// By the array's name: per slot and component.
  std::map<std::string, std::vector<Sums>> Arrays;
};

} // namespace sluice
