#include "Core/Analysis/Accumulator.h"
#include "Core/Analysis/Periods.h"
#include "Core/Base/Bytes.h"
#include "Core/Store/Store.h"
#include "InSitu/Analyses/Analysis.h"
#include "InSitu/Data/Packing.h"
#include "InSitu/Output/StepWriter.h"

namespace sluice::insitu {
namespace {

/// Tells one mesh, with its fields' forms, from another.
std::string FingerprintOf(const Snapshot& data) {
  std::string all = ToBytes(data.Form, data.Parts);
  for (const Part& part : data.Parts)
    for (const Array& array : part.Mesh)
      if (array) {
        const StoreKey key = StoreKey::Of({reinterpret_cast<const char*>(array[0].Data),
                                           static_cast<std::size_t>(array.Bytes())});
        all += ToBytes(key.High, key.Low);
      }
  return all;
}

Precision PrecisionOf(NumberType type) {
  return type == NumberType::Float32 ? Precision::Single : Precision::Double;
}

NumberType RealTypeFor(NumberType type) {
  return type == NumberType::Float32 ? type : NumberType::Float64;
}

void Accumulate(const Samples& samples, Accumulator& sums) {
  constexpr Index most = 1024;
  std::array<double, most> row;
  const Box& box = samples.Extent;
  const NumberType type = RealTypeFor(samples.Type);
  const bool asItIs = type == samples.Type && samples.Strides[0] == SizeOf(type);
  std::vector<Accumulator::Sample> sample(1);
  ForEachRow(box, [&](Index3 at) {
    for (Index count = 0; at[0] < box.Hi[0]; at[0] += count) {
      count = std::min(most, box.Hi[0] - at[0]);
      if (!asItIs)
        Copy(samples, Samples::Dense({at, at - Index3{-count, -1, -1}}, row.data(), type));
      sample[0] = {asItIs ? static_cast<void*>(samples.At(at)) : row.data(), 1};
      sums.AddPart(sample, 0, box.PlaceOf(at), count);
    }
  });
  sums.EndParts();
}

class Statistics : public Analysis {
public:
  Statistics(Keys& keys, const Units& units) : Clock(units.Clock) {
    TakeFields(keys);
    int statistic = 0;
    for (const char* name :
         {"average", "minimum", "maximum", "standard_deviation", "sum", "count"}) {
      const auto which = static_cast<Statistic>(statistic++);
      if (keys.Flag(Text("compute_", name)).value_or(which < Statistic::Sum))
        Wanted.push_back(which);
    }
    if (Wanted.empty())
      throw keys.Mistake("compute_average", "is off, and so are all the others. Turn one on.");
    const std::optional<Index> length = keys.Integer("period_steps", 1);
    const auto kind = keys.Choice("period", {"All", "Year", "Season", "Month", "Day", "Steps"});
    Rule.Kind = kind     ? static_cast<PeriodKind>(*kind)
                : length ? PeriodKind::Steps
                         : PeriodKind::All;
    Rule.Length = length.value_or(1);
    if (length.has_value() != (Rule.Kind == PeriodKind::Steps))
      throw keys.Mistake("period", "must be \"Steps\" just when period_steps is given.");
    if (Rule.Kind != PeriodKind::All && Rule.Kind != PeriodKind::Steps && !Clock.Dates)
      throw keys.Mistake("period", "needs dates. Give time_units at the top of the file, as "
                                   "\"days since 2000-01-01\".");
    Files.emplace(Output = TakeStepsOutput(keys), units, Rule.Kind != PeriodKind::All);
  }

