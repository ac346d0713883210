#include "Core/Catalog/Series.h"

#include "Core/Base/Error.h"
#include "Core/Base/Strings.h"
#include "Core/Catalog/DataSet.h"

#include <set>

namespace sluice {
namespace {

/// A variable in the files of one family.
struct Occurrence {
  const FileFamily* Family;
  const VariableForm* Form;
  /// Set if its group is one of a run of steps.
  std::optional<double> Time;

  const std::string& FirstFile() const { return Family->Files[0].Name; }
};
using Occurrences = std::vector<Occurrence>;

/// Groups such as "step_1" and "step_2" that hold the same variable are its steps.
std::vector<std::pair<std::string, Occurrences>> SortIntoArrays(const FileSurvey& survey) {
  const auto mayBeStep = [](const VariableForm& form) {
    return form.GroupTime && form.Map.Time < 0;
  };
  std::map<std::string, std::set<std::string>> groups;
  for (const FileFamily& family : survey.Families())
    for (const VariableForm& form : family.Forms)
      if (mayBeStep(form))
        groups[form.NameInSeries].insert(form.Name);
  std::vector<std::pair<std::string, Occurrences>> arrays;
  std::map<std::string, std::size_t> places;
  for (const FileFamily& family : survey.Families())
    for (const VariableForm& form : family.Forms) {
      const bool isStep = mayBeStep(form) && groups[form.NameInSeries].size() > 1;
      // A variable with the name of the assembled vector may well be that vector.
      const std::string name =
          (isStep ? form.NameInSeries : form.Name) + (form.Name == VectorName ? " (stored)" : "");
      if (places.try_emplace(name, arrays.size()).second)
        arrays.push_back({name, {}});
      arrays[places[name]].second.push_back(
          {&family, &form, isStep ? form.GroupTime : std::nullopt});
    }
  return arrays;
}

/// The first that has units; or else the first.
const Occurrence& UnitsModelOf(const Occurrences& all) {
  const auto found = FindIf(all, [](const Occurrence& each) { return !each.Form->Units.empty(); });
  return found == all.end() ? all[0] : *found;
}

/// What makes a variable's values come out in the units of the series, which are `model`'s.
Conversion MatchUnits(Series& series, const Occurrence& own, const Occurrence& model) {
  const std::string& units = own.Form->Units;
  if (units == series.Units)
    return {};
  const std::size_t more = own.Family->Files.size() - 1;
  const std::string facts =
      Text(own.FirstFile(), more > 0 ? Text(" and ", more, " more") : "", ": ", series.Name,
           units.empty() ? " has no units" : " has units \"" + units + '"', ", and \"",
           series.Units, "\" in ", model.FirstFile());
  if (units.empty()) {
    series.Warnings.push_back(facts + ". Its values are left as they are.");
    return {};
  }
  const std::string meaning =
      Lower(series.Name + " " + series.StandardName + " " + own.Form->LongName);
  // Products write 1, 1e-3, ppt or psu for the same numbers.
  if (Contains(meaning, "salin") || Contains(meaning, "salt") ||
      IsOneOf(Lower(series.Name), {"so", "sos", "sss", "s"}))
    if (UnitFactor(units, "1") || UnitFactor(series.Units, "1") || !ConvertUnits(units, units)) {
      series.Warnings.push_back(facts + ". As a salinity, its values are left as they are.");
      return {};
    }
  auto conversion = ConvertUnits(units, series.Units);
  if (conversion &&
      (Contains(meaning, "anomal") || Contains(meaning, "difference") || own.Form->IsDifference))
    conversion->Offset = 0;
  if (!conversion) {
    if (ConvertUnits(units, units) && ConvertUnits(series.Units, series.Units) &&
        Lower(units) != Lower(series.Units))
      series.Problems.push_back(facts + ", which measure different things. " +
                                (IsOneOf(units, {"C", "F"}) || IsOneOf(series.Units, {"C", "F"})
                                     ? "In CF, C and F are coulomb and farad; write degC or degF."
                                     : "Leave one file out."));
    else if (Lower(units) != Lower(series.Units))
      series.Warnings.push_back(facts + ". Its values are left as they are.");
  } else if (std::abs(conversion->Factor - 1) > 1e-12 || conversion->Offset != 0) {
    series.Warnings.push_back(facts + ". Its values are converted.");
    return *conversion;
  }
  return {};
}

void AddForm(Series& series, const Occurrence& own, const Occurrence& first,
             const Occurrence& unitsModel) {
  const VariableForm& form = *own.Form;
  series.Forms.push_back({form, MatchUnits(series, own, unitsModel)});
  series.Type = std::max(series.Type, form.Type);
  series.Slots = std::max(series.Slots, form.Slots);
  if (series.Warnings.empty())
    series.Warnings = form.Notes;
  if (form.Mesh.Of != first.Form->Mesh.Of || form.Mesh.Faces != series.OnCells)
    series.Problems.push_back(Text(own.FirstFile(), ": ", series.Name,
                                   " is on another mesh than in ", first.FirstFile(),
                                   form.Mesh.Of && form.Mesh.Of->HasTypes()
                                       ? ". For a mesh that moves or changes, use ParaView's own "
                                         "reader; Sluice's filters take its output."
                                       : ". Leave one out; or if they are parts of one mesh, "
                                         "join them with the model's tool."));
  if (form.Components != series.Components)
    series.Problems.push_back(Text(own.FirstFile(), ": ", series.Name, " has ", form.Components,
                                   " components, and ", series.Components, " in ",
                                   first.FirstFile(), ". Leave one of them out."));
}

Placement Place(const Series& series, const Occurrences& all, std::optional<TimeUnits>& units) {
  std::vector<std::pair<const SurveyedFile*, std::uint32_t>> found;
  for (std::uint32_t form = 0; form < all.size(); ++form)
    for (const SurveyedFile& file : all[form].Family->Files)
      found.emplace_back(&file, form);
  std::stable_sort(found.begin(), found.end(),
                   [](const auto& a, const auto& b) { return a.first->Number < b.first->Number; });
  PendingPlacement pending{{}, series.Name};
  for (const auto& [file, form] : found) {
    const FileFrame& frame = file->Frames[all[form].Form->Frame];
    const std::optional<double>& time = all[form].Time;
    pending.Parts.push_back({static_cast<std::uint32_t>(file->Number), form, 0, frame.Axes});
    pending.Origins.push_back(
        {file, time ? std::make_shared<FileTimes>(FileTimes{1, {*time}}) : frame.Times});
    if (!frame.Problem.empty())
      pending.Problems.push_back(frame.Problem);
  }
  // Different meshes are no tiles.
  if (all[0].Form->Mesh.Of && !(series.Problems.empty() && pending.Problems.empty())) {
    pending.Parts.resize(1);
    pending.Origins.resize(1);
  }
  pending.FirstTimes = pending.Origins[0].Times;
  PlaceTiles(pending);
  OrderSteps(pending, units);
  return std::move(static_cast<Placement&>(pending));
}

Series::Part ExpandPart(const Series& series, std::size_t number) {
  const Placement::Part& placed = series.Placed->Parts[number];
  const Series::Form& form = series.Forms[placed.Form];
  Series::Part part{form.In(series.Files[placed.File], *placed.Axes)};
  part.Decode = Decoding::Of(*part.Source);
  if (const auto [factor, offset] = form.ToUnits; factor != 1 || offset != 0) {
    part.Decode.Scale *= factor;
    part.Decode.Offset = part.Decode.Offset * factor + offset;
  }
  return part;
}

} // namespace

Series::Part Series::Open(std::size_t part) const {
  if (part == 0)
    return First;
  Part opened = ExpandPart(*this, part);
  for (const auto& change : Changes)
    change(opened);
  return opened;
}

void Series::Change(const std::function<void(Part&)>& change) {
  Changes.emplace_back(change)(First);
}

std::vector<SeriesRef> AssembleSeries(const HeaderList& files, const FileSurvey& survey,
                                      std::optional<TimeUnits>& units) {
  using Frames = std::vector<std::tuple<const FileFamily*, std::size_t, std::optional<double>>>;
  std::map<Frames, std::shared_ptr<const Placement>> placements;
  std::vector<SeriesRef> arrays;
  for (const auto& [name, all] : SortIntoArrays(survey)) {
    const VariableForm& first = *all[0].Form;
    const HeaderRef file = files[first.File];
    const Attributes& attributes = first.In(file, {}).Source->Attrs;
    const Occurrence& unitsModel = UnitsModelOf(all);
    Series series{{name, unitsModel.Form->Units, attributes.TextOf("standard_name"),
                   Lower(attributes.TextOf("positive")), first.Mesh.Faces}};
    series.Components = first.Components;
    series.Files = files;
    Frames frames;
    for (const Occurrence& each : all) {
      AddForm(series, each, all[0], unitsModel);
      frames.emplace_back(each.Family, each.Form->Frame, each.Time);
    }
    if (series.Slots > MostComponents)
      series.Problems.push_back(Text(file->Name, ": ", name, " has ", series.Slots,
                                     " versions to merge. Choose one with Indices."));
    std::shared_ptr<const Placement>& known = placements[frames];
    series.Placed = known && series.Problems.empty()
                        ? known
                        : std::make_shared<Placement>(Place(series, all, units));
    series.Problems.insert(series.Problems.end(), series.Placed->Problems.begin(),
                           series.Placed->Problems.end());
    if (series.Problems.empty())
      known = series.Placed;
    series.Axes = series.Placed->Axes;
    series.First = ExpandPart(series, 0);
    series.First.Times = series.Placed->FirstTimes;
    arrays.push_back(std::make_shared<Series>(std::move(series)));
  }
  return arrays;
}

} // namespace sluice
