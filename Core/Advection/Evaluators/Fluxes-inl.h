// Steps on a FluxGrid. Included by Kernels.cxx alone, once per CPU type, after Integrator-inl.h.

#include "Core/Advection/Evaluators/FluxMotion.h"
#include "Core/Advection/Integration/Simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sluice::HWY_NAMESPACE {

using FluxMode = FluxGrid::Motion;

HWY_INLINE Doubles Clamp(Doubles value, Doubles least, Doubles most) {
  return hn::Min(hn::Max(value, least), most);
}

/// The share of the leg that is past at a time.
HWY_INLINE Doubles BlendAt(const Batch& batch, Doubles time, int i) {
  const Doubles start = Get(batch.LegStart, i);
  return hn::Min((time - start) / (Get(batch.LegEnd, i) - start), All(1));
}

/// Sets the z of a cell's lower and upper face at fractions of it: bilinear between the columns.
template <bool Steady>
HWY_INLINE void FindFaces(const FluxGrid& grid, const FluxBatch& cells, Doubles x, Doubles y,
                          Doubles blend, int i, Doubles& lower, Doubles& upper) {
  const Doubles west = hn::Max(All(0.5) - x, All(0));
  const Doubles east = hn::Max(x - All(0.5), All(0));
  const Doubles south = hn::Max(All(0.5) - y, All(0));
  const Doubles north = hn::Max(y - All(0.5), All(0));
  const auto atEnd = [&](const Batch::Column* heights) HWY_ATTR {
    if (!grid.Slopes)
      return Get(heights[4], i);
    const auto row = [&](const Batch::Column* three) HWY_ATTR {
      const Doubles middle = Get(three[1], i);
      return hn::MulAdd(west, Get(three[0], i) - middle,
                        hn::MulAdd(east, Get(three[2], i) - middle, middle));
    };
    const Doubles middle = row(heights + 3);
    return hn::MulAdd(south, row(heights) - middle,
                      hn::MulAdd(north, row(heights + 6) - middle, middle));
  };
  const auto face = [&](int side) HWY_ATTR {
    const Doubles first = atEnd(cells.Heights[0][side]);
    return Steady ? first : Mix(first, atEnd(cells.Heights[1][side]), blend);
  };
  lower = face(0);
  upper = face(1);
}

/// Sets the vector that is recorded, in the file's units, from the transports at a place.
HWY_INLINE void PutVector(const FlowDomain& domain, Batch& batch, Doubles alongX, Doubles alongY,
                          Doubles upward, int i) {
  const FluxBatch& cells = *batch.Fluxes;
  Doubles square = All(0);
  for (int a = 0; a < 3; ++a) {
    const DomainAxis& axis = domain.Axes[a];
    const Doubles speed = a < 2 ? hn::MulAdd(alongX, Get(cells.Tangents[0][a], i),
                                             alongY * Get(cells.Tangents[1][a], i)) *
                                      All(1 / (axis.Rate * axis.UnitLength))
                                : upward * All(axis.Rate == 0 ? 0 : 1 / axis.Rate);
    Put(speed, batch.Samples[0][a], i);
    square = hn::MulAdd(speed, speed, square);
  }
  Put(square, batch.SquareSpeed, i);
}

