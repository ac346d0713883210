// The Runge-Kutta step. Included by Kernels.cxx alone, once per CPU type.
//
// The independent variable is time, arc length (as in VTK's stream tracer) or cells crossed. In
// the last two, time is integrated along as a fourth coordinate, to the method's full order.

#include "Core/Advection/Evaluators/FluxMotion.h"
#include "Core/Advection/Integration/Simd-inl.h"

#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace sluice::HWY_NAMESPACE {

using Measure = IntegrationContext::Measure;

void BeginStep(const IntegrationContext& context, Batch& batch) {
  const auto& axes = context.Domain.Axes;
  const auto moving = std::count_if(axes.begin(), axes.end(),
                                    [](const DomainAxis& axis) { return axis.Rate != 0; });
  const Doubles share = All(1 / std::sqrt(static_cast<double>(std::max<Index>(1, moving))));
  const bool byDiagonal =
      context.By == Measure::Length && context.Settings.Unit == StepUnit::CellLength;
  for (int i = 0; i < batch.Count; i += Width()) {
    Doubles step = Get(batch.StepSize, i);
    if (byDiagonal) {
      Doubles square = All(0);
      for (int a = 0; a < 3; ++a)
        if (!axes[a].IsFlat()) {
          const Doubles width = Get(batch.CellHi[a], i) - Get(batch.CellLo[a], i);
          square = hn::MulAdd(width, width, square);
        }
      step = step * hn::Sqrt(square);
    }
    if (context.By == Measure::Cells) {
      for (int a = 0; a < 3; ++a)
        Put(Get(batch.InverseWidth[a], i) * share, batch.Weight[a], i);
    } else {
      const Doubles left = context.By == Measure::Time
                               ? All(context.TimeLimit) - Get(batch.Time, i)
                               : All(context.Settings.MaximumLength) - Get(batch.Length, i);
      // A step that all but reaches the limit is stretched, lest rounding leave a sliver.
      step = hn::IfThenElse(left <= step * All(1 + 1e-6), left, step);
    }
    const Doubles landing = Get(batch.LandingStep, i);
    Put(hn::IfThenElse(landing > All(0), landing, step), batch.Step, i);
  }
}

HWY_INLINE Doubles SquareSum(Doubles a, Doubles b, Doubles c) {
  return hn::MulAdd(a, a, hn::MulAdd(b, b, c * c));
}

/// The length of a move from the last stage's place, as the output has it.
HWY_INLINE Doubles LengthOf(const FlowDomain& domain, const Batch& batch, int i, Doubles x,
                            Doubles y, Doubles z) {
  if (!domain.Sphere)
    return hn::Sqrt(SquareSum(x, y, z));
  const Doubles level = Get(domain.Axes[2].IsFlat() ? batch.Position[2] : batch.Probe[2], i);
  const Doubles perDegree =
      hn::MulAdd(level, All(domain.Sphere->PerZ), All(domain.Sphere->Base)) * All(RadiansPerDegree);
  return hn::Sqrt(
      SquareSum(x * perDegree * hn::Cos(Tag(), Get(batch.Probe[1], i) * All(RadiansPerDegree)),
                y * perDegree, z * All(domain.Sphere->PerZ)));
}

/// For the limit that is not in the step's own measure. A step far past it could leave the domain
/// and end the line early; one just past it is brought back by Land.
HWY_INLINE void ShortenNearLimits(const IntegrationContext& context, Batch& batch, int i) {
  const Truths free = Get(batch.LandingStep, i) == All(0);
  const auto shorten = [&](Doubles left, Doubles perStep) HWY_ATTR {
    const Doubles step = Get(batch.Step, i);
    const Doubles most = left * All(1.05);
    const Truths tooLong = hn::And(free, step * perStep > most);
    if (!hn::AllFalse(Tag(), tooLong))
      Put(hn::IfThenElse(tooLong, most / perStep, step), batch.Step, i);
  };
  const auto& slope = batch.Slope[0];
  if (context.By != Measure::Time)
    shorten(All(context.TimeLimit) - Get(batch.Time, i), Get(slope[3], i));
  if (context.By != Measure::Length)
    shorten(
        All(context.Settings.MaximumLength) - Get(batch.Length, i),
        LengthOf(context.Domain, batch, i, Get(slope[0], i), Get(slope[1], i), Get(slope[2], i)));
}

