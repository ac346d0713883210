#pragma once

#include "Core/Advection/TraceSettings.h"

namespace sluice {

constexpr int MostStages = 6;

/// The Butcher tableau of an explicit Runge-Kutta method.
struct Tableau {
  using Row = std::array<double, MostStages>;

  int Stages;
  std::array<Row, MostStages> A;
  Row B;
  /// B less the weights of the embedded method.
  Row Error;
  /// The weights that give the slope at the end of the step.
  Row LastSlope;
};

/// A row of a tableau without its zeros.
struct Weights {
  int Count = 0;
  std::array<int, MostStages> Stages{};
  Tableau::Row Values{};
  double Sum = 0;

  Weights() = default;
  explicit Weights(const Tableau::Row& row) {
    for (int stage = 0; stage < MostStages; ++stage)
      if (row[stage] != 0) {
        Stages[Count] = stage;
        Sum += Values[Count++] = row[stage];
      }
  }
};

constexpr Tableau TableauOf(Method method) {
  if (method == Method::RungeKutta2)
    return {2, {{{}, {0.5}}}, {0, 1}, {}, {-1, 2}};
  if (method == Method::RungeKutta4)
    return {
        4, {{{}, {0.5}, {0, 0.5}, {0, 0, 1}}}, {1. / 6, 1. / 3, 1. / 3, 1. / 6}, {}, {0, 0, 0, 1}};
  // Cash and Karp's pair, which VTK uses too.
  return {6,
          {{{},
            {1. / 5},
            {3. / 40, 9. / 40},
            {3. / 10, -9. / 10, 6. / 5},
            {-11. / 54, 5. / 2, -70. / 27, 35. / 27},
            {1631. / 55296, 175. / 512, 575. / 13824, 44275. / 110592, 253. / 4096}}},
          {37. / 378, 0, 250. / 621, 125. / 594, 0, 512. / 1771},
          {37. / 378 - 2825. / 27648, 0, 250. / 621 - 18575. / 48384, 125. / 594 - 13525. / 55296,
           -277. / 14336, 512. / 1771 - 1. / 4},
          {0, 0, 0, 0, 1}};
}

} // namespace sluice
