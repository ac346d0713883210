#include "Core/Advection/Kernels.h"

#include "Core/Advection/Poles.h"

#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "Core/Advection/Kernels.cxx"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "Core/Advection/Cells-inl.h"
#include "Core/Advection/Integrator-inl.h"
#include "Core/Advection/Sampler-inl.h"

namespace sluice::HWY_NAMESPACE {

void ListKernels(Kernels& kernels) {
  kernels = {Locate,        FindMoved,    Gather,      Interpolate, BeginStep,
             Differentiate, BeginLegStep, FindStopped, EndStep,     Commit};
}

} // namespace sluice::HWY_NAMESPACE

#if HWY_ONCE
namespace sluice {
namespace {

Problem::Measure MeasureOf(const Space& space, StepUnit unit) {
  if (unit == StepUnit::Time)
    return Problem::Measure::Time;
  return unit == StepUnit::CellLength && space.MixedUnits ? Problem::Measure::Cells
                                                          : Problem::Measure::Length;
}

} // namespace

Problem::Problem(const Space& space, const TraceSettings& settings, Precision type,
                 TimeWindow window)
    : Where(space), Settings(settings), Type(type), Window(std::move(window)),
      Scheme(TableauOf(settings.Integrator)), By(MeasureOf(space, settings.Unit)),
      Adaptive(settings.Integrator == Method::RungeKutta45 && settings.MaximumError > 0 &&
               Window.Tick == 0),
      SmallestStep(settings.MinimumStep > 0 ? settings.MinimumStep : settings.InitialStep),
      LargestStep(settings.MaximumStep > 0 ? settings.MaximumStep : settings.InitialStep),
      TimeLimit(!IsSteady()                ? Window.Limit
                : settings.MaximumTime > 0 ? settings.MaximumTime
                                           : std::numeric_limits<double>::infinity()) {
  for (int stage = 0; stage < MostStages; ++stage)
    ToStage[stage] = Weights(Scheme.A[stage]);
  for (int a = 0; a < 3; ++a)
    if (const SpaceAxis& axis = space.Axes[a]; !axis.IsFlat())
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
