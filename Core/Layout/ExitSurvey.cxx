#include "Core/Layout/ExitSurvey.h"

#include "Core/Advection/Integration/Stepper.h"
#include "Core/Parallel/Threads.h"

namespace sluice {
namespace {

constexpr Index MostSeeds = 96;

/// Has no block, so a particle waits as soon as it leaves the one that it was given. Each cell
/// counts as a block, so what it waits for tells where it went.
class NoBlocks : public BlockSource {
public:
  explicit NoBlocks(const FlowDomain& domain) : Cells{domain.Shape, {1, 1, 1}, domain.Wraps()} {}

  const Blocking& GetBlocking() const override { return Cells; }
  Precision GetPrecision() const override { return Precision::Single; }
  bool IsResident(BlockId /*id*/) const override { return false; }
  BlockRef Find(BlockId /*id*/) override { return nullptr; }
  std::vector<BlockRef> Fetch(BlockId /*id*/, const Demand& /*wanted*/) override { return {}; }
  void Prefetch(BlockId /*id*/) override {}

private:
  const Blocking Cells;
};

/// The `number`-th of points that fill some cells evenly, by Roberts' additive recurrence.
ParticleState SeedIn(const FlowDomain& domain, const Box& cells, Index number) {
  constexpr Vector3 steps{0.8191725133961645, 0.6710436067037893, 0.5497004779019703};
  ParticleState seed;
  Vector3 fraction{};
  for (int a = 0; a < 3; ++a) {
    const double place = std::fmod(0.5 + steps[a] * static_cast<double>(number + 1), 1) *
                         static_cast<double>(cells.Size(a));
    seed.Home[a] = cells.Lo[a] + static_cast<Index>(place);
    fraction[a] = place - std::floor(place);
  }
  seed.Position = domain.Grid->PointIn(domain, seed.Home, fraction);
  std::fill(seed.Home.begin() + domain.Grid->SearchedAxes, seed.Home.end(), 0);
  return seed;
}

class ExitTracer {
public:
  ExitTracer(const IntegrationContext& context, const RecordLayout& layout)
      : Trace(context), Source(context.Domain), Memory(1, SIZE_MAX),
        Lanes(context, layout, Source, Memory) {
    // All write over one record: only where they leave counts.
    Scratch.Extend(Memory, 0, layout.Size());
  }

  void Survey(const BlockRef& block, Passages& shares) {
    const Box cells = CellsOf(block->Extent);
    const Index count = 2 * std::min(MostSeeds, 4 * cells.Count());
    // Per particle: the cell that it went to, if any, and its steps.
    std::vector<std::pair<std::optional<Index3>, double>> ends(count);
    for (Index next = 0; next < count || Lanes.Count() > 0;) {
      for (; next < count && Lanes.Count() < LaneCount; ++next) {
        auto particle = std::make_unique<Particle>();
        static_cast<ParticleState&>(*particle) = SeedIn(Trace.Domain, cells, next / 2);
        particle->Id = next;
        particle->StepSize = Trace.Settings.InitialStep;
        particle->Skip = std::numeric_limits<Index>::max();
        particle->Path = Scratch;
        Lanes.Add(std::move(particle), block);
      }
      Lanes.Sweep();
      for (const auto& [cell, particle] : std::exchange(Lanes.Blocked, {}))
        ends[particle->Id] = {Source.GetBlocking().PlaceOf(cell), particle->Steps};
      // Where it ended within the block is not known, so it counts as halfway across.
      for (const Line& line : std::exchange(Lanes.Finished, {}))
        ends[line.Id].second =
            line.Begun ? static_cast<double>(cells.Size(0) + cells.Size(1)) / 4 : -1;
    }

    Passages sums{};
    double total = 0;
    for (Index seed = 0; seed < count; seed += 2) {
      if (ends[seed].second < 0)
        continue;
      const double weight = 1 / (1 + ends[seed].second + ends[seed + 1].second);
      total += weight;
      const std::vector<int> exits = FacesTo(cells, ends[seed].first);
      const std::vector<int> entries = FacesTo(cells, ends[seed + 1].first);
      for (const int entry : entries)
        for (const int exit : exits)
          sums[entry][exit] +=
              static_cast<float>(weight / static_cast<double>(entries.size() * exits.size()));
    }
    for (int entry = 0; entry <= FaceCount && total > 0; ++entry)
      for (int exit = 0; exit <= FaceCount; ++exit)
        shares[entry][exit] += sums[entry][exit] / static_cast<float>(total);
  }

private:
  /// One that leaves by an edge is shared among the faces there.
  std::vector<int> FacesTo(const Box& cells, const std::optional<Index3>& cell) const {
    if (!cell)
      return {FaceCount};
    const Index3& to = *cell;
    std::vector<int> faces;
    for (int a = 0; a < 3; ++a)
      if (to[a] < cells.Lo[a] || to[a] >= cells.Hi[a]) {
        const Index around = Source.GetBlocking().Cells(a);
        const bool ahead =
            (to[a] - cells.Hi[a] + around) % around <= (cells.Lo[a] - 1 - to[a] + around) % around;
        faces.push_back(2 * a + (ahead ? 1 : 0));
      }
    return faces;
  }

  const IntegrationContext& Trace;
  NoBlocks Source;
  Arena Memory;
  Stepper Lanes;
  Trail Scratch;
};

} // namespace

Exits ExitsOf(const Passages& passages) {
  Exits exits{};
  for (int face = 0; face < FaceCount; ++face) {
    std::array<float, 2> shares{};
    for (int other = 0; other <= FaceCount; ++other) {
      shares[0] += passages[other][face];
      shares[1] += passages[face][other];
    }
    for (const int way : {0, 1})
      exits[way][face] = static_cast<std::uint8_t>(std::lround(255 * std::min(shares[way], 1.0F)));
  }
  return exits;
}

void SurveyExits(const FlowDomain& domain, const Blocking& blocking,
                 const std::vector<BlockId>& blocks, const std::vector<View>& values, int threads,
                 std::vector<Passages>& shares) {
  TraceSettings settings;
  settings.Integrator = Method::RungeKutta2;
  settings.InitialStep = 0.5;
  // Enough to cross a block a few times; those that take more are in a vortex.
  settings.MaximumSteps = 8 * *std::max_element(blocking.Edge.begin(), blocking.Edge.end());
  settings.MaximumLength = INFINITY;
  settings.TerminalSpeed = 0;
  const Precision type = PrecisionFor(values[0].Type);
  const int components = domain.Components();
  const IntegrationContext context(domain, settings, type);
  ParallelFor(threads, blocks.size(), [&](std::size_t begin, std::size_t end) {
    ExitTracer tracer(context, {type, components, components, false});
    const auto block = std::make_shared<Block>(Block::New(blocking.PointsOf(0), type, components));
    std::fill_n(block->Values.Data(), block->Values.Size(), std::byte{});
    for (std::size_t i = begin; i < end; ++i) {
      block->Describe(blocks[i], blocking.PointsOf(blocks[i]), type, components);
      for (int c = 0; c < components; ++c)
        Copy(values[c], block->Component(c));
      tracer.Survey(block, shares[i]);
    }
  });
}

} // namespace sluice
