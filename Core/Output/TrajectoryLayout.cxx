#include "Core/Output/TrajectoryLayout.h"

#include "Core/Base/Error.h"
#include "Core/Output/CfLayout.h"

namespace sluice {
namespace {

/// A name that no other variable or dimension has.
std::string FreeName(const std::string& wanted, const char* suffix,
                     const std::vector<std::string>& taken) {
  std::string name = NameForNetCdf(wanted);
  while (IsIn(name, taken) ||
         IsOneOf(name, {"trajectory", "obs", "seed", "status", "release_time"}))
    name += suffix;
  return name;
}

} // namespace

TrajectoryLayout::TrajectoryLayout(const Piece& lines, const DataSet* source) {
  const DataSet none;
  const DataSet& data = source ? *source : none;
  const auto add = [&](const std::string& name, const std::string& array, int component,
                       const std::string& units, const char* standardName = "") -> TrackColumn& {
    const bool single = !array.empty() && lines.Find(array)->Type == NumberType::Float32;
    TrackColumn& column = Columns.emplace_back(
        TrackColumn{FreeName(name, "_sampled", NamesOf(Columns)), array, component,
                    single ? NumberType::Float32 : NumberType::Float64});
    for (const auto& [attribute, text] :
         {std::pair("units", units), std::pair("standard_name", std::string(standardName))})
      if (!text.empty())
        column.Attrs.Set(attribute, text);
    return column;
  };
  const bool onMap = data.IsMap && lines.Find("lon") && lines.Find("lat");
  if (onMap || data.IsInLonLat()) {
    add("lon", onMap ? "lon" : "", 0, "degrees_east", "longitude");
    add("lat", onMap ? "lat" : "", onMap ? 0 : 1, "degrees_north", "latitude");
  }
  for (int a = 0; a < 2 && !data.IsInLonLat(); ++a)
    add(a == 0 ? "x" : "y", "", a,
        data.Points[a] ? data.Points[a]->Units
                       : data.Grid.Axes[data.Grid.Cylindrical ? 0 : a].Units);
  const Axis z = data.Grid.Vertical();
  const bool isPressure = z.Kind == AxisKind::Pressure;
  TrackColumn& height = add("z", "", 2, z.Units);
  height.Factor = (isPressure ? -1 : 1) / z.Scale;
  height.Attrs.Set("positive", isPressure ? "down" : "up");
  const bool timed = lines.Find("Time") != nullptr;
  if (timed) {
    TrackColumn& time = add("time", "Time", 0, data.PlainUnit, "time");
    DescribeDates(data, time.Attrs);
    // xarray cannot open a file with missing times on a model's calendar.
    time.Repeats = data.Dates && data.Dates->GetCalendar().Kind > Calendar::ProlepticGregorian;
  } else {
    add("integration_time", "IntegrationTime", 0, "");
  }
  const std::string coordinates = Join(NamesOf(Columns), " ");
  const std::size_t places = Columns.size();
  if (timed)
    add("age", "IntegrationTime", 0, data.Dates ? "s" : "")
        .Attrs.Set("long_name", "time since the release");

  for (const DataArray& array : lines.Arrays) {
    if (array.OnCells && IsQuantityName(array.Name) &&
        !IsOneOf(array.Name, {"SeedIds", "ReasonForTermination", "ReleaseTime"}))
      OfSeeds.push_back(array);
    if (array.OnCells || array.Type == NumberType::Text || !IsQuantityName(array.Name) ||
        AnyOf(Columns, [&](const TrackColumn& column) { return column.Array == array.Name; }))
      continue;
    std::string units;
    for (int c = 0; c < array.Components; ++c) {
      const std::string stored = array.Name == VectorName && c < 3 ? data.Vector[c] : array.Name;
      for (const std::vector<Field>* fields : {&data.Fields, &data.Nearby})
        for (const Field& field : *fields)
          units = field.Name == stored ? field.Units : units;
      add(array.Name + SuffixOfComponent(c, array.Components), array.Name, c, units);
    }
  }
  for (std::size_t i = places; i < Columns.size(); ++i)
    Columns[i].Attrs.Set("coordinates", coordinates);
}

FileHeader TrajectoryLayout::HeaderFor(const std::map<TrackKey, Track>& tracks, Index first,
                                       Index count, Index longest) const {
  FileHeader plan;
  plan.Attrs.Set("Conventions", "CF-1.8");
  plan.Attrs.Set("featureType", "trajectory");
  const auto add = [&](const std::string& name, NumberType type,
                       const auto& valueOf) -> Attributes& {
    Variable& variable = plan.Variables.emplace_back(Variable{name, {"trajectory"}, {count}, type});
    for (const auto& [key, track] : tracks)
      variable.Values.push_back(valueOf(key, track));
    return variable.Attrs;
  };
  auto row = static_cast<double>(first);
  add("trajectory", NumberType::Int32, [&](auto&, auto&) {
    return row++;
  }).Set("cf_role", "trajectory_id");
  add("seed", NumberType::Int32, [](const TrackKey& key, auto&) {
    return key.Seed;
  }).Set("long_name", "number of the seed, from 0");
  Attributes& status =
      add("status", NumberType::Int32, [](auto&, const Track& track) { return track.Ending; });
  status.Set("long_name", "why the line ended");
  status.Items["flag_values"] = {NumberType::Int32, "", {1, 4, 5, 6, 100, 101, 102, 103, 104}};
  status.Set("flag_meanings", "out_of_domain out_of_length out_of_steps stagnation invalid_value "
                              "out_of_time top_or_bottom out_of_age out_of_punctures");
  for (const TrackColumn& column : Columns) {
    if (column.Name == "time") {
      Attributes& release = add("release_time", NumberType::Float64,
                                [](const TrackKey& key, auto&) { return key.Release; });
      release = column.Attrs;
      release.Items.erase("standard_name");
    }
    plan.Variables.push_back(
        {column.Name, {"trajectory", "obs"}, {count, longest}, column.Type, column.Attrs});
    plan.Variables.back().Attrs.Items["_FillValue"] = {column.Type, "", {NAN}};
  }

  std::size_t number = 0;
  std::size_t text = 0;
  for (const ArrayDescriptor& array : OfSeeds)
    for (int c = 0; c < array.Components; ++c) {
      const std::string name = FreeName(array.Name + SuffixOfComponent(c, array.Components),
                                        "_of_seed", NamesOf(plan.Variables));
      if (array.Type != NumberType::Text) {
        add(name, NumberType::Float64,
            [&](auto&, const Track& track) { return track.Numbers[number]; });
        ++number;
        continue;
      }
      Variable& variable = plan.Variables.emplace_back(
          Variable{name, {"trajectory", name + "_length"}, {count, 1}, NumberType::Text});
      variable.Attrs.Set("_Encoding", "utf-8");
      for (const auto& each : tracks)
        variable.Texts.push_back(each.second.Texts[text]);
      ++text;
    }
  return plan;
}

} // namespace sluice
