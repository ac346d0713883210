#pragma once

#include "Core/Advection/Evaluators/HeldValues.h"
#include "Core/Advection/Integration/Kernels.h"

namespace sluice {

/// The column through a lane's place, on a grid whose vector is interpolated linearly.
class LinearColumn : public HeldValues {
public:
  LinearColumn(const IntegrationContext& context, const Batch& batch, int lane)
      : HeldValues(batch, lane, context.Type), Domain(context.Domain),
        Fraction(batch.FractionsOf(lane)) {}

  /// Between the valid ones of the cell's four columns.
  double OnLevel(int component, Index level) const {
    return Between(component, level, {1, 1, 0}, Fraction);
  }
  double HeightOf(Index level) const {
    return Domain.Heights ? OnLevel(Domain.HeightComponent, level) : Domain.Axes[2].Points[level];
  }
  /// Whether the vector is valid on a level: in all four columns, or only in the nearest.
  bool IsValid(Index level, bool inAll) const;
  /// Whether it is so at the nearest corner of the cell.
  bool IsAtSea() const {
    return IsValid(Level + (Domain.Shape[2] > 1 && Fraction[2] >= 0.5 ? 1 : 0), false);
  }

  const FlowDomain& Domain;
  const Vector3 Fraction;
};

/// On true heights, for a lane that holds its block: sets its cell and its fraction along z. Gives
/// the reason if it is outside the column. The sea surface holds a particle, and takes a seed at
/// z = 0 or at infinity.
std::optional<Reason> FindLevel(const IntegrationContext& context, Batch& batch, int lane,
                                int stage, bool begun);

/// For a lane in a cell with invalid corners: if it is at sea, sets its sample from the valid ones.
void SampleInshore(const IntegrationContext& context, Batch& batch, int lane, int stage);

} // namespace sluice
