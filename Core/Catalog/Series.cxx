#include "Core/Catalog/Series.h"

#include "Core/Base/Error.h"
#include "Core/Base/Strings.h"
#include "Core/Model/Units.h"

namespace sluice {
namespace {

/// Makes a part's values come out in the units of the series.
void MatchUnits(Series& series, Series::Part& part) {
  const std::string units = part.Source->Attrs.TextOf("units");
  if (units == series.Units || units.empty() || series.Units.empty())
    return;
  const std::string facts = Text(part.File->Name, ": ", series.Name, " has units \"", units,
                                 "\", and \"", series.Units, "\" in ", series.Parts[0].File->Name);
  const std::string meaning =
      Lower(series.Name + " " + series.StandardName + " " + part.Source->Attrs.TextOf("long_name"));
  // Products write 1, 1e-3, ppt or psu for the same numbers.
  if (Contains(meaning, "salin") || Contains(meaning, "salt") ||
      IsOneOf(Lower(series.Name), {"so", "sos", "sss", "s"}))
    if (UnitFactor(units, "1") || UnitFactor(series.Units, "1") || !ConvertUnits(units, units))
      return series.Warnings.push_back(facts + ". As a salinity, its values are left as they are.");
  auto conversion = ConvertUnits(units, series.Units);
  if (conversion && (Contains(meaning, "anomal") || Contains(meaning, "difference") ||
                     part.Source->Attrs.TextOf("units_metadata") == "temperature: difference"))
    conversion->Offset = 0;
  if (!conversion) {
    if (ConvertUnits(units, units) && ConvertUnits(series.Units, series.Units) &&
        Lower(units) != Lower(series.Units))
      series.Problems.push_back(facts + ", which measure different things. Leave one file out.");
    else if (Lower(units) != Lower(series.Units))
      series.Warnings.push_back(facts + ". Its values are left as they are.");
  } else if (std::abs(conversion->Factor - 1) > 1e-12 || conversion->Offset != 0) {
    part.Decode.Scale *= conversion->Factor;
    part.Decode.Offset = part.Decode.Offset * conversion->Factor + conversion->Offset;
    series.Warnings.push_back(facts + ". Its values are converted.");
  }
}

Index ComponentCount(const FileVariable& variable) {
  return variable.Map.Component < 0 ? 1 : variable.Source->Shape[variable.Map.Component];
}

} // namespace

std::pair<const Series::Moment*, const Series::Moment*> Series::MomentsAt(double time) const {
  const Moment* first = Moments.data();
  const Moment* end = first + Moments.size();
  if (Timing == Clock::None)
    return {first, end};
  first = std::partition_point(first, end, [&](const Moment& moment) {
    return moment.Time < time && !IsSameTime(time, moment.Time);
  });
  return {first, std::partition_point(first, end, [&](const Moment& moment) {
            return IsSameTime(time, moment.Time);
          })};
}

Series AssembleSeries(const std::string& name, const std::vector<FileVariable>& variables,
                      std::optional<TimeUnits>& units) {
  const Attributes& attributes = variables[0].Source->Attrs;
  Series series{{name, attributes.TextOf("units"), attributes.TextOf("standard_name"),
                 Lower(attributes.TextOf("positive")), variables[0].Mesh.Faces}};
  series.Components = ComponentCount(variables[0]);
  for (const FileVariable& variable : variables) {
    Series::Part& part =
        series.Parts.emplace_back(Series::Part{variable, Decoding::Of(*variable.Source)});
    MatchUnits(series, part);
    series.Type = std::max(series.Type, part.Decode.Result);
    if (series.Warnings.empty())
      series.Warnings = variable.Source->Notes;
    if (variable.Map.Merged >= 0)
      series.Slots = std::max(series.Slots, variable.Source->Shape[variable.Map.Merged]);
    if (!variable.Problem.empty())
      series.Problems.push_back(variable.Problem);
    if (variable.Mesh.Of != variables[0].Mesh.Of || variable.Mesh.Faces != series.OnCells)
      series.Problems.push_back(Text(variable.File->Name, ": ", name,
                                     " is on another mesh than in ", variables[0].File->Name,
                                     variable.Mesh.Of && variable.Mesh.Of->HasTypes()
                                         ? ". For a mesh that moves or changes, use ParaView's own "
                                           "reader; Sluice's filters take its output."
                                         : ". Leave one out; or if they are parts of one mesh, "
                                           "join them with the model's tool."));
    if (ComponentCount(variable) != series.Components)
      series.Problems.push_back(Text(
          variable.File->Name, ": ", name, " has ", ComponentCount(variable), " components, and ",
          series.Components, " in ", variables[0].File->Name, ". Leave one of them out."));
  }
  if (series.Slots > MostComponents)
    series.Problems.push_back(Text(variables[0].File->Name, ": ", name, " has ", series.Slots,
                                   " versions to merge. Choose one with Indices."));
  if (variables[0].Mesh.Of && !series.Problems.empty())
    series.Parts.resize(1);
  PlaceTiles(series);
  OrderSteps(series, units);
  return series;
}

} // namespace sluice