template <bool Steady, bool Upward, bool First>
HWY_NOINLINE void FluxSlopesAs(const IntegrationContext& context, Batch& batch, int stage) {
  FluxBatch& cells = *batch.Fluxes;
  const FluxGrid& grid = *context.Domain.Fluxes;
  const Weights& weights = context.ToStage[stage];
  const Doubles settling = All(context.Settling);
  const int count = batch.Count;
  for (int i = 0; i < count; i += Width()) {
    const Doubles step = Get(batch.Step, i);
    const auto along = [&](const double* start, int a) HWY_ATTR {
      return First ? Get(start, i) : hn::MulAdd(step, Combine(weights, batch, a, i), Get(start, i));
    };
    const Doubles x = along(cells.Inner[0], 0);
    const Doubles y = along(cells.Inner[1], 1);
    Doubles z = along(Upward ? batch.Position[2] : cells.Inner[2], 2);
    const Doubles time = Get(batch.Time, i);
    const Doubles blend =
        Steady ? All(0)
               : BlendAt(batch, First ? time : hn::MulAdd(step, All(weights.Sum), time), i);
    const auto now = [&](const double* first, const double* second) HWY_ATTR {
      return Steady ? Get(first, i) : Mix(Get(first, i), Get(second, i), blend);
    };
    if constexpr (Upward) {
      Doubles lower;
      Doubles upper;
      FindFaces<Steady>(grid, cells, x, y, blend, i, lower, upper);
      const Doubles perHeight = hn::IfThenElseZero(upper > lower, All(1) / (upper - lower));
      z = Clamp((z - lower) * perHeight, All(-0.5), All(1.5));
      if constexpr (First)
        Put(perHeight, batch.InverseWidth[2], i);
    }
    const Doubles volume = now(cells.Volume[0], cells.Volume[1]);
    const Doubles widening =
        hn::MulAdd(Get(cells.Widening[0], i), x - All(0.5),
                   hn::MulAdd(Get(cells.Widening[1], i), y - All(0.5), All(1)));
    const Doubles perVolume = hn::IfThenElseZero(volume > All(0), All(1) / (volume * widening));
    const Doubles sign = Get(batch.Sign, i);
    const auto transport = [&](int a, Doubles fraction, Doubles scale) HWY_ATTR {
      const Doubles lower = now(cells.Transport[0][a][0], cells.Transport[1][a][0]);
      const Doubles upper = now(cells.Transport[0][a][1], cells.Transport[1][a][1]);
      if constexpr (First)
        Put((upper - lower) * scale * sign, cells.Strain[a], i);
      return Mix(lower, upper, fraction);
    };
    const Doubles area = Get(cells.Area, i);
    const Doubles u = transport(0, x, perVolume) * perVolume;
    const Doubles v = transport(1, y, perVolume) * perVolume;
    const Doubles w = transport(2, z, perVolume);
    const Doubles rise =
        Upward ? w / area - settling : hn::NegMulAdd(settling, area * widening, w) * perVolume;
    Put(u * sign * Get(cells.Free[0], i), batch.Slope[stage][0], i);
    Put(v * sign * Get(cells.Free[1], i), batch.Slope[stage][1], i);
    Put(rise * sign * Get(cells.Free[2], i), batch.Slope[stage][2], i);
    Put(x, batch.Fraction[0], i);
    Put(y, batch.Fraction[1], i);
    if constexpr (First) {
      Put(z, batch.Fraction[2], i);
      Put(blend, batch.Blend, i);
      PutVector(context.Domain, batch, u * widening, v * widening, w / area, i);
    }
  }
}

template <bool Steady, bool Upward>
HWY_INLINE void FluxSlopesIn(const IntegrationContext& context, Batch& batch, int stage) {
  (stage == 0 ? FluxSlopesAs<Steady, Upward, true>
              : FluxSlopesAs<Steady, Upward, false>)(context, batch, stage);
}

void FluxSlopes(const IntegrationContext& context, Batch& batch, int stage) {
  const bool upward = context.Domain.Fluxes->Vertical == FluxMode::Upward;
  if (context.IsSteady())
    (upward ? FluxSlopesIn<true, true> : FluxSlopesIn<true, false>)(context, batch, stage);
  else
    (upward ? FluxSlopesIn<false, true> : FluxSlopesIn<false, false>)(context, batch, stage);
}

/// The x or y at fractions of a cell.
HWY_INLINE Doubles PlaceAlong(const FluxBatch& cells, int a, Doubles x, Doubles y, int i) {
  const Batch::Column* corners = cells.Corners[a];
  return Mix(Mix(Get(corners[0], i), Get(corners[1], i), x),
             Mix(Get(corners[2], i), Get(corners[3], i), x), y);
}

/// Streamlines too are integrated in time. This is the duration of their step.
HWY_INLINE Doubles SteadyDuration(const IntegrationContext& context, Batch& batch, int i) {
  const FluxBatch& cells = *batch.Fluxes;
  const FluxGrid& grid = *context.Domain.Fluxes;
  for (int a = 0; a < 3; ++a) {
    Put(Get(batch.InverseWidth[a], i), batch.Weight[a], i);
    Put(Get(batch.Position[a], i), batch.Probe[a], i);
  }
  const Doubles u = Get(batch.Slope[0][0], i);
  const Doubles v = Get(batch.Slope[0][1], i);
  const Doubles w = Get(batch.Slope[0][2], i) * Get(batch.Weight[2], i);
  Doubles pace = All(1);
  if (context.Settings.Unit == StepUnit::CellLength) {
    pace = hn::Sqrt(SquareSum(u, v, w) / All(grid.HasLevels() ? 3 : 2));
  } else if (context.Settings.Unit == StepUnit::Length) {
    const Doubles x = Get(cells.Inner[0], i);
    const Doubles y = Get(cells.Inner[1], i);
    const auto speed = [&](int a) HWY_ATTR {
      return u * (PlaceAlong(cells, a, All(1), y, i) - PlaceAlong(cells, a, All(0), y, i)) +
             v * (PlaceAlong(cells, a, x, All(1), i) - PlaceAlong(cells, a, x, All(0), i));
    };
    pace = LengthOf(context.Domain, batch, i, speed(0), speed(1),
                    w * (Get(cells.Heights[0][1][4], i) - Get(cells.Heights[0][0][4], i)));
  }
  const Doubles step = Get(batch.StepSize, i) / hn::IfThenElse(pace > All(0), pace, All(1));
  const Doubles left = All(context.TimeLimit) - Get(batch.Time, i);
  const Doubles landing = Get(batch.LandingStep, i);
  return hn::IfThenElse(landing > All(0), landing,
                        hn::IfThenElse(left <= step * All(1 + 1e-6), left, step));
}

