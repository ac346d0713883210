#include "Core/Catalog/FileSurvey.h"

#include "Core/Base/Bytes.h"
#include "Core/Formats/Decoding.h"
#include "Core/Storage/Store.h"

#include <numeric>

namespace sluice {
namespace {

VariableForm FormOf(const FileVariable& variable, std::size_t frame) {
  const Variable& source = *variable.Source;
  const DimensionMap& map = variable.Map;
  const auto placeOf = [&](const Variable* each) {
    return each ? each - variable.File->Variables.data() : Index{-1};
  };
  const auto sizeOf = [&](int d) { return d < 0 ? 1 : source.Shape[d]; };
  return {variable.File->Number,
          {placeOf(&source), placeOf(variable.LonLat[0]), placeOf(variable.LonLat[1])},
          map,
          variable.Start,
          variable.Mesh,
          frame,
          source.Name,
          source.NameInSeries,
          source.GroupTime,
          source.Attrs.TextOf("units"),
          source.Attrs.TextOf("long_name"),
          source.Attrs.TextOf("units_metadata") == "temperature: difference",
          Decoding::Of(source).Result,
          sizeOf(map.Component),
          sizeOf(map.Merged),
          variable.File->Pack != nullptr,
          source.Stored.InChunks() && sizeOf(map.Time) > 1 &&
              source.Stored.ChunkShape[map.Time] > 1,
          source.Notes};
}

/// Equal for files of one family.
std::string FamilyKeyOf(const FileHeader& file, const std::vector<VariableForm>& forms) {
  std::ostringstream key;
  cereal::BinaryOutputArchive archive(key);
  archive(file.LevelsHash);
  // These decide which variables are the coordinates of which.
  for (const Variable& variable : file.Variables)
    archive(variable.Name, variable.Dimensions, variable.Attrs.TextOf("coordinates"));
  for (const VariableForm& form : forms)
    archive(form.SourceAndLonLat, form.Map, form.Start,
            reinterpret_cast<std::uintptr_t>(form.Mesh.Of.get()), form.Mesh.Faces, form.Frame,
            form.NameInSeries, form.GroupTime, form.Units, form.LongName, form.IsDifference,
            form.Type, form.Components, form.Slots, form.IsInPack, form.HasChunksOfSteps,
            form.Notes.empty());
  return key.str();
}

} // namespace

FileVariable VariableForm::In(const HeaderRef& file, const StoredAxes& axes) const {
  const auto at = [&](std::size_t which) {
    return SourceAndLonLat[which] < 0 ? nullptr : &file->Variables.at(SourceAndLonLat[which]);
  };
  return {file, at(0), Map, Start, axes, nullptr, {at(1), at(2)}, "", Mesh};
}

void FileSurvey::Add(const FileHeader& file, const std::vector<FileVariable>& variables) {
  SurveyedFile surveyed{file.Number, file.Name, file.Attrs.TextOf("time_coverage_start")};
  std::map<std::tuple<StoredAxes, const FileTimes*, std::string>, std::size_t> frames;
  std::vector<VariableForm> forms;
  for (const FileVariable& variable : variables) {
    const auto [frame, isNew] =
        frames.try_emplace({variable.Axes, variable.Times.get(), variable.Problem}, frames.size());
    forms.push_back(FormOf(variable, frame->second));
    if (!isNew)
      continue;
    const StoredAxes axes{Shared(variable.Axes[0], true), Shared(variable.Axes[1], false),
                          Shared(variable.Axes[2], false)};
    std::shared_ptr<const StoredAxes>& grid = Grids[axes];
    grid = grid ? grid : std::make_shared<StoredAxes>(axes);
    surveyed.Frames.push_back({grid, variable.Times, variable.Problem});
    if (variable.Times)
      NoteDates(*variable.Times);
  }
  const auto [family, isNew] = FamilyByForms.try_emplace(FamilyKeyOf(file, forms), All.size());
  if (isNew)
    All.push_back({std::move(forms)});
  All[family->second].Files.push_back(std::move(surveyed));
}

AxisRef FileSurvey::Shared(const AxisRef& axis, bool isX) {
  const bool isLongitude = isX && axis->Output.Kind == AxisKind::Longitude;
  const StoreKey hash = StoreKey::Of(ToBytes(*axis, isLongitude));
  AxisRef& known = AxisByHash[{hash.High, hash.Low}];
  if (!known)
    known = isLongitude ? WithLongitudesOfFirst(axis) : axis;
  return known;
}

/// Longitudes from -180 in one file and from 0 in another all become those of the first.
AxisRef FileSurvey::WithLongitudesOfFirst(const AxisRef& axis) {
  for (const AxisRef& model : Longitudes)
    if (model->Output.HasPointsOf(axis->Output))
      return axis;
    else if (const std::optional<StoredAxis> turned = InTurnOf(model->Output, *axis))
      return std::make_shared<StoredAxis>(*turned);
  return Longitudes.emplace_back(axis);
}

void FileSurvey::NoteDates(const FileTimes& times) {
  if (!times.Units)
    return;
  const double least = std::accumulate(times.Values.begin(), times.Values.end(), std::nan(""),
                                       [](double a, double b) { return std::fmin(a, b); });
  if (const auto start = times.Units->InstantOf(least);
      start && *start < Earliest &&
      (!Units || CountDaysAlike(Units->GetCalendar(), times.Units->GetCalendar()))) {
    Earliest = *start;
    Units = times.Units;
  }
}

} // namespace sluice