Lanes Differentiate(const IntegrationContext& context, Batch& batch, int stage) {
  const FlowDomain& domain = context.Domain;
  // Copies, which the stores below cannot be taken to change.
  alignas(64) static constexpr Batch::Column still{};
  const auto samplesAlong = [&](const DomainAxis& axis) {
    return axis.Rate == 0 ? still : batch.Samples[stage][axis.Component];
  };
  const std::array samples{samplesAlong(domain.Axes[0]), samplesAlong(domain.Axes[1]),
                           samplesAlong(domain.Axes[2])};
  const Vector3 rates{domain.Axes[0].Rate, domain.Axes[1].Rate, domain.Axes[2].Rate};
  const bool converges = domain.Converges;
  const Measure by = context.By;
  const int count = batch.Count;
  Lanes valid = 0;
  for (int i = 0; i < count; i += Width()) {
    Doubles u = Get(samples[0], i);
    Doubles v = Get(samples[1], i);
    Doubles w = Get(samples[2], i);
    const Doubles square = SquareSum(u, v, w);
    valid |= ToLanes(hn::IsFinite(square), i);
    if (stage == 0)
      Put(square, batch.SquareSpeed, i);
    const Doubles sign = Get(batch.Sign, i);
    u = u * All(rates[0]) * sign;
    v = v * All(rates[1]) * sign;
    w = w * All(rates[2]) * sign;
    if (converges)
      u = u /
          hn::Max(hn::Cos(Tag(), Get(batch.Probe[1], i) * All(RadiansPerDegree)), All(LeastCosine));
    if (by != Measure::Time) {
      const Doubles norm =
          by == Measure::Length
              ? LengthOf(domain, batch, i, u, v, w)
              : hn::Sqrt(SquareSum(u * Get(batch.Weight[0], i), v * Get(batch.Weight[1], i),
                                   w * Get(batch.Weight[2], i)));
      const Doubles pace = hn::IfThenElseZero(norm > All(0), All(1) / norm);
      u = u * pace;
      v = v * pace;
      w = w * pace;
      Put(pace, batch.Slope[stage][3], i);
    }
    Put(u, batch.Slope[stage][0], i);
    Put(v, batch.Slope[stage][1], i);
    Put(w, batch.Slope[stage][2], i);
  }
  for (int i = 0; stage == 0 && context.IsSteady() && i < count; i += Width())
    ShortenNearLimits(context, batch, i);
  return ~valid;
}

/// No step reaches past a step of the data, where the flow has a kink in time.
LegSteps BeginLegStep(const IntegrationContext& context, Batch& batch) {
  const Doubles tick = All(context.Window.Tick);
  LegSteps steps{};
  for (int i = 0; i < batch.Count; i += Width()) {
    const Doubles time = Get(batch.Time, i);
    Doubles end = hn::Min(Get(batch.LegEnd, i), All(context.TimeLimit));
    if (context.Window.Drift.IsActive() || context.Domain.Layers)
      end = hn::IfThenElse(Get(batch.Horizon, i) < end * All(1 - HorizonTolerance),
                           Get(batch.Horizon, i), end);
    Doubles duration = tick;
    Doubles next = (Get(batch.Steps, i) + All(1)) * tick;
    if (context.Window.Tick == 0) {
      const auto paceAlong = [&](int a) HWY_ATTR {
        Put(Get(batch.InverseWidth[a], i), batch.Weight[a], i);
        return Get(batch.Slope[0][a], i) * Get(batch.InverseWidth[a], i);
      };
      Doubles alongX = paceAlong(0);
      // The slivers around a pole hold no finer flow than the cells further out.
      if (context.Domain.ReachesPole)
        alongX = alongX *
                 hn::Min(All(1), hn::Cos(Tag(), Get(batch.Probe[1], i) * All(RadiansPerDegree)) /
                                     All(PolarCosine));
      const Doubles leg = Get(batch.LegEnd, i) - Get(batch.LegStart, i);
      // A particle at rest may not stay so: it counts as crossing one cell per leg.
      const Doubles cells = hn::Sqrt(SquareSum(alongX, paceAlong(1), paceAlong(2))) * leg;
      duration = Get(batch.StepSize, i) * leg / hn::Min(hn::Max(cells, All(1)), All(1e7));
      next = time + duration;
    }
    // Times of single precision must leave no slivers.
    const Doubles slack = duration * All(1e-4);
    const Truths last = next >= end - slack;
    steps.Last |= ToLanes(last, i);
    steps.Whole |= context.Window.Tick == 0 ? ~Lanes{0} : ToLanes(next <= end + slack, i);
    const Doubles arrival = hn::IfThenElse(last, end, next);
    const Doubles landing = Get(batch.LandingStep, i);
    const Truths lands = landing > All(0);
    Put(hn::IfThenElse(lands, hn::Min(time + landing, arrival), arrival), batch.Arrival, i);
    Put(hn::IfThenElse(lands, landing, arrival - time), batch.Step, i);
  }
  return steps;
}