/// How long it takes to get just past the face that a lane heads for along an axis. The speed is
/// linear in the way, so its logarithmic mean tells; here, by Carlson's approximation.
HWY_INLINE Doubles TimeToFace(const Batch& batch, int a, int i) {
  const FluxBatch& cells = *batch.Fluxes;
  const Doubles slope = Get(batch.Slope[0][a], i);
  const Truths up = slope > All(0);
  const Doubles way = hn::IfThenElse(up, All(1) - Get(cells.Inner[a], i), Get(cells.Inner[a], i));
  const Doubles here = hn::Abs(slope);
  const Doubles there = hn::MulAdd(Get(cells.Strain[a], i), way, here);
  const Doubles open = hn::IfThenElse(up, Get(cells.Open[a][1], i), Get(cells.Open[a][0], i));
  const Doubles mean = hn::MulAdd(All(4), hn::Sqrt(here * there), here + there);
  return hn::IfThenElse(here * there * open > All(0), hn::MulAdd(way, All(6.12), All(1e-5)) / mean,
                        All(INFINITY));
}

void BeginFluxStep(const IntegrationContext& context, Batch& batch, LegSteps& planned) {
  const FluxBatch& cells = *batch.Fluxes;
  const bool upward = context.Domain.Fluxes->Vertical == FluxMode::Upward;
  for (int i = 0; i < batch.Count; i += Width()) {
    const Doubles step =
        context.IsSteady() ? SteadyDuration(context, batch, i) : Get(batch.Step, i);
    const auto strain = [&](int a) HWY_ATTR { return hn::Abs(Get(cells.Strain[a], i)); };
    // The flow of the cell holds a little way past it, and is accurate while the speed changes
    // little.
    const Doubles fastest = hn::Max(
        All(4) * hn::Max(hn::Max(strain(0), strain(1)), strain(2)),
        upward ? hn::Abs(Get(batch.Slope[0][2], i) * Get(batch.InverseWidth[2], i)) : All(0));
    Doubles most =
        hn::Min(hn::Min(TimeToFace(batch, 0, i), TimeToFace(batch, 1, i)), All(1) / fastest);
    if (!upward)
      most = hn::Min(most, TimeToFace(batch, 2, i));
    const Doubles time = Get(batch.Time, i);
    most = hn::Max(most, time * All(1e-12));
    const Truths shorter =
        hn::And(most * All(1 + 1e-3) < step, Get(batch.LandingStep, i) == All(0));
    Put(hn::IfThenElse(shorter, most, step), batch.Step, i);
    if (context.IsSteady())
      continue;
    Put(hn::IfThenElse(shorter, time + most, Get(batch.Arrival, i)), batch.Arrival, i);
    planned.Last &= ~ToLanes(shorter, i);
    planned.Whole &= context.Window.Tick == 0 ? ~Lanes{0} : ~ToLanes(shorter, i);
  }
}

template <bool Steady>
HWY_INLINE void PlaceSteps(const FluxGrid& grid, Batch& batch) {
  // A particle at a coast is at sea by any measure.
  constexpr double offshore = 1e-6;
  FluxBatch& cells = *batch.Fluxes;
  cells.OffLevel = 0;
  for (int i = 0; i < batch.Count; i += Width()) {
    const auto within = [&](int a) HWY_ATTR {
      const auto margin = [&](int side) HWY_ATTR {
        return (All(1) - Get(cells.Open[a][side], i)) * All(offshore);
      };
      const Doubles fraction = Clamp(Get(cells.NextInner[a], i), margin(0), All(1) - margin(1));
      Put(fraction, cells.NextInner[a], i);
      return fraction;
    };
    const Doubles x = within(0);
    const Doubles y = within(1);
    for (const int a : {0, 1})
      Put(PlaceAlong(cells, a, x, y, i), batch.NextPosition[a], i);
    Doubles lower;
    Doubles upper;
    FindFaces<Steady>(grid, cells, x, y, Steady ? All(0) : BlendAt(batch, Get(batch.Arrival, i), i),
                      i, lower, upper);
    Doubles z = Get(cells.NextInner[2], i);
    Doubles fraction = Clamp(z, All(0), All(1));
    if (grid.Vertical == FluxMode::Upward) {
      fraction = (z - lower) / (upper - lower);
      cells.OffLevel |= ToLanes(hn::Or(fraction<All(0), fraction> All(1)), i);
    } else {
      // A particle that keeps a level keeps its z to the last digit.
      const Doubles before = Get(batch.Position[2], i);
      z = Mix(lower, upper, fraction);
      z = grid.HasLevels()
              ? hn::IfThenElse(hn::Abs(z - before) > All(1e-14) * hn::Abs(z), z, before)
              : before;
    }
    Put(fraction, cells.NextInner[2], i);
    Put(z, batch.NextPosition[2], i);
  }
}

