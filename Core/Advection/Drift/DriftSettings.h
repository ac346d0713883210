#pragma once

#include "Core/Advection/Evaluators/FlowDomain.h"
#include "Core/Advection/TraceSettings.h"

namespace sluice {

/// What moves and ends the particles of a drift study, besides the flow. In metres and seconds.
struct DriftSettings {
  double HorizontalDiffusivity = 0;
  double VerticalDiffusivity = 0;
  /// The blocks have one, which counts instead.
  bool HasMixingArray = false;
  int RandomSeed = 0;
  /// Downward.
  double SettlingVelocity = 0;
  bool HasAddedFlow = false;
  double AddedFlowFactor = 1;
  /// 0 means none.
  double MaximumAge = 0;
  double RecordInterval = 0;

  bool MixesVertically() const { return VerticalDiffusivity > 0 || HasMixingArray; }
  bool Diffuses() const { return HorizontalDiffusivity > 0 || MixesVertically(); }
  bool IsActive() const {
    return Diffuses() || SettlingVelocity != 0 || HasAddedFlow || MaximumAge > 0 ||
           RecordInterval > 0;
  }

  /// For particles that move through `domain` for a `duration`. Throws InputError that names the
  /// property.
  void Validate(const FlowDomain& domain, const TraceSettings& trace, double duration) const;
};

} // namespace sluice
