#include "Core/Cache/PackGuide.h"

namespace sluice {
namespace {

/// In slots, to either side.
constexpr Index FurthestGuess = 32;
/// Guesses are made before they can pay.
constexpr double GuessCredit = 48;
/// The share of a seek that a right guess saves, if it lies after the block that is needed and if
/// it lies before. One that lies after could often be read with no seek when its turn comes.
constexpr std::array<double, 2> SeekSaved{0.2, 0.7};

} // namespace

PackGuide::PackGuide(const PackIndex& pack, Index recordBytes, const Blocking& blocks,
                     Report& report)
    : Pack(pack), Blocks(blocks), SeekBlocks(pack.SeekBytes / static_cast<double>(recordBytes)),
      Counts(report), Read(blocks.Count()) {}

std::map<BlockId, double> PackGuide::Chances(BlockId from, int headings) const {
  constexpr double negligible = 0.005;
  const std::vector<Exits>& graph = Pack.GetTables().Graph;
  std::map<BlockId, double> chances;
  for (const int way : {0, 1}) {
    std::map<BlockId, double> front;
    if ((headings >> way & 1) != 0)
      front[from] = 1;
    for (Index hops = 0; hops < FurthestGuess && !front.empty(); ++hops)
      for (const auto& [block, chance] : std::exchange(front, {}))
        for (int face = 0; face < FaceCount; ++face) {
          const double onward = chance * graph[block][way][face] / 255;
          if (const BlockId next =
                  onward < negligible ? -1 : BlockBeyond(Pack.Blocks, Pack.Round, block, face);
              next >= 0) {
            front[next] += onward;
            chances[next] += onward * (1 - chances[next]);
          }
        }
  }
  return chances;
}

std::vector<BlockId> PackGuide::RunAround(BlockId id, const BlockSource::Demand& wanted,
                                          const std::function<bool(BlockId)>& isHad) {
  // The cell that closes an axis may make a block that the pack lacks.
  const Index3 place = Blocks.PlaceOf(id);
  if (!Box{{}, Pack.Blocks.Counts()}.Holds(place))
    return {};
  std::unique_lock lock(Lock);
  const bool guesses =
      static_cast<double>(Unused.size()) < static_cast<double>(Used) * SeekBlocks + GuessCredit;
  const Index head = Head;
  lock.unlock();
  const PackIndex::Tables& tables = Pack.GetTables();
  const BlockId from = Pack.Blocks.IdAt(place);
  std::map<BlockId, double> chances = Chances(from, guesses ? wanted(id) : 0);

  std::array<std::vector<BlockId>, 2> sides;
  Index end = tables.Slots[from] + 1;
  for (const int side : {0, 1}) {
    // In the time of reading one block: each one costs that, and saves that and a seek if needed.
    double gain = 0;
    double best = 0;
    std::size_t length = 0;
    for (Index step = 1; step <= FurthestGuess; ++step) {
      const Index slot = tables.Slots[from] + (side == 0 ? step : -step);
      if (slot < 0 || slot >= static_cast<Index>(tables.Blocks.size()))
        break;
      const BlockId other = Blocks.IdAt(Pack.Blocks.PlaceOf(tables.Blocks[slot]));
      gain -= 1;
      if (isHad(other))
        continue;
      gain += wanted(other) != 0
                  ? 1 + SeekBlocks
                  : chances[tables.Blocks[slot]] * (1 + SeekSaved[side] * SeekBlocks);
      sides[side].push_back(other);
      // To go on from where the last run ended takes no seek.
      if (const double whole = gain + (side == 1 && slot == head ? SeekSaved[1] * SeekBlocks : 0);
          whole > best) {
        best = whole;
        length = sides[side].size();
        end = std::max(end, slot + 1);
      }
    }
    sides[side].resize(length);
  }
  lock.lock();
  Head = end;
  lock.unlock();
  std::vector<BlockId> run;
  for (std::size_t i = 0; i < std::max(sides[0].size(), sides[1].size()); ++i)
    for (const std::vector<BlockId>& side : sides)
      if (i < side.size())
        run.push_back(side[i]);
  return run;
}

void PackGuide::NoteRead(BlockId id, bool guessed) {
  const std::lock_guard lock(Lock);
  Read[id] = true;
  if (guessed && Unused.insert(id).second)
    Counts.Add("prefetches");
}

void PackGuide::NoteUse(BlockId id) {
  const std::lock_guard lock(Lock);
  if (Unused.erase(id) > 0) {
    ++Used;
    Counts.Add("prefetches_used");
  }
}

bool PackGuide::WasRead(BlockId id) const {
  const std::lock_guard lock(Lock);
  return Read[id] && Unused.count(id) == 0;
}

} // namespace sluice
