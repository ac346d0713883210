#include "Core/Base/Abort.h"

namespace sluice {

bool& AbortRequested() {
  static bool requested = false;
  return requested;
}

} // namespace sluice
