#include "Core/Advection/Scheduling/ParticleMessage.h"

namespace sluice {

static_assert(std::is_trivially_copyable_v<Particle>);

std::string ParticleMessage::Pack(std::size_t recordSize) const {
  std::string bytes;
  const auto put = [&](const void* data, std::size_t size) {
    bytes.append(static_cast<const char*>(data), size);
  };
  const auto putWithTrail = [&](const auto& particle) {
    put(&particle, sizeof particle);
    particle.Path.ForEachRun(
        recordSize, [&](const std::byte* records, Index run) { put(records, run * recordSize); });
  };
  const std::size_t count = Unstarted.Size();
  put(&count, sizeof count);
  for (std::size_t i = 0; i < count; ++i)
    putWithTrail(Unstarted[i]);
  for (const ParticlePtr& particle : Started)
    putWithTrail(*particle);
  return bytes;
}

ParticleMessage ParticleMessage::Unpack(const std::string& bytes, std::size_t recordSize,
                                        Arena& arena) {
  std::size_t at = 0;
  const auto get = [&](void* data, std::size_t size) {
    at += bytes.copy(static_cast<char*>(data), size, at);
  };
  const auto getWithTrail = [&](auto& particle) {
    get(&particle, sizeof particle);
    const Index records = std::exchange(particle.Path, {}).Size();
    for (Index i = 0; i < records; ++i)
      get(particle.Path.Extend(arena, particle.Id, recordSize), recordSize);
  };
  ParticleMessage message;
  std::size_t count = 0;
  get(&count, sizeof count);
  for (ParticleState state; count > 0; --count) {
    getWithTrail(state);
    message.Unstarted.Add(state);
  }
  while (at < bytes.size())
    getWithTrail(*message.Started.emplace_back(std::make_unique<Particle>()));
  return message;
}

} // namespace sluice