  void Run(Scene& scene) override {
    std::vector<std::string> names;
    for (const std::size_t field : FieldsIn(scene.Data.Form))
      names.push_back(scene.Data.Form.Fields[field].Name);
    const Snapshot data = scene.Data.Select(names);
    if (Count > 0 && StartsPeriod(data.Time))
      Finish(scene.Ranks);
    scene.Ranks.Together([&] {
      if (Count == 0)
        Begin(data);
      else if (FingerprintOf(data) != Fingerprint)
        throw InputError("The mesh or its fields have changed, or parts have moved to other ranks. "
                         "Statistics need a mesh that stays through each period.");
      auto sums = Sums.begin();
      for (const Part& part : data.Parts)
        for (const Array& array : part.Fields)
          for (const Samples& component : array.Components)
            Accumulate(component, *sums++);
    });
    Span[1] = data.Time;
    if (++Count == Rule.Length && Rule.Kind == PeriodKind::Steps)
      Finish(scene.Ranks);
  }

  void Finish(const Communicator& ranks) override {
    if (std::exchange(Count, 0) == 0)
      return;
    Scratch scratch;
    Snapshot results;
    ranks.Together([&] { results = Results(scratch); });
    Scene scene(ranks, results);
    Index ofResults = 0;
    Files->Write(scene, ofResults, Span);
  }

private:
  bool StartsPeriod(double time) const {
    if (Rule.Kind == PeriodKind::All || Rule.Kind == PeriodKind::Steps)
      return false;
    TimeAxis axis = Clock;
    axis.Times = {std::min(Span[0], time), std::max(Span[0], time)};
    axis.TimeBounds.assign(2, {NAN, NAN});
    return time != Span[0] && FindPeriods(axis, Rule).size() > 1;
  }

  void Begin(const Snapshot& data) {
    Fingerprint = FingerprintOf(data);
    Forms = data.Form.Fields;
    Span = {data.Time, data.Time};
    const Snapshot bare = data.Select({});
    const Packing packing(bare);
    Mesh = Buffer(packing.Bytes());
    packing.WriteTo(Mesh.Data());
    Sums.clear();
    for (const Part& part : data.Parts)
      for (const Array& array : part.Fields)
        for (const Samples& component : array.Components)
          Sums.emplace_back(Accumulator::SizesFor(Wanted, false, PrecisionOf(component.Type)),
                            PrecisionOf(component.Type), component.Extent.Count(), 1);
  }

  Snapshot Results(Scratch& scratch) const {
    Snapshot results = Unpack(Mesh.Data());
    results.Time = (Span[0] + Span[1]) / 2;
    const auto typeOf = [](const FieldForm& field, Statistic statistic) {
      return statistic == Statistic::Count ? NumberType::Int32
             : statistic == Statistic::Sum ? NumberType::Float64
                                           : RealTypeFor(field.Type);
    };
    for (const FieldForm& field : Forms)
      for (const Statistic statistic : Wanted)
        results.Form.Fields.push_back({field.Name + SuffixOf(statistic), field.OnCells,
                                       typeOf(field, statistic), field.Components,
                                       statistic == Statistic::Count ? "1" : field.Units});
    auto sums = Sums.begin();
    for (Part& part : results.Parts)
      for (const FieldForm& field : Forms) {
        for (const Statistic statistic : Wanted) {
          Array& array = part.Fields.emplace_back();
          for (int c = 0; c < field.Components; ++c) {
            array.Components.push_back(
                scratch.New(part.Places(field.OnCells), typeOf(field, statistic), 1)[0]);
            sums[c].Finish(statistic, array[c].Data);
          }
        }
        sums += field.Components;
      }
    return results;
  }

  const TimeAxis Clock;
  std::vector<Statistic> Wanted;
  PeriodRule Rule;
  std::optional<StepWriter> Files;

  /// Of the period that is under way: its steps so far, and the times of its first and last.
  Index Count = 0;
  TimeSpan Span{};
  std::string Fingerprint;
  std::vector<FieldForm> Forms;
  /// Its first step with no field, packed.
  Buffer Mesh;
  /// By part, field and component.
  std::vector<Accumulator> Sums;
};

} // namespace

std::unique_ptr<Analysis> MakeStatistics(Keys& keys, const Units& units) {
  return std::make_unique<Statistics>(keys, units);
}

} // namespace sluice::insitu