StepOutcome EndFluxStep(const IntegrationContext& context, Batch& batch, Lanes active,
                        LegSteps& planned) {
  FluxBatch& cells = *batch.Fluxes;
  const FluxGrid& grid = *context.Domain.Fluxes;
  const int axes = grid.Vertical == FluxMode::Upward ? 2 : 3;
  StepOutcome outcome{};
  Lanes crossing = 0;
  cells.OffLevel = 0;
  for (int i = 0; i < batch.Count; i += Width()) {
    for (int a = 0; a < 3; ++a) {
      const Doubles next = hn::MulAdd(Get(batch.Step, i), Combine(context.ToEnd, batch, a, i),
                                      Get(a < axes ? cells.Inner[a] : batch.Position[a], i));
      Put(next, cells.NextInner[a], i);
      const auto passes = [&](Truths beyond, int side) HWY_ATTR {
        return hn::And(beyond, Get(cells.Open[a][side], i) > All(0));
      };
      crossing |=
          a < axes ? ToLanes(hn::Or(passes(next < All(0), 0), passes(next > All(1), 1)), i) : 0;
    }
    if (axes == 2) {
      Doubles lower;
      Doubles upper;
      const Doubles x = Get(cells.NextInner[0], i);
      const Doubles y = Get(cells.NextInner[1], i);
      if (context.IsSteady())
        FindFaces<true>(grid, cells, x, y, All(0), i, lower, upper);
      else
        FindFaces<false>(grid, cells, x, y, BlendAt(batch, Get(batch.Arrival, i), i), i, lower,
                         upper);
      const Doubles z = Get(cells.NextInner[2], i);
      cells.OffLevel |= ToLanes(hn::Or(hn::Lt(z, lower), hn::Gt(z, upper)), i);
    }
    if (context.Adaptive)
      outcome.Inaccurate |= ToLanes(Adapt(context, batch, i), i);
  }
  cells.Crossing = crossing & active;
  ForEachLane((crossing | cells.OffLevel) & active, [&](int lane) {
    const double whole = batch.Step[lane];
    CutAtFace(context, batch, lane);
    const double arrival = batch.Time[lane] + batch.Step[lane];
    if (batch.Step[lane] == whole || (!context.IsSteady() && arrival >= batch.Arrival[lane]))
      return;
    batch.Arrival[lane] = arrival;
    planned.Last &= ~Bit(lane);
    // A step that only takes a particle across the face that it is on leaves no point.
    if (context.Window.Tick > 0 || batch.Step[lane] == 0)
      planned.Whole &= ~Bit(lane);
  });
  (context.IsSteady() ? PlaceSteps<true> : PlaceSteps<false>)(grid, batch);
  ForEachLane(cells.Curved & active, [&](int lane) {
    const Vector3 place = grid.Chart.PlaceOf(
        {batch.Home[lane], {cells.NextInner[0][lane], cells.NextInner[1][lane], 0}});
    batch.NextPosition[0][lane] =
        place[0] + context.Domain.Axes[0].LapsBetween(place[0], batch.Position[0][lane]);
    batch.NextPosition[1][lane] = place[1];
  });
  for (int i = 0; i < batch.Count; i += Width()) {
    const auto move = [&](int a) HWY_ATTR {
      Put(Get(batch.Position[a], i), batch.Probe[a], i);
      return Get(batch.NextPosition[a], i) - Get(batch.Position[a], i);
    };
    const Doubles x = move(0);
    const Doubles y = move(1);
    const Doubles z = move(2);
    outcome.Overshot |= AddUp(context, batch, i, LengthOf(context.Domain, batch, i, x, y, z));
  }
  return outcome;
}

} // namespace sluice::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
