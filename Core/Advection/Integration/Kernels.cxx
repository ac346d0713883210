#include "Core/Advection/Integration/Kernels.h"

#include "Core/Advection/Evaluators/Poles.h"
#include "Core/Advection/Meshes/MeshQueries.h"
#include "Core/Advection/Meshes/TetraBatch.h"
#include "Core/Base/Prefetch.h"

#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "Core/Advection/Integration/Kernels.cxx"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "Core/Advection/Evaluators/Cells-inl.h"
#include "Core/Advection/Evaluators/Sampler-inl.h"
#include "Core/Advection/Integration/Integrator-inl.h"
#include "Core/Advection/Meshes/Tetrahedra-inl.h"

#include "Core/Advection/Evaluators/Fluxes-inl.h"

namespace sluice::HWY_NAMESPACE {

void ListKernels(Kernels& kernels) {
  kernels = {Locate,        FindMoved,     Gather,      Interpolate,     BeginStep,
             Differentiate, BeginLegStep,  FindStopped, EndStep,         Commit,
             FluxSlopes,    BeginFluxStep, EndFluxStep, SampleTetrahedra};
}

} // namespace sluice::HWY_NAMESPACE

#if HWY_ONCE
namespace sluice {
namespace {

IntegrationContext::Measure MeasureOf(const FlowDomain& domain, StepUnit unit) {
  if (unit == StepUnit::Time || domain.Fluxes)
    return IntegrationContext::Measure::Time;
  return unit == StepUnit::CellLength && domain.MixedUnits ? IntegrationContext::Measure::Cells
                                                           : IntegrationContext::Measure::Length;
}

} // namespace

IntegrationContext::IntegrationContext(const FlowDomain& domain, const TraceSettings& settings,
                                       Precision type, TimeWindow window)
    : Domain(domain), Settings(settings), Type(type), Window(std::move(window)),
      Scheme(TableauOf(settings.Integrator)), By(MeasureOf(domain, settings.Unit)),
      Adaptive(settings.Integrator == Method::RungeKutta45 && settings.MaximumError > 0 &&
               Window.Tick == 0),
      SmallestStep(settings.MinimumStep > 0 ? settings.MinimumStep : settings.InitialStep),
      LargestStep(settings.MaximumStep > 0 ? settings.MaximumStep : settings.InitialStep),
      TimeLimit(!IsSteady()                ? Window.Limit
                : settings.MaximumTime > 0 ? settings.MaximumTime
                                           : std::numeric_limits<double>::infinity()),
      Settling(Window.Drift.SettlingVelocity == 0 || Window.Drift.MixesVertically()
                   ? 0
                   : Window.Drift.SettlingVelocity / domain.Axes[2].UnitLength),
      LeavingVertically(domain.Vertical.IsVertical || domain.Geographic || Settling != 0
                            ? Reason::OutOfColumn
                            : Reason::OutOfDomain) {
  for (int stage = 0; stage < MostStages; ++stage)
    ToStage[stage] = Weights(Scheme.A[stage]);
  for (int a = 0; a < 3; ++a)
    if (const DomainAxis& axis = domain.Axes[a]; !axis.IsFlat())
      CellsPerUnit[a] =
          static_cast<double>(axis.Cells()) / (axis.Points.back() - axis.Points.front());
}

HWY_EXPORT(ListKernels);

Kernels Kernels::ForThisCpu() {
  Kernels kernels{};
  HWY_DYNAMIC_DISPATCH(ListKernels)(kernels);
  return kernels;
}

} // namespace sluice
#endif
