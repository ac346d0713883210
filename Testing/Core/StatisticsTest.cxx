#include "Core/Jobs/Statistics.h"
#include "Core/Jobs/Anomaly.h"
#include "Core/Jobs/SpatialStatistics.h"
#include "Testing/Core/Series.h"

#include <netcdf.h>

namespace sluice::test {
namespace {

std::vector<double> StoredValues(const std::string& path, const char* name, std::size_t count) {
  std::vector<double> values(count);
  int file = 0;
  int variable = 0;
  EXPECT_EQ(nc_open(path.c_str(), NC_NOWRITE, &file), NC_NOERR);
  EXPECT_EQ(nc_inq_varid(file, name, &variable), NC_NOERR) << name;
  EXPECT_EQ(nc_get_var_double(file, variable, values.data()), NC_NOERR);
  nc_close(file);
  return values;
}

TEST(Statistics, SamplesSplitAnywhereAndMergedGiveTheTwoPassResults) {
  EXPECT_TRUE(rc::check([] {
    const Index size = Pick(1, 70);
    const Index steps = Pick(0, 12);
    const Index split = Pick(0, steps);
    const AccumulationRule rule{{Statistic::Average, Statistic::Minimum, Statistic::Maximum,
                                 Statistic::Deviation, Statistic::Sum, Statistic::Count},
                                true};
    ArrayStatistics early({"a"}, size, rule);
    ArrayStatistics late({"a"}, size, rule);
    late.Add({});
    std::vector<std::vector<double>> samples(steps, std::vector<double>(size));
    std::vector<double> weights;
    for (Index step = 0; step < steps; ++step) {
      // Far from 0, where a plain sum of squares would lose the deviation.
      for (double& value : samples[step])
        value = Pick(0, 3) == 0 ? NAN : 1e8 + static_cast<double>(Pick(-50, 50));
      weights.push_back(static_cast<double>(Pick(1, 31)));
      (step < split ? early : late).Add({{samples[step].data(), weights[step]}});
    }
    const Box all{{}, {size, 1, 1}};
    early.Merge(Communicator(), {{0, 0, all}}, &late, all, all);
    const std::vector<DataArray> results = early.Finish();

    const auto result = [&](Statistic statistic, Index i) {
      return results[static_cast<int>(statistic)].As(NumberType::Float64).Data<double>()[i];
    };
    for (Index i = 0; i < size; ++i) {
      double count = 0, weight = 0, sum = 0, mean = 0, squares = 0, least = NAN, most = NAN;
      for (Index step = 0; step < steps; ++step)
        if (const double value = samples[step][i]; !std::isnan(value)) {
          ++count;
          weight += weights[step];
          sum += value;
          mean += weights[step] * value;
          least = std::fmin(least, value);
          most = std::fmax(most, value);
        }
      mean /= weight;
      for (Index step = 0; step < steps; ++step)
        if (const double value = samples[step][i]; !std::isnan(value))
          squares += weights[step] * (value - mean) * (value - mean);
      RC_ASSERT(result(Statistic::Count, i) == count);
      if (count == 0) {
        RC_ASSERT(std::isnan(result(Statistic::Average, i)));
        continue;
      }
      RC_ASSERT(std::abs(result(Statistic::Average, i) - mean) < 1e-6);
      RC_ASSERT(std::abs(result(Statistic::Deviation, i) - std::sqrt(squares / weight)) < 1e-5);
      RC_ASSERT(result(Statistic::Minimum, i) == least);
      RC_ASSERT(result(Statistic::Maximum, i) == most);
      RC_ASSERT(result(Statistic::Sum, i) == sum);
    }
  }));
}

TEST(CollectiveStatistics, SavedPeriodsFollowTheFormulaInCompartmentsOfAnySize) {
  const Communicator ranks(MPI_COMM_WORLD);
  const FormulaFile input(
      ranks, {Evenly(0, 6, 7), Evenly(0, 3, 4), Evenly(0, 1, 2), Evenly(0, 29, 30)},
      {{"a", [](double x, double y, double z, double t) { return x + 7 * y + 28 * z + 100 * t; }}});
  StatisticsSettings settings;
  settings.Periods = {PeriodKind::Steps, 15};
  for (const int size : {0, 1, 2, 5}) {
    SaveStatistics({ranks, input.Files, {input.PathOf("out.nc")}, size}, settings);
    const auto means = StoredValues(input.PathOf("out.nc"), "a_average", 112);
    const auto deviations = StoredValues(input.PathOf("out.nc"), "a_stddev", 112);
    for (int i = 0; i < 112; ++i) {
      EXPECT_NEAR(means[i], i % 56 + (i < 56 ? 700 : 2200), 1e-9) << size;
      EXPECT_NEAR(deviations[i], 100 * std::sqrt((15.0 * 15 - 1) / 12), 1e-9) << size;
    }
    ranks.Agree(true);
  }
}

TEST(CollectiveCopy, EachStepIsSavedInItsPlace) {
  const Communicator ranks(MPI_COMM_WORLD);
  const FormulaFile input(
      ranks, {Evenly(0, 2, 3), Evenly(0, 1, 2), {0}, Evenly(0, 3, 4)},
      {{"a", [](double x, double y, double, double t) { return x + 3 * y + 6 * t; }}});
  for (const int size : {1, 2, 5}) {
    SaveCopy({ranks, input.Files, {input.PathOf("out.nc")}, size});
    EXPECT_EQ(StoredValues(input.PathOf("out.nc"), "a", 24), Evenly(0, 23, 24));
    ranks.Agree(true);
  }
  EXPECT_THAT(MessageOf([&] {
                SaveCopy({ranks, input.Files, {input.PathOf("input.nc")}});
              }),
              HasSubstr("would overwrite the input"));
}

TEST(Statistics, PercentilesAndTrendsOfSamplesThatAreMergedAreThoseOfAllAtOnce) {
  EXPECT_TRUE(rc::check([] {
    AccumulationRule rule;
    rule.Steps = Pick(2, 200);
    rule.Percentiles = {static_cast<double>(Pick(0, 1000)) / 10};
    rule.Trend = true;
    std::array halves{ArrayStatistics({"a"}, 1, rule), ArrayStatistics({"a"}, 1, rule)};
    halves[1].Add({});
    std::vector<double> valid;
    for (Index step = 0; step < rule.Steps; ++step) {
      // In any order of time, they lie on one line.
      const auto time = static_cast<double>(step < 2 ? step : Pick(-50, 50));
      const double value = step > 1 && Pick(0, 3) == 0 ? NAN : 1e6 + 3 * time;
      halves[Pick(0, 1)].Add({{&value, 1, step, time}});
      if (!std::isnan(value))
        valid.push_back(value);
    }
    const Box all{{}, {1, 1, 1}};
    halves[0].Merge(Communicator(), {{0, 0, all}}, &halves[1], all, all);
    const std::vector<DataArray> results = halves[0].Finish();
    std::sort(valid.begin(), valid.end());
    const double place = rule.Percentiles[0] / 100 * static_cast<double>(valid.size() - 1);
    const double below = valid[static_cast<std::size_t>(place)];
    const double above = valid[static_cast<std::size_t>(std::ceil(place))];
    RC_ASSERT(std::abs(*results[0].Data<double>() - below -
                       (place - std::floor(place)) * (above - below)) < 1e-6);
    RC_ASSERT(std::abs(*results[1].Data<double>() - 3) < 1e-6);
  }));
}

TEST(CollectiveStatistics, SourcesChainTileByTileWithinASmallBudget) {
  const Communicator ranks(MPI_COMM_WORLD);
  const FormulaFile file(
      ranks, {Evenly(0, 1, 60), Evenly(0, 1, 50), Evenly(0, 1, 40), Evenly(0, 4, 5)},
      {{"a", [](double x, double y, double, double t) { return y + x * t; }}}, MiB);
  const auto anomalies = MakeAnomalies(MakeFileGrid(file.Files.Cache()), {PeriodKind::All});
  StatisticsSettings settings;
  settings.Computed = {};
  settings.Percentiles = {75};
  const auto quartiles =
      MakeStatistics(anomalies, FindPeriods(anomalies->Steps, settings.Periods), settings);
  // The anomaly is x (t - 2), and its upper quartile x.
  Index tiles = 0;
  ForEachTile(
      *quartiles, 0, file.Files.Cache()->Data().Grid.Extent(), 0, [](double) {},
      [&](const Box& tile, const TileValues& values) {
        ++tiles;
        ForEachIndex(tile, [&](const Index3& at) {
          ASSERT_NEAR(values[0].Component(tile).ValueAt(at), static_cast<double>(at[0]) / 59,
                      1e-12);
        });
      });
  EXPECT_GT(tiles, 3);
  const Piece table = ReduceToTable(ranks, *quartiles, [](double) {});
  EXPECT_NEAR(*table.Find("a_anomaly_p75_average")->Data<double>(), 0.5, 1e-12);
}

} // namespace
} // namespace sluice::test
