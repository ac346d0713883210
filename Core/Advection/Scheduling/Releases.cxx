#include "Core/Advection/Scheduling/Releases.h"

#include <cstring>

namespace sluice {

Releases::Releases(ParticleList seeds, const TimeSchedule& schedule, Index every, double tick,
                   const ParticleState& model)
    : Seeds(std::move(seeds)), Backward(schedule.Backward), Tick(tick), Model(model) {
  // The bits of numbers that are not negative rise with them.
  Seeds.SortBy([](const ParticleState& seed) {
    const double time = std::max(0.0, seed.Time);
    std::uint64_t bits = 0;
    std::memcpy(&bits, &time, sizeof bits);
    return bits;
  });
  for (Index leg = every; every > 0 && leg < schedule.Legs(); leg += every)
    Repeats.push_back(schedule.Times[leg]);
}

std::size_t Releases::FirstFrom(double time) const {
  std::size_t first = 0;
  for (std::size_t end = Seeds.Size(); first < end;)
    if (const std::size_t middle = (first + end) / 2; Seeds[middle].Time < time)
      first = middle + 1;
    else
      end = middle;
  return first;
}

void Releases::Add(double from, double to, ParticleList& into) const {
  const auto count = static_cast<Index>(Repeats.size()) + 1;
  const auto release = [&](const ParticleState& seed, Index number, double time) {
    ParticleState state = Model;
    state.Id = 2 * (seed.Id * count + number) + (Backward ? 1 : 0);
    state.Position = seed.Position;
    state.Home = seed.Home;
    state.Inner = seed.Inner;
    state.Time = state.Born = time;
    // All particles take their fixed steps at the same times.
    state.Steps = Tick > 0 ? std::floor(time / Tick + 1e-4) : 0;
    into.Add(state);
  };
  for (std::size_t i = FirstFrom(from), end = FirstFrom(to); i < end; ++i)
    release(Seeds[i], 0, Seeds[i].Time);
  for (Index number = 1; number < count; ++number)
    if (const double time = Repeats[number - 1]; time >= from && time < to)
      for (std::size_t i = 0, end = FirstFrom(time); i < end; ++i)
        release(Seeds[i], number, time);
}

ParticleList Releases::SeedsOf(double from, double to) const {
  const bool repeats = AnyOf(Repeats, [&](double time) { return time >= from && time < to; });
  ParticleList seeds;
  for (std::size_t i = repeats ? 0 : FirstFrom(from), end = FirstFrom(std::max(from, to)); i < end;
       ++i)
    seeds.Add(Seeds[i]);
  return seeds;
}

bool Releases::HasFrom(double time) const {
  return !Seeds.Empty() &&
         (Seeds[Seeds.Size() - 1].Time >= time || (!Repeats.empty() && Repeats.back() >= time));
}

void Releases::Forget(double time) {
  if (!HasFrom(time))
    Seeds = {};
}

} // namespace sluice
