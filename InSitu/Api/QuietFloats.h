#pragma once

#include <cfenv>

namespace sluice::insitu {

/// Turns floating-point traps off in its scope, since many simulations trap on NaN, which Sluice
/// uses for missing values. It restores the floating-point environment afterwards.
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
