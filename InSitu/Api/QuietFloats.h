#pragma once

#include <cfenv>

namespace sluice::insitu {

/// Many simulations trap on NaN, which to us is an ordinary value. While this lives nothing traps,
/// and afterwards their flags are as they were.
class QuietFloats {
public:
  QuietFloats() {
    std::feholdexcept(&Saved);
    std::fesetround(FE_TONEAREST);
  }
  QuietFloats(const QuietFloats&) = delete;
  ~QuietFloats() { std::fesetenv(&Saved); }

private:
  std::fenv_t Saved{};
};

} // namespace sluice::insitu
