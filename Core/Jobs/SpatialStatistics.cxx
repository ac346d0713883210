#include "Core/Jobs/SpatialStatistics.h"

#include "Core/Base/Bytes.h"
#include "Core/Base/Error.h"
#include "Core/Jobs/CellSizes.h"
#include "Core/Jobs/FileJob.h"
#include "Core/Jobs/ReadPiece.h"

#include <numeric>

namespace sluice {
namespace {

/// Adds the points `share` at some steps. The sums have a slot for each step, if no axis is left.
void AddShare(GridSource& source, const std::vector<Index>& steps, const Box& share,
              const SpatialReduction& reduction, bool bySteps, SpatialSums& sums,
              const ProgressHook& progress) {
  const CellSizes cells(source.Data(), source.Cache.get(), reduction.Axes);
  const bool change = cells.Change();
  const Index3 strides = reduction.StridesIn(source.Data().Grid.Extent());
  const std::size_t room = source.Room() / 2;
  // The weights, and what it takes to find them.
  constexpr Index weightBytes = 3 * sizeof(double);
  Index joined = 1;
  while (joined < static_cast<Index>(steps.size()) && source.AreJoined(steps[0], steps[joined]))
    ++joined;
  const Index most = source.TilePoints(room, joined * source.PointBytes() + weightBytes);
  const std::vector<Box> tiles = source.Tiles->Cut(share, most);
  for (std::size_t number = 0; number < tiles.size(); ++number) {
    const Box& tile = tiles[number];
    const Index fitting =
        static_cast<Index>(std::min(room / 2, 16 * MiB)) / (tile.Count() * source.PointBytes());
    const auto batch =
        static_cast<std::size_t>(joined * std::clamp<Index>(fitting / joined, 1, 12));
    // Of points, and of a mesh's faces.
    std::array<std::vector<double>, 2> weights;
    for (std::size_t first = 0; first < steps.size(); first += batch) {
      const std::vector<Index> own(steps.begin() + static_cast<Index>(first),
                                   steps.begin() +
                                       static_cast<Index>(std::min(steps.size(), first + batch)));
      const ProgressHook tell = PartOf(PartOf(progress, number, tiles.size()), first / batch,
                                       (steps.size() + batch - 1) / batch);
      const std::vector<TileValues> values = source.Read(
          {own, tile, room, tiles.size() > 1 && most < source.Tiles->ChunkPoints(), tell});
      for (std::size_t i = 0; i < own.size(); ++i) {
        if (change)
          weights = {};
        for (const DataArray& array : values[i]) {
          std::vector<double>& sizes = weights[array.OnCells];
          if (array.Name == HeightName)
            continue;
          if (sizes.empty())
            sizes = cells.On(tile,
                             source.Steps.Times.empty() ? std::vector<WeightedStep>(1)
                                                        : source.Steps.SourceStepsOf(own[i]),
                             array.OnCells);
          sums.Add(array, tile, tile, sizes.data(), bySteps ? own[i] : Dot(tile.Lo, strides),
                   strides);
        }
      }
    }
  }
}

} // namespace

bool SpatialReduction::IsTotal(const Index3& shape) const {
  return Kept({{}, shape}).Count() == 1;
}

void SpatialReduction::Validate(const GridSource* source) const {
  if (source && source->Data().Grid.Mesh && !(Axes[0] && Axes[1]))
    throw InputError(source->Data().Name, ": a mesh has no rows or columns to keep. Set Axes to 1, "
                                          "1, 1; or for a profile, to 1, 1, 0.");
  if (Axes == Flags3{})
    throw InputError("Axes is 0, 0, 0. Set it to 1 for each axis to average along.");
}

Box SpatialReduction::Kept(const Box& whole) const {
  Box kept = whole;
  for (int a = 0; a < 3; ++a)
    kept.Hi[a] = Axes[a] ? kept.Lo[a] + 1 : kept.Hi[a];
  return kept;
}

Index3 SpatialReduction::StridesIn(const Box& whole) const {
  Index3 strides = Kept(whole).Strides();
  for (int a = 0; a < 3; ++a)
    strides[a] = Axes[a] ? 0 : strides[a];
  return strides;
}

MeshKind SpatialReduction::KindFor(const Geometry& grid) const {
  return (grid.Curvilinear || grid.Structured) && !Axes[0] && !Axes[1] ? MeshKind::Structured
                                                                       : MeshKind::Rectilinear;
}

Piece SpatialReduction::MeshOf(const DataSet& data, BlockCache* cache, Index step) const {
  const Geometry& grid = data.Grid;
  const Box kept = Kept(grid.Extent());
  const auto middleOf = [&](int a) {
    return (grid.Axes[a].Points.front() + grid.Axes[a].Points.back()) / 2;
  };
  if (KindFor(grid) == MeshKind::Structured) {
    Piece columns = ReadMesh(*cache, step, kept);
    if (!grid.Sphere && !data.Points[2])
      Fill(columns.Points->Component(2), middleOf(2));
    return columns;
  }
  MeshDescriptor mesh{MeshKind::Rectilinear, kept};
  for (int a = 0; a < 3; ++a)
    mesh.Axes[a] = Axes[a] ? std::vector{middleOf(a)} : grid.Axes[a].Points;
  return Piece::OfGrid(mesh);
}

Provenance SpatialReduction::Describe(Provenance input, bool isTable) const {
  input.Direct = false;
  if (isTable) {
    Provenance table;
    table.Source = input.Source;
    if (!input.Origins.empty())
      table.Origins = {StoreKey::Of(ToBytes(input.Origins)).Low};
    return table;
  }
  Reduction& own = input.Reductions.emplace_back(Reduction{"space"});
  for (int a = 0; a < 3; ++a)
    input.Reduced[a] = input.Reduced[a] || Axes[a];
  if (!input.Source)
    return input;
  std::vector<std::string> names;
  for (int a = 0; a < 3; ++a)
    if (const Axis& axis = input.Source->Grid.Axes[a];
        Axes[a] && !axis.Name.empty() && !(a == 0 && Axes[1]))
      names.push_back(a == 1 && Axes[0] ? "area" : WithoutGroups(axis.Name));
  own.Over = Join(names, ": ");
  if (input.Source->MapProblem.empty())
    own.Measure = CellSizes(*input.Source, nullptr, Axes).Units();
  return input;
}

Piece TableOf(const std::vector<double>& times, const std::vector<std::string>& dates,
              const std::vector<DataArray>& results) {
  Piece table{{MeshKind::Table}};
  if (!times.empty())
    std::copy(times.begin(), times.end(),
              table.Arrays.emplace_back(DataArray::New({"Time"}, static_cast<Index>(times.size())))
                  .Data<double>());
  if (!dates.empty() && !dates[0].empty())
    table.Arrays.push_back(DataArray::OfTexts("Date", dates));
  table.Arrays.insert(table.Arrays.end(), results.begin(), results.end());
  return table;
}

Piece ReduceToTable(const Communicator& ranks, GridSource& source, const ProgressHook& progress) {
  const Index count = source.StepCount();
  // Whole files are best read by one rank. What is computed is kept by place.
  const bool bySteps = source.IsStored() && count >= Index{4} * ranks.Size() &&
                       !source.AreJoined(0, (count - 1) / ranks.Size());
  const Index first = bySteps ? count * ranks.Rank() / ranks.Size() : 0;
  std::vector<Index> steps(bySteps ? count * (ranks.Rank() + 1) / ranks.Size() - first : count);
  std::iota(steps.begin(), steps.end(), first);
  SpatialSums sums(count);
  ranks.RunCollectively([&] {
    AddShare(source, steps,
             bySteps ? source.Data().Grid.Extent()
                     : source.Tiles->ShareOf(ranks.Rank(), ranks.Size()),
             {}, true, sums, progress);
  });
  sums.Merge(ranks);
  std::vector<std::string> dates;
  for (std::size_t step = 0; step < source.Steps.Times.size(); ++step)
    dates.push_back(source.DateOf(static_cast<Index>(step)));
  return TableOf(source.Steps.Times, dates, sums.Finish());
}

Piece ReduceToGrid(const Communicator& ranks, GridSource& source, Index step,
                   const SpatialReduction& reduction, const ProgressHook& progress) {
  SpatialSums sums(reduction.Kept(source.Data().Grid.Extent()).Count());
  ranks.RunCollectively([&] {
    AddShare(source, {step}, source.Tiles->ShareOf(ranks.Rank(), ranks.Size()), reduction, false,
             sums, progress);
  });
  sums.Merge(ranks);
  Piece grid;
  ranks.RunCollectively([&] {
    grid = reduction.MeshOf(source.Data(), source.Cache.get(), source.MeshStepOf(step));
    for (const DataArray& result : sums.Finish())
      grid.Arrays.push_back(result);
    AddFieldData(source, step, grid);
  });
  return grid;
}

void SaveSpatialStatistics(const FileJob& job, GridSource& source,
                           const SpatialReduction& reduction) {
  reduction.Validate(&source);
  const bool isTable = reduction.IsTotal(source.Data().Grid.Shape());
  job.SaveResults(
      reduction.Describe(job.Ranks.Rank() == 0 ? source.StepsWithOrigins() : source.Steps, isTable),
      [&](Index step, const ProgressHook& progress, const LineOutlet&) {
        const Piece all = isTable ? ReduceToTable(job.Ranks, source, progress)
                                  : ReduceToGrid(job.Ranks, source, step, reduction, progress);
        return job.Ranks.Rank() == 0 ? all : Piece{{all.Kind}};
      });
}

} // namespace sluice
