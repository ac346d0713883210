// libFuzzer's way into the target that SLUICE_FUZZ names.
#include "Testing/Fuzz/Targets.h"

#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  static const char* name = std::getenv("SLUICE_FUZZ");
  sluice::fuzz::Targets().at(name ? name : "")({data, size});
  return 0;
}