Lanes FindStopped(const IntegrationContext& context, const Batch& batch) {
  const TraceSettings& settings = context.Settings;
  Lanes stopped = 0;
  for (int i = 0; i < batch.Count; i += Width()) {
    const Truths far = hn::Or(Get(batch.Time, i) >= All(context.TimeLimit),
                              Get(batch.Length, i) >= All(settings.MaximumLength));
    const Truths spent = Get(batch.Steps, i) >= All(static_cast<double>(settings.MaximumSteps));
    // A flow that changes may pick the particle up again.
    const Truths still =
        Get(batch.SquareSpeed, i) <=
        All(context.IsSteady() ? settings.TerminalSpeed * settings.TerminalSpeed : -1);
    stopped |= ToLanes(hn::Or(far, hn::Or(spent, still)), i);
  }
  return stopped;
}

/// Sets the next step size from this step's error; gives the lanes that must try again.
HWY_INLINE Truths Adapt(const IntegrationContext& context, Batch& batch, int i) {
  const auto errorAlong = [&](int a) HWY_ATTR {
    const Doubles error = Combine(context.ToError, batch, a, i);
    return context.By == Measure::Cells || !context.IsSteady() || context.Domain.Fluxes
               ? error * Get(batch.Weight[a], i)
               : error;
  };
  const Doubles error =
      Get(batch.Step, i) * hn::Sqrt(SquareSum(errorAlong(0), errorAlong(1), errorAlong(2)));
  const Doubles ratio =
      hn::Min(hn::Max(error / All(context.Settings.MaximumError), All(1e-4)), All(1e8));
  const Truths tooLarge = ratio > All(1);
  const Doubles exponent = hn::IfThenElse(tooLarge, All(-0.25), All(-0.2));
  const Doubles size = Get(batch.StepSize, i);
  const Doubles wanted = size * All(0.9) * hn::Exp(Tag(), exponent * hn::Log(Tag(), ratio));
  Put(hn::Min(hn::Max(wanted, All(context.SmallestStep)), All(context.LargestStep)),
      batch.NextStepSize, i);
  return hn::And(tooLarge, size > All(context.SmallestStep));
}

/// Sets the time and the length after a step. Gives the lanes that reach the limit of either.
HWY_INLINE Lanes AddUp(const IntegrationContext& context, Batch& batch, int i, Doubles moved) {
  const Doubles step = Get(batch.Step, i);
  const Doubles time =
      !context.IsSteady()
          ? Get(batch.Arrival, i)
          : Get(batch.Time, i) +
                (context.By == Measure::Time ? step : step * Combine(context.ToEnd, batch, 3, i));
  const Doubles length = Get(batch.Length, i) + (context.By == Measure::Length ? step : moved);
  Put(time, batch.NextTime, i);
  Put(length, batch.NextLength, i);
  return ToLanes(hn::Or(time >= All(context.TimeLimit * (1 - LimitTolerance)),
                        length >= All(context.Settings.MaximumLength * (1 - LimitTolerance))),
                 i);
}

StepOutcome EndStep(const IntegrationContext& context, Batch& batch) {
  StepOutcome outcome{};
  for (int i = 0; i < batch.Count; i += Width()) {
    const Doubles step = Get(batch.Step, i);
    const auto move = [&](int a) HWY_ATTR {
      Doubles along = step * Combine(context.ToEnd, batch, a, i);
      Doubles next = Get(batch.Position[a], i) + along;
      if (a < 2 && batch.Polar != 0) {
        const Truths polar = FromLanes(batch.Polar, i);
        next = hn::IfThenElse(polar, Get(batch.PolarPoint[a], i), next);
        along = hn::IfThenElse(polar, next - Get(batch.Position[a], i), along);
      }
      Put(next, batch.NextPosition[a], i);
      return along;
    };
    outcome.Overshot |=
        AddUp(context, batch, i, LengthOf(context.Domain, batch, i, move(0), move(1), move(2)));
    if (context.Adaptive)
      outcome.Inaccurate |= ToLanes(Adapt(context, batch, i), i);
  }
  return outcome;
}

void Commit(const IntegrationContext& context, Batch& batch, Lanes tried, Lanes accepted,
            Lanes whole) {
  for (int i = 0; i < batch.Count; i += Width()) {
    const auto update = [i](Truths where, Doubles next, double* column) HWY_ATTR {
      Put(hn::IfThenElse(where, next, Get(column, i)), column, i);
    };
    const Truths moves = FromLanes(accepted, i);
    for (int a = 0; a < 3; ++a)
      update(moves, Get(batch.NextPosition[a], i), batch.Position[a]);
    for (int a = 0; a < 3 && batch.Fluxes; ++a)
      update(moves, Get(batch.Fluxes->NextInner[a], i), batch.Fluxes->Inner[a]);
    update(moves, Get(batch.NextTime, i), batch.Time);
    update(moves, Get(batch.NextLength, i), batch.Length);
    update(FromLanes(whole, i), Get(batch.Steps, i) + All(1), batch.Steps);
    if (context.Adaptive)
      update(FromLanes(tried, i), Get(batch.NextStepSize, i), batch.StepSize);
  }
}

} // namespace sluice::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
