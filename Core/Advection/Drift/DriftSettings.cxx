#include "Core/Advection/Drift/DriftSettings.h"

#include "Core/Base/Error.h"

namespace sluice {

void DriftSettings::Validate(const FlowDomain& domain, const TraceSettings& trace,
                             double duration) const {
  for (const auto& [name, value] :
       {std::pair("HorizontalDiffusivity", HorizontalDiffusivity),
        std::pair("VerticalDiffusivity", VerticalDiffusivity), std::pair("MaximumAge", MaximumAge),
        std::pair("RecordInterval", RecordInterval)})
    if (!(value >= 0 && std::isfinite(value)))
      throw InputError(name, " is ", value, ". Make it 0 or more.");
  for (const auto& [name, value] : {std::pair("SettlingVelocity", SettlingVelocity),
                                    std::pair("AddedFlowFactor", AddedFlowFactor)})
    if (!std::isfinite(value))
      throw InputError(name, " is ", value, ". Make it a number.");
  if (RecordInterval > 0 && duration / RecordInterval > 1e8)
    throw InputError("RecordInterval is ", RecordInterval, " and the span lasts ", duration,
                     ", which gives each line over 100 million points. Make it larger.");
  if (Diffuses() && (trace.Record == Recording::Punctures || trace.MaximumPunctures > 0))
    throw InputError("A particle that diffuses jumps across a section, and does not puncture it. "
                     "Set the diffusivities to 0, or Record to another value.");

  const Axis& z = domain.Vertical;
  if (const char* name = SettlingVelocity != 0 ? "SettlingVelocity"
                         : HasMixingArray      ? "VerticalDiffusivityArray"
                         : MixesVertically()   ? "VerticalDiffusivity"
                                               : nullptr) {
    if (domain.Axes[2].IsFlat())
      throw InputError(name, " moves particles along z, and the grid has one level. Leave it out.");
    if (domain.Axes[2].UnitLength == 0 || z.Parametric || !z.Measured)
      throw InputError(name, " needs heights or depths, and the levels of ", z.Name, " are none",
                       z.Units.empty() ? "" : ": they are in " + z.Units, ". Leave it out.");
    if (trace.Invalid == InvalidRule::Zero && !domain.Fluxes && !domain.Heights && !domain.Layers)
      throw InputError(name, " would take particles through the floor, if invalid values counted "
                             "as 0. Set InvalidValues to Stop.");
    if (domain.Grid->SearchedAxes == 3 && (!domain.Mesh || MixesVertically()))
      throw InputError(domain.Mesh ? "Vertical diffusion" : name,
                       " needs a grid of upright columns. Resample To Image makes one.");
  }
  // Particles must not jump over a cell, so a huge diffusivity would take for ever.
  const DomainAxis& x = domain.Axes[domain.Axes[1].IsFlat() ? 0 : 1];
  const auto [least, most] = domain.Bounds[domain.Axes[1].IsFlat() ? 0 : 1];
  const double width = x.UnitLength * (most - least) /
                       static_cast<double>(std::max(domain.Shape[0], domain.Shape[1]));
  if (6 * HorizontalDiffusivity * duration > 1e8 * width * width)
    throw InputError("HorizontalDiffusivity is ", HorizontalDiffusivity,
                     ", which takes over 100 million "
                     "steps on cells of about ",
                     width, " m. It is in m²/s; make it smaller.");
}

} // namespace sluice
