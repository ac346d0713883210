#include "Filters/Flow.h"

#include "Core/Advection/Period.h"
#include "Core/Base/Error.h"

#include <future>

namespace sluice {

void Flow::Naming(const std::function<void()>& work) const {
  try {
    work();
  } catch (const InputError& error) {
    throw InputError(Name, ": ", error.what());
  }
}

void Flow::ApplyPeriods(const Communicator& ranks,
                        const std::function<std::shared_ptr<BlockSource>()>& open) {
  for (int axis = 0; axis < 3 && !Where->Solid; ++axis) {
    if (!Wanted.Periodic[axis] || Where->Axes[axis].IsFlat())
      continue;
    if (Where->Columns && axis < 2 && !Where->Wraps()[axis] && !Where->GoesRound)
      GetReport().Warn(Text("Periodic does nothing along ", "xyz"[axis],
                            ": a curvilinear grid wraps only where it meets itself."));
    if (Where->Axes[axis].Period > 0 || (Where->Columns && axis < 2))
      continue;
    double period = Wanted.Periods[axis];
    if (period == 0) {
      const std::shared_ptr<BlockSource> blocks = open();
      // The blocks may come from other ranks, and only this thread can ask those.
      blocks->Connect();
      auto measured = std::async(std::launch::async,
                                 [&] { return MeasurePeriod(*Where, axis, *blocks, GetReport()); });
      while (measured.wait_for(std::chrono::microseconds(100)) != std::future_status::ready)
        blocks->Serve();
      blocks->Disconnect();
      ranks.Together([&] { period = measured.get(); });
    }
    Where->MakePeriodic(axis, period);
  }
}

} // namespace sluice
