// Statistics through time at any size. A tile is a part of space through all steps of a period, so
// exact percentiles need no histogram, and ranks need not talk.

#include "Core/Cache/GridMotion.h"
#include "Core/Jobs/Statistics.h"
#include "Core/Jobs/TileSpool.h"

namespace sluice {
namespace {

/// Empty sums, with the places of their arrays among the input's.
struct TileSums {
  ArrayStatistics Sums;
  std::size_t First;
  std::size_t Second;
};

std::vector<TileSums> SumsFor(const GridSource& input, const AccumulationRule& rule, Index tuples) {
  std::vector<TileSums> all;
  const std::vector<ArrayDescriptor> shown = input.ShownArrays();
  if (shown.size() < input.Arrays.size())
    all.push_back(
        {{input.Arrays[0], tuples, {{Statistic::Average}, rule.Weighted, rule.Threads}}, 0, 0});
  std::map<std::string, std::size_t> places;
  for (const ArrayDescriptor& array : input.Arrays)
    places.emplace(array.Name, places.size());
  for (const auto& [array, partner] : OperandsOf(shown, rule))
    all.push_back({{array, tuples, rule, partner},
                   places.at(array.Name),
                   places.at(partner.value_or(array).Name)});
  return all;
}

Index SumBytesOf(const GridSource& input, const AccumulationRule& rule) {
  Index bytes = 0;
  for (const TileSums& each : SumsFor(input, rule, 0)) {
    bytes += each.Sums.SumBytes();
    for (const ArrayDescriptor& result : each.Sums.Results())
      bytes += result.TupleBytes();
  }
  return bytes;
}

class TiledStatistics : public GridSource {
public:
  TiledStatistics(std::shared_ptr<GridSource> input, std::vector<Period> periods,
                  StatisticsSettings settings)
      : GridSource(input->Cache, input->Tiles), Input(std::move(input)),
        Periods(std::move(periods)), Settings(std::move(settings)) {
    Steps = ProvenanceOfPeriods(Input->Steps, Periods, Settings.Periods.Climatology);
    for (const TileSums& each : SumsFor(*Input, Settings.RuleFor(Periods.at(0), true), 0))
      for (const ArrayDescriptor& result : each.Sums.Results())
        Arrays.push_back(each.Sums.Of.Name == HeightName ? each.Sums.Of : result);
  }

  std::vector<TileValues> Read(const TileRequest& request) override {
    if (Watched.empty())
      WarnOfIncomplete(Periods, Cache->GetReport());
    if (request.Again && !Spool)
      Spool.emplace(*this);
    std::vector<TileValues> values;
    for (const Index step : request.Steps)
      values.push_back(
          ReadStep(step, request, PartOf(request.Tell, values.size(), request.Steps.size())));
    return values;
  }

  Provenance StepsWithOrigins() const override {
    return ProvenanceOfPeriods(Input->StepsWithOrigins(), Periods, Settings.Periods.Climatology);
  }
  std::string DateOf(Index step) const override { return Periods.at(step).Date; }

private:
  /// How the memory is spent on a period.
  struct Pass {
    const Period& Of;
    AccumulationRule Rule;
    std::size_t InputRoom;
    /// The steps that are read at once, and the points of a tile.
    Index Batch;
    Index Points;
  };

  Pass PlanPass(const Period& period, std::size_t room) const {
    // The sums pass through memory once for all steps of a batch.
    constexpr Index usualBatch = 8;
    const auto count = static_cast<Index>(period.Steps.size());
    Index joined = 1;
    for (Index i = 1, run = 1; i < count; ++i)
      joined = std::max(joined,
                        run = Input->AreJoined(period.Steps[i - 1], period.Steps[i]) ? run + 1 : 1);
    Pass pass{period, Settings.RuleFor(period, true), room / (Input->IsStored() ? 8 : 2),
              std::min(count, std::max(joined, usualBatch)), 0};
    const Index sums = SumBytesOf(*Input, pass.Rule);
    for (;; --pass.Batch) {
      pass.Points = TilePoints(room - pass.InputRoom, sums + pass.Batch * Input->PointBytes());
      if (pass.Points >= Tiles->ChunkPoints() || pass.Batch == joined)
        return pass;
    }
  }

