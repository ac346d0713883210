#pragma once

#include "Core/Advection/Drift/AddedFlow.h"
#include "Core/Advection/Drift/RandomWalk.h"
#include "Core/Advection/Evaluators/FluxMotion.h"
#include "Core/Advection/Layers/LayerSampler.h"

namespace sluice {

/// Applies the DriftSettings to one thread's particles.
class Drift {
public:
  /// `fluxes` and `layers` are null unless the domain has them.
  Drift(const IntegrationContext& context, Batch& batch, FluxMotion* fluxes,
        const LayerSampler* layers);

  /// Adds settling and the second flow to a stage's slopes. Gives the lanes outside that flow.
  Lanes AddToSlopes(int stage, Lanes lanes);
  /// Sets the time that a lane's step must not pass, once its first stage is sampled.
  void SetHorizon(int lane, const Particle& particle);
  /// For a lane whose step is accepted. True if its position is to be recorded.
  bool Age(int lane, Particle& particle) const;

  /// For a lane whose first stage is sampled: lets it diffuse for the time that it is owed. It must
  /// then be sampled again. If its particle has a `Before`, it may be on land.
  void Diffuse(int lane, Particle& particle);

private:
  double NextRecordOf(const Particle& particle) const {
    return particle.Born + (particle.Intervals + 1) * Settings.RecordInterval;
  }
  /// The narrower side of a lane's cell, in metres.
  double WidthAt(int lane) const;
  void AddLevel(double height, double diffusivity);
  void MixInCell(int lane, double duration, RandomDraws& draws);
  void MixOnLevels(int lane, const Particle& particle, double duration, RandomDraws& draws);
  void MixInLayers(int lane, double duration, RandomDraws& draws);
  void Jump(int lane, const Vector3& metres);

  const IntegrationContext& Trace;
  const FlowDomain& Domain;
  const DriftSettings& Settings;
  Batch& Numbers;
  FluxMotion* const Fluxes;
  const LayerSampler* const Layers;
  std::optional<AddedFlow> Added;
  MixedColumn Column;
};

} // namespace sluice
