#pragma once

#include "Core/Advection/Evaluators/FluxGrid.h"
#include "Core/Advection/Evaluators/HeldValues.h"

namespace sluice {

/// The column of a FluxGrid that a lane is in, and its neighbours.
class FluxColumn : public HeldValues {
public:
  enum class State { Wet, Dry, Invalid, Outside };

  FluxColumn(const FluxGrid& grid, const Batch& batch, int lane, Precision type)
      : HeldValues(batch, lane, type), Grid(grid) {}

  /// Throughout the leg. A cell is wet if it is so at either end.
  State StateOf(const Index3& at) const;
  /// By a cell's volumes at the two ends of the leg.
  static State StateBy(double first, double second) {
    const double sum = first + second;
    return sum > 0 && first >= 0 && second >= 0 ? State::Wet
           : first < 0 || second < 0            ? State::Outside
           : std::isnan(sum)                    ? State::Invalid
                                                : State::Dry;
  }
  bool IsWet(const Index3& at) const { return StateOf(at) == State::Wet; }
  /// The lowest of the wet levels around the lane's, and the one above the highest.
  std::array<Index, 2> WetLevels() const;

  /// The z of a level's lower face, at fractions of the cell that may lie half a cell outside it.
  double FaceAt(Index level, const Vector3& fraction) const;
  /// The z at all three fractions of a level.
  double HeightAt(Index level, const Vector3& fraction) const;
  /// The level among `levels` that holds `z`, or is nearest. Sets the third fraction, which may lie
  /// outside it.
  Index Find(double z, const std::array<Index, 2>& levels, Vector3& fraction) const;

  /// A component that is at the cells' own points, linear between the valid ones around a place.
  double Sample(int component, Index level, const Vector3& fraction) const;

private:
  double Around(int component, Index level, const Vector3& fraction) const;

  const FluxGrid& Grid;
};

} // namespace sluice