  TileValues ReadStep(Index step, const TileRequest& request, const ProgressHook& progress) {
    const Box& box = request.Extent;
    TileValues values = NewValues(box);
    std::vector<Box> missing = box.Empty() ? std::vector<Box>()
                               : Spool     ? Spool->Load(step, box, values)
                                           : std::vector{box};
    if (missing.empty())
      return values;
    const Pass pass = PlanPass(Periods.at(step), request.Room);
    WatchGrid(step);
    const bool keeps = request.Again && Spool->HasRoom();
    std::vector<Box> tiles;
    Index largest = 0;
    while (!missing.empty()) {
      // The rest of its chunks will be asked for, and costs no more reading now.
      const Box part = keeps ? Tiles->Cover(missing.front()) : missing.front();
      missing = Without(missing, part);
      for (const Box& tile : Tiles->Cut(part, pass.Points))
        largest = std::max(largest, tiles.emplace_back(tile).Count());
    }
    std::vector<TileSums> sums = SumsFor(*Input, pass.Rule, largest);
    const bool again =
        (tiles.size() > 1 && pass.Points < Tiles->ChunkPoints()) || (request.Again && !keeps);
    for (std::size_t i = 0; i < tiles.size(); ++i) {
      const TileValues results =
          Reduce(pass, tiles[i], again, sums, PartOf(progress, i, tiles.size()));
      for (std::size_t array = 0; array < values.size(); ++array)
        if (tiles[i] == box)
          values[array].Values = results[array].Values;
        else
          Copy(results[array].Numbers(tiles[i]), values[array].Numbers(box));
      if (keeps)
        Spool->Keep(step, tiles[i], results);
    }
    return values;
  }

  TileValues Reduce(const Pass& pass, const Box& tile, bool again, std::vector<TileSums>& sums,
                    const ProgressHook& progress) {
    const Period& period = pass.Of;
    const auto count = static_cast<Index>(period.Steps.size());
    for (TileSums& each : sums)
      each.Sums.Reset(tile.Count());
    for (Index first = 0, end = 0; first < count; first = end) {
      end = std::min(count, first + pass.Batch);
      while (end < count && end > first + 1 &&
             Input->AreJoined(period.Steps[end - 1], period.Steps[end]))
        --end;
      const auto tell = [&](double share) {
        progress((static_cast<double>(first) + share * static_cast<double>(end - first)) /
                 static_cast<double>(count));
      };
      const std::vector<TileValues> batch =
          Input->Read({{period.Steps.begin() + first, period.Steps.begin() + end},
                       tile,
                       pass.InputRoom,
                       again,
                       tell});
      for (TileSums& each : sums) {
        std::vector<Sample> samples;
        for (Index i = first; i < end; ++i)
          samples.push_back({batch[i - first][each.First].Data(), period.Weights[i], i,
                             period.Elapsed[i], batch[i - first][each.Second].Data()});
        each.Sums.Add(samples);
      }
    }
    TileValues results;
    for (TileSums& each : sums)
      for (const DataArray& result : each.Sums.Finish())
        results.push_back(result);
    return results;
  }

  void WatchGrid(Index step) {
    if (!Watched.insert(step).second || Data().Coordinates().empty())
      return;
    GridMotion motion = GridMotion::OfOneRow(*Cache, MeshStepOf(step));
    if (AnyOf(Steps.Pooled[step],
              [&](const WeightedStep& each) { return motion.HasMovedAt(each.Step); }))
      WarnOfMovingGrid(Data(), Cache->GetReport());
  }

  const std::shared_ptr<GridSource> Input;
  const std::vector<Period> Periods;
  const StatisticsSettings Settings;
  std::optional<TileSpool> Spool;
  std::set<Index> Watched;
};

} // namespace

std::shared_ptr<GridSource> MakeStatistics(std::shared_ptr<GridSource> input,
                                           std::vector<Period> periods,
                                           const StatisticsSettings& settings) {
  return std::make_shared<TiledStatistics>(std::move(input), std::move(periods), settings);
}

bool NeedsTiles(const GridSource& input, const StatisticsSettings& settings, int ranks) {
  const AccumulationRule rule = settings.RuleFor({{0}, {0.5}}, true);
  const DataSet& data = input.Data();
  if (!input.IsStored() || !rule.HasOnlyMoments() ||
      AnyOf(data.FieldsOf(data.Selected),
            [](const Field* field) { return field->Derived != nullptr; }))
    return true;
  // A compartment may be one rank, which then has sums of the whole grid beside its share of the
  // result.
  const auto bytes = static_cast<double>(SumBytesOf(input, rule) + input.PointBytes(true)) *
                     (ranks > 1 ? 1 + 1.0 / ranks : 1);
  return bytes * static_cast<double>(data.Grid.Extent().Count()) >
         static_cast<double>(input.Cache->Budget()) * ranks / (ranks > 1 ? 2 : 1);
}

} // namespace sluice
