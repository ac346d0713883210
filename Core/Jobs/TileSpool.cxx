#include "Core/Jobs/TileSpool.h"

#include "Core/Base/Error.h"

#include <fcntl.h>
#include <sys/mman.h>

#include <filesystem>

namespace sluice {

std::vector<Box> Without(const std::vector<Box>& boxes, const Box& taken) {
  std::vector<Box> rest;
  for (const Box& box : boxes)
    for (const Box& part : Subtract(box, taken))
      rest.push_back(part);
  return rest;
}

TileSpool::TileSpool(const GridSource& source) : Counts(source.Cache->GetReport()) {
  const CacheSettings& settings = source.Cache->GetSettings();
  const auto bytes =
      static_cast<double>(source.PointBytes() * source.Data().Grid.Extent().Count()) *
      static_cast<double>(source.StepCount());
  Capacity = static_cast<Index>(settings.MemoryBudget / 4);
  if (bytes > static_cast<double>(Capacity) && settings.Disk != DiskMode::Off) {
    const std::string disk =
        std::filesystem::path(Store::FolderFor(settings.Directory)).parent_path();
    std::error_code error;
    Values = File::TryOpen(disk, O_RDWR | O_TMPFILE);
    if (Values.IsOpen())
      Capacity = settings.DiskCapacity > 0
                     ? settings.DiskCapacity
                     : static_cast<Index>(std::filesystem::space(disk, error).available / 4);
  }
  if (!Values.IsOpen())
    Values = File::Adopt(memfd_create("sluice tiles", MFD_CLOEXEC), "tiles in memory");
}

void TileSpool::Keep(Index step, const Box& tile, const TileValues& values) {
  Index end = End;
  try {
    for (const DataArray& array : values) {
      Full = Full || end + array.Bytes > Capacity;
      if (!Full)
        Values.Write(std::exchange(end, end + array.Bytes), array.Data(), array.Bytes);
    }
  } catch (const IoError&) {
    Full = true;
  }
  if (Full)
    Counts.Warn("There is no room to keep statistics that are used again, so some are computed "
                "several times. "
                "Set the reader's CacheDirectory to a larger local disk, or raise its CacheSize or "
                "MemoryBudget.");
  else
    Kept[step].emplace_back(tile, std::exchange(End, end));
}

std::vector<Box> TileSpool::Load(Index step, const Box& box, const TileValues& values) const {
  std::vector<Box> missing{box};
  const auto found = Kept.find(step);
  if (found == Kept.end())
    return missing;
  for (auto [tile, start] : found->second) {
    const Box shared = Intersect(tile, box);
    if (shared.Empty())
      continue;
    missing = Without(missing, shared);
    for (const DataArray& array : values) {
      Box rows{{tile.Lo[0], shared.Lo[1], shared.Lo[2]},
               {tile.Hi[0], shared.Hi[1], shared.Lo[2] + 1}};
      const bool inPlace = tile.Lo[0] == box.Lo[0] && tile.Hi[0] == box.Hi[0];
      const DataArray layer = DataArray::New(array, inPlace ? 0 : rows.Count());
      for (; rows.Lo[2] < shared.Hi[2]; rows.Lo[2] = rows.Hi[2]++) {
        Values.Read(start + tile.PlaceOf(rows.Lo) * array.TupleBytes(),
                    inPlace ? array.Component(box).At(rows.Lo) : layer.Data(),
                    rows.Count() * array.TupleBytes());
        if (!inPlace)
          Copy(layer.Numbers(rows), array.Numbers(box));
      }
      start += tile.Count() * array.TupleBytes();
    }
  }
  return missing;
}

} // namespace sluice
