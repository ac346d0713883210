#include "Core/Advection/Scheduling/Releases.h"

namespace sluice {

Releases::Releases(std::vector<ParticleState> seeds, const TimeSchedule& schedule, Index every,
                   double tick, const ParticleState& model)
    : Seeds(std::move(seeds)), Backward(schedule.Backward), Tick(tick), Model(model) {
  const auto isEarlier = [](const ParticleState& a, const ParticleState& b) {
    return a.Time < b.Time;
  };
  if (!std::is_sorted(Seeds.begin(), Seeds.end(), isEarlier))
    std::stable_sort(Seeds.begin(), Seeds.end(), isEarlier);
  for (Index leg = every; every > 0 && leg < schedule.Legs(); leg += every)
    Repeats.push_back(schedule.Times[leg]);
}

Releases::Seed Releases::FirstFrom(double time) const {
  return std::partition_point(Seeds.begin(), Seeds.end(),
                              [&](const ParticleState& seed) { return seed.Time < time; });
}

void Releases::Add(double from, double to, std::deque<ParticleState>& into) const {
  const auto release = [&](const ParticleState& seed, Index number, double time) {
    ParticleState& state = into.emplace_back(Model);
    state.Id = 2 * (seed.Id * Count() + number) + (Backward ? 1 : 0);
    state.Position = seed.Position;
    state.Home = seed.Home;
    state.Inner = seed.Inner;
    state.Time = state.Born = time;
    // All particles take their fixed steps at the same times.
    state.Steps = Tick > 0 ? std::floor(time / Tick + 1e-4) : 0;
  };
  std::for_each(FirstFrom(from), FirstFrom(std::max(from, to)),
                [&](const ParticleState& seed) { release(seed, 0, seed.Time); });
  for (Index number = 1; number < Count(); ++number)
    if (const double time = Repeats[number - 1]; time >= from && time < to)
      std::for_each(Seeds.begin(), FirstFrom(time),
                    [&](const ParticleState& seed) { release(seed, number, time); });
}

std::vector<ParticleState> Releases::SeedsOf(double from, double to) const {
  const bool repeats = AnyOf(Repeats, [&](double time) { return time >= from && time < to; });
  return {repeats ? Seeds.begin() : FirstFrom(from), FirstFrom(std::max(from, to))};
}

bool Releases::HasFrom(double time) const {
  return !Seeds.empty() &&
         (Seeds.back().Time >= time || (!Repeats.empty() && Repeats.back() >= time));
}

void Releases::Forget(double time) {
  if (!HasFrom(time))
    Seeds = std::vector<ParticleState>();
}

} // namespace sluice
