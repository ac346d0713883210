#include "Core/Jobs/TileSpool.h"

namespace sluice {

std::vector<Box> Without(const std::vector<Box>& boxes, const Box& taken) {
  std::vector<Box> rest;
  for (const Box& box : boxes)
    for (const Box& part : Subtract(box, taken))
      rest.push_back(part);
  return rest;
}

TileSpool::TileSpool(const GridSource& source)
    : Counts(source.Cache->GetReport()),
      Values(source.Cache->OpenScratch(
          static_cast<double>(source.PointBytes() * source.Data().Grid.Extent().Count()) *
          static_cast<double>(source.StepCount()))) {}

void TileSpool::Keep(Index step, const Box& tile, const TileValues& values) {
  std::vector<Index> starts;
  for (const DataArray& array : values)
    if (const std::optional<Index> start = Values->Append(array.Data(), array.Bytes))
      starts.push_back(*start);
    else
      return Counts.Warn("There is no room to keep statistics that are used again, so some are "
                         "computed several times. Set the reader's CacheDirectory to a larger "
                         "local disk, or raise its CacheSize or MemoryBudget.");
  Kept[step].emplace_back(tile, std::move(starts));
}

std::vector<Box> TileSpool::Load(Index step, const Box& box, const TileValues& values) const {
  std::vector<Box> missing{box};
  const auto found = Kept.find(step);
  if (found == Kept.end())
    return missing;
  for (const auto& [tile, starts] : found->second) {
    const Box shared = Intersect(tile, box);
    if (shared.Empty())
      continue;
    missing = Without(missing, shared);
    for (std::size_t i = 0; i < values.size(); ++i) {
      const DataArray& array = values[i];
      Box rows{{tile.Lo[0], shared.Lo[1], shared.Lo[2]},
               {tile.Hi[0], shared.Hi[1], shared.Lo[2] + 1}};
      const bool inPlace = tile.Lo[0] == box.Lo[0] && tile.Hi[0] == box.Hi[0];
      const DataArray layer = DataArray::New(array, inPlace ? 0 : rows.Count());
      for (; rows.Lo[2] < shared.Hi[2]; rows.Lo[2] = rows.Hi[2]++) {
        Values->Read(starts[i] + tile.PlaceOf(rows.Lo) * array.TupleBytes(),
                     inPlace ? array.Component(box).At(rows.Lo) : layer.Data(),
                     rows.Count() * array.TupleBytes());
        if (!inPlace)
          Copy(layer.Numbers(rows), array.Numbers(box));
      }
    }
  }
  return missing;
}

} // namespace sluice
