#include "Testing/Core/Support.h"
#include "Testing/Fuzz/Targets.h"

#include <fstream>

namespace sluice::test {
namespace {

TEST(Fuzzing, ItsSeedsAndAllThatItHasFoundDoNoHarm) {
  for (const auto& [name, target] : fuzz::Targets()) {
    int count = 0;
    for (const auto& input :
         std::filesystem::directory_iterator(SLUICE_SOURCE_DIR "/Testing/Fuzz/Inputs/" + name)) {
      std::ifstream in(input.path());
      EXPECT_NO_THROW(target({std::istreambuf_iterator<char>(in), {}})) << input.path();
      ++count;
    }
    EXPECT_GT(count, 0) << name;
  }
}

} // namespace
} // namespace sluice::test
