#include "Core/Jobs/FieldSource.h"

#include "Core/Advection/Evaluators/Evaluator.h"
#include "Core/Base/Error.h"
#include "Core/Parallel/DeferredFailure.h"
#include "Core/Parallel/Threads.h"

#include <future>

namespace sluice {
namespace {

std::vector<double> ValuesOn(const Box& box, int components, BlockSource& blocks) {
  const Blocking& blocking = blocks.GetBlocking();
  std::vector<double> values;
  ForEachIndex(box, [&](const Index3& point) {
    Index3 cell{};
    for (int axis = 0; axis < 3; ++axis)
      cell[axis] = std::min(point[axis], blocking.Cells(axis) - 1);
    const BlockRef block =
        blocks.Fetch(blocking.BlockOfCell(cell), [](BlockId) { return false; }).front();
    for (int component = 0; component < components; ++component)
      values.push_back(block->Component(component).ValueAt(point));
  });
  return values;
}

double Distance(const std::vector<double>& a, const std::vector<double>& b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i)
    sum += std::isfinite(a[i] - b[i]) ? std::abs(a[i] - b[i]) : 0;
  return sum;
}

/// The period of an axis that is said to be periodic. Some codes store the repeated last layer
/// and some leave it out, so this looks at the values: if the last layer equals the first, the
/// period is the axis's length; otherwise it is one cell more. It warns where the values cannot
/// tell. `blocks` must not wrap.
double PeriodByValues(const FlowDomain& domain, int axis, BlockSource& blocks, Report& report) {
  // A small patch, away from the walls and from the centre's symmetries.
  const Index3 shape = blocks.GetBlocking().GridShape;
  Box patch;
  for (int other = 0; other < 3; ++other) {
    patch.Lo[other] = shape[other] * 37 / 100;
    patch.Hi[other] = std::min(patch.Lo[other] + 4, shape[other]);
  }
  const auto layer = [&](Index at) {
    patch.Lo[axis] = at;
    patch.Hi[axis] = at + 1;
    return ValuesOn(patch, domain.Components(), blocks);
  };
  const Index last = shape[axis] - 1;
  const std::vector<double> first = layer(0);
  const double step = Distance(first, layer(1));
  const std::vector<double>& points = domain.Axes[axis].Points;
  const double closing = (points[1] - points[0] + points[last] - points[last - 1]) / 2;
  // Points at the centres of cells that start at 0 never repeat, whatever their values do.
  const bool centres = std::abs(2 * points[0] - (points[1] - points[0])) < 1e-3 * closing;
  const bool repeats = !centres && Distance(first, layer(last)) <= 1e-3 * step;
  const double period = points[last] - points[0] + (repeats ? 0 : closing);
  if (repeats && step == 0)
    report.Warn(Text("The values do not tell the period along ", "xyz"[axis], ". Taking it to be ",
                     period, "; set Periods if it is ", period + closing, "."));
  return period;
}

} // namespace

void FieldSource::WithNameInErrors(const std::function<void()>& work) const {
  try {
    work();
  } catch (const InputError& error) {
    throw InputError(Name, ": ", error.what());
  }
}

double FieldSource::MeasurePeriod(const Communicator& ranks, int axis, const Opener& open,
                                  Report& report) {
  const std::shared_ptr<BlockSource> blocks = open();
  // The blocks may come from other ranks, and only this thread can ask those.
  blocks->Connect();
  std::future<double> measured;
  DeferredFailure failure;
  failure.Guard([&] {
    std::packaged_task<double()> task(
        [&] { return PeriodByValues(*Domain, axis, *blocks, report); });
    measured = task.get_future();
    std::thread thread = NewThread(std::ref(task));
    while (measured.wait_for(std::chrono::microseconds(100)) != std::future_status::ready)
      blocks->Serve();
    thread.join();
  });
  blocks->Disconnect();
  double period = 0;
  ranks.RunCollectively([&] {
    failure.Rethrow();
    period = measured.get();
  });
  return period;
}

void FieldSource::RepeatSector(const Communicator& ranks, const Axis& angle, const Opener& open) {
  const double turn = 2 * M_PI / angle.RadiansPerUnit();
  const auto nearest = [&](double period) {
    return turn / std::max(1.0, std::round(turn / period));
  };
  const auto fits = [&](double period) {
    return std::abs(nearest(period) - period) < 0.02 * angle.MeanSpacing();
  };
  const double closed = angle.Length() + angle.MeanSpacing();
  double period = fits(angle.Length()) ? angle.Length() : fits(closed) ? closed : 0;
  // Where the values do not tell, they do not change with the angle, and either serves.
  if (Report unheard; fits(angle.Length()) && fits(closed))
    period = MeasurePeriod(ranks, 1, open, unheard);
  if (period > 0)
    Domain->MakePeriodic(1, std::max(nearest(period), angle.Length()));
}

void FieldSource::ApplyPeriods(const Communicator& ranks, const Geometry& grid,
                               const Velocity& velocity, const Opener& open) {
  if (grid.Cylindrical && grid.WholeAngle && grid.Axes[1].Size() > 1 &&
      !(Request.Periodic[1] && Request.Periods[1] != 0))
    RepeatSector(ranks, grid.Axes[1], open);
  const int searched = Domain->Grid->SearchedAxes;
  for (int axis = 0; axis < 3 && searched < 3; ++axis) {
    if (!Request.Periodic[axis] || Domain->Axes[axis].IsFlat())
      continue;
    if (axis == 2 && Domain->Heights)
      throw InputError(Name, ": levels that have true heights cannot be Periodic.");
    if (axis < searched && !Domain->Wraps()[axis] && !Domain->GoesRound)
      GetReport().Warn(Text("Periodic does nothing along ", "xyz"[axis],
                            ": a curvilinear grid wraps only where it meets itself."));
    if (Domain->Axes[axis].Period > 0 || axis < searched)
      continue;
    Domain->MakePeriodic(axis, Request.Periods[axis] != 0
                                   ? Request.Periods[axis]
                                   : MeasurePeriod(ranks, axis, open, GetReport()));
  }
  if (grid.Cylindrical)
    WithNameInErrors([&] { Domain = DomainInCylinder(grid, *Domain, velocity, GetReport()); });
}

} // namespace sluice
