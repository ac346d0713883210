#include "Core/Cache/ColumnReads.h"

#include <cstring>

namespace sluice {
namespace {

template <typename Word>
void GatherWords(const View& from, const PlaceList& places, const PlaceRun& run, const View& to) {
  for (Index slot = run.First; slot < run.End; ++slot) {
    const std::byte* source = from.At({places[slot], 0, to.Extent.Lo[2]});
    std::byte* target = to.At({slot, 0, to.Extent.Lo[2]});
    for (Index k = 0; k < to.Extent.Size(2); ++k)
      std::memcpy(target + k * to.Strides[2], source + k * from.Strides[2], sizeof(Word));
  }
}

} // namespace

void SortPlaces(PlaceList& places) {
  std::sort(places.begin(), places.end());
  places.erase(std::unique(places.begin(), places.end()), places.end());
}

std::vector<PlaceRun> RunsOf(const PlaceList& places, Index first, Index end, Index gap) {
  std::vector<PlaceRun> runs;
  for (Index slot = SlotOf(places, static_cast<FaceMesh::Id>(first));
       slot < static_cast<Index>(places.size()) && places[slot] < end; ++slot)
    if (runs.empty() || places[slot] - places[slot - 1] > gap)
      runs.push_back({slot, slot + 1});
    else
      ++runs.back().End;
  return runs;
}

void GatherRun(const View& from, const PlaceList& places, const PlaceRun& run, const View& to) {
  VisitType(to.Type, [&](auto zero) { GatherWords<decltype(zero)>(from, places, run, to); });
}

void ReadColumns(BlockCache& cache, Index step, const std::vector<ColumnTarget>& targets,
                 const Communicator& ranks) {
  constexpr Index cheapGap = 2048;
  Index columnBytes = 1;
  Index count = 0;
  for (const ColumnTarget& target : targets) {
    columnBytes += target.Values.Extent.Size(2) * target.Of->Footprint() * SizeOf(target.Of->Type);
    count = std::max(count, cache.Data().Grid.Mesh->CountOf(target.Of->OnCells));
  }
  const auto room = static_cast<Index>(ranks.Least(static_cast<double>(cache.Budget()) / 4));
  const Index width = std::max<Index>(1, room / columnBytes);
  for (Index first = 0; first < count; first += width) {
    std::vector<FieldView> views;
    std::vector<std::tuple<const ColumnTarget*, PlaceRun, DataArray, View>> gaps;
    ranks.RunCollectively([&] {
      for (const ColumnTarget& target : targets) {
        const PlaceList& places = *target.At;
        views.push_back({target.Of, {}});
        for (const PlaceRun& run : RunsOf(places, first, first + width, cheapGap)) {
          View view = target.Values;
          view.Data += run.First * view.Strides[0];
          view.Extent.Lo[0] = places[run.First];
          view.Extent.Hi[0] = places[run.End - 1] + 1;
          if (view.Extent.Size(0) > run.End - run.First) {
            const DataArray all = DataArray::New({"", false, view.Type}, view.Extent.Count());
            view.Data = all.Data<std::byte>();
            view.Strides =
                view.Strides[2] < view.Strides[0]
                    ? Index3{view.Extent.Size(2) * SizeOf(view.Type), 0, SizeOf(view.Type)}
                    : all.Component(view.Extent).Strides;
            gaps.emplace_back(&target, run, all, view);
          }
          views.push_back({target.Of, view});
        }
      }
    });
    cache.ReadScattered(step, views, width < count, ranks);
    for (const auto& [target, run, values, view] : gaps)
      GatherRun(view, *target->At, run, target->Values);
  }
}

} // namespace sluice
