#include "Core/Jobs/Anomaly.h"

#include "Core/Base/Error.h"
#include "Core/Jobs/Statistics.h"
#include "Core/Parallel/Resources.h"

#include <iomanip>

namespace sluice {
namespace {

class Anomalies : public GridSource {
public:
  Anomalies(std::shared_ptr<GridSource> input, const AnomalySettings& settings)
      : GridSource(input->Cache, input->Tiles), Input(std::move(input)),
        Base(Input->Steps, settings) {
    StatisticsSettings means;
    means.Computed = {true};
    Means = MakeStatistics(Input, Base.Means, means);
    Steps = Base.Describe(Input->Steps);
    for (const ArrayDescriptor& array : Input->Arrays)
      Arrays.emplace_back(array).Name += array.Name == HeightName ? "" : AnomalySuffix;
  }

  std::vector<TileValues> Read(const TileRequest& request) override {
    TileRequest own = request;
    own.Tell = PartOf(request.Tell, 0, 2);
    std::vector<TileValues> values = Input->Read(own);
    TileValues means;
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (const Index mean = Base.MeanOf.at(request.Steps[i]);
          i == 0 || mean != Base.MeanOf[request.Steps[i - 1]]) {
        means.clear();
        means = Means->Read({{mean},
                             request.Extent,
                             request.Room / 3 * 2,
                             true,
                             PartOf(request.Tell, values.size() + i, 2 * values.size())})[0];
      }
      for (std::size_t array = 0; array < Arrays.size(); ++array)
        if (DataArray& anomaly = values[i][array]; anomaly.Name != HeightName) {
          SubtractMean(means[array], anomaly);
          anomaly.Name = Arrays[array].Name;
        }
    }
    return values;
  }

  Provenance StepsWithOrigins() const override { return Base.Describe(Input->StepsWithOrigins()); }
  std::string DateOf(Index step) const override { return Input->DateOf(step); }
  bool AreJoined(Index step, Index other) const override { return Input->AreJoined(step, other); }

private:
  const std::shared_ptr<GridSource> Input;
  const Baseline Base;
  std::shared_ptr<GridSource> Means;
};

} // namespace

Baseline::Baseline(const TimeAxis& axis, const AnomalySettings& settings)
    : MeanOf(axis.Times.size()) {
  const auto [start, end] = settings.Base;
  const bool all = start == 0 && end == -1;
  if (!all && !(start <= end))
    throw InputError("BaseTimeRange has ", start, " to ", end,
                     ". Put the lesser first, or give 0, -1 for all.");
  if (settings.Period == PeriodKind::Steps)
    throw InputError("Period is Steps. Make it All, Year, Season, Month or Day.");
  const bool pools = settings.Period != PeriodKind::All && settings.Period != PeriodKind::Year;
  for (const sluice::Period& period :
       FindPeriods(axis, {settings.Period, 1, pools, settings.Weights})) {
    sluice::Period& mean = Means.emplace_back();
    for (std::size_t i = 0; i < period.Steps.size(); ++i) {
      MeanOf[period.Steps[i]] = static_cast<Index>(Means.size()) - 1;
      const double time = axis.Times[period.Steps[i]];
      if (!all &&
          !((time >= start || IsSameTime(time, start)) && (time <= end || IsSameTime(time, end))))
        continue;
      mean.Steps.push_back(period.Steps[i]);
      mean.Weights.push_back(period.Weights[i]);
      mean.Elapsed.push_back(period.Elapsed[i]);
    }
    const auto named = [&](double time) {
      return axis.Dates ? axis.Dates->DateOf(time) : Text(std::setprecision(15), time);
    };
    if (mean.Steps.empty())
      throw InputError(
          "BaseTimeRange has no step in the period of ", named(axis.Times[period.Steps[0]]),
          ", so that has no mean. The times run from ", std::setprecision(15), axis.Times.front(),
          " to ", axis.Times.back(), axis.Dates ? " " + axis.Dates->Name() : "", ".");
  }
}

Provenance Baseline::Describe(Provenance input) const {
  input.Reductions.emplace_back();
  if (input.Origins.empty())
    return input;
  const std::vector<std::uint64_t> means = ProvenanceOfPeriods(input, Means, false).Origins;
  for (std::size_t step = 0; step < MeanOf.size(); ++step)
    input.Origins[step] = 1'000'003 * input.Origins[step] + means[MeanOf[step]];
  return input;
}

void SubtractMean(const DataArray& mean, const DataArray& values) {
  const auto subtract = [&](auto zero) {
    using Value = decltype(zero);
    constexpr Index grain = 1 << 16;
    const Index count = values.Tuples * values.Components;
    ParallelForEach(ThreadsPerRank(), CeilDiv(count, grain), [&](std::size_t part) {
      const Index first = static_cast<Index>(part) * grain;
      Value* own = values.Data<Value>() + first;
      std::transform(own, own + std::min(grain, count - first), mean.Data<Value>() + first, own,
                     std::minus<>());
    });
  };
  values.Type == NumberType::Float32 ? subtract(0.0F) : subtract(0.0);
}

std::shared_ptr<GridSource> MakeAnomalies(std::shared_ptr<GridSource> input,
                                          const AnomalySettings& settings) {
  return std::make_shared<Anomalies>(std::move(input), settings);
}

} // namespace sluice
