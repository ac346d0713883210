#include "Filters/Flow.h"

#include "Core/Advection/Period.h"
#include "Core/Base/Error.h"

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
  sluice::ApplyPeriods(ranks, Wanted.Periodic, Wanted.Periods, open, *Where, GetReport());
}

} // namespace sluice
