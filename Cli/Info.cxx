#include "Cli/Commands.h"
#include "Core/Base/Error.h"
#include "Core/Catalog/Catalog.h"
#include "Core/Catalog/Places.h"
#include "Core/Catalog/Scan.h"

#include <nlohmann/json.hpp>

#include <iomanip>
#include <iostream>
#include <set>

namespace sluice {
namespace {

using Json = nlohmann::json;

std::string ShowTime(const Catalog& catalog, const Series& series, double time) {
  return series.Placed->Timing == Placement::Clock::Dates ? catalog.Dates()->DateOf(time)
                                                          : Text(time);
}

/// Steps further apart than one and a half times is usual.
std::vector<std::string> FindGaps(const Catalog& catalog, const Series& series) {
  const std::vector<double>& times = series.Times();
  std::vector<double> steps;
  for (std::size_t i = 1; i < times.size(); ++i)
    steps.push_back(times[i] - times[i - 1]);
  std::sort(steps.begin(), steps.end());
  std::vector<std::string> gaps;
  std::set<std::string> named;
  for (std::size_t i = 1; i < times.size(); ++i) {
    if (times[i] - times[i - 1] <= 1.5 * steps[(steps.size() - 1) / 2])
      continue;
    if (const std::string file =
            series.Open(series.Placed->MomentsAt(times[i]).first->Part).File->Name;
        named.insert(file).second)
      gaps.push_back(Text(file, ": a gap before its step at ", ShowTime(catalog, series, times[i]),
                          "; the step before is at ", ShowTime(catalog, series, times[i - 1]),
                          "."));
  }
  return gaps;
}

Json DescribeTime(const Catalog& catalog, const Series& series) {
  Json time{{"steps", series.Times().size()}};
  if (!series.Times().empty())
    time.update({{"first", series.Times().front()}, {"last", series.Times().back()}});
  if (series.Placed->Timing == Placement::Clock::Dates && !series.Times().empty())
    time.update({{"units", catalog.Dates()->Name()},
                 {"calendar", NameOf(catalog.Dates()->GetCalendar())},
                 {"first_date", ShowTime(catalog, series, series.Times().front())},
                 {"last_date", ShowTime(catalog, series, series.Times().back())}});
  return time;
}

Json DescribeVariable(const Catalog& catalog, const Series& series, const std::string& grid) {
  const Series::Part& first = series.First;
  const Variable& source = *first.Source;
  const bool chunked = !source.Stored.ChunkShape.empty() &&
                       (!source.Stored.NeedsLibrary || source.Stored.Compressed);
  Json cut = Json::array();
  for (int d = 0; d < static_cast<int>(source.Shape.size()); ++d)
    if (first.Map.IsCut(d))
      cut.push_back(source.Dimensions[d]);
  return {{"name", series.Name},
          {"grid", grid},
          {"units", series.Units},
          {"type", NameOf(source.Type)},
          {"components", series.Components},
          {"dimensions", source.Dimensions},
          {"shape", source.Shape},
          {"extra_dimensions", cut},
          {"files", series.Placed->Parts.size()},
          {"tiles", series.Placed->Tiles.size()},
          {"chunks", chunked ? Json(source.Stored.ChunkShape) : Json()},
          {"compressed", source.Stored.Compressed},
          {"time", DescribeTime(catalog, series)}};
}

/// At the first step.
std::array<Range, 2> RangesOfLonLat(const DataSet& data) {
  const Box plane{{}, {data.Grid.Shape()[0], data.Grid.Shape()[1], 1}};
  auto lonLat = ReadStoredLonLat(data, plane);
  data.TidyLonLat(plane, lonLat);
  std::array<Range, 2> ranges{{{NAN, NAN}, {NAN, NAN}}};
  for (const std::size_t which : {0, 1})
    for (const double value : lonLat[which])
      ranges[which] = {std::fmin(ranges[which][0], value), std::fmax(ranges[which][1], value)};
  return ranges;
}

Json DescribeArrayGrid(const Catalog& catalog, const ArrayGrid& grid) {
  Json described{{"name", grid.Name},
                 {"shape", Geometry{grid.Axes}.Shape()},
                 {"axes", Json::array()},
                 {"vector", Json::array()},
                 {"kind", "unreadable"}};
  for (const Axis& axis : grid.Axes)
    described["axes"].push_back({{"name", axis.Name},
                                 {"units", axis.Units},
                                 {"size", axis.Size()},
                                 {"first", axis.Points.front()},
                                 {"last", axis.Points.back()}});
  for (const Component& component : grid.Vector)
    if (component.Of)
      described["vector"].push_back(component.Name());
  try {
    const DataSet data = catalog.Select({std::nullopt, grid.Name});
    const Geometry& geometry = data.Grid;
    if (!data.LonLat.empty()) {
      const auto [longitudes, latitudes] = RangesOfLonLat(data);
      described.update({{"longitudes", longitudes}, {"latitudes", latitudes}});
    }
    std::set<std::string> masks;
    for (const Field& field : data.Fields)
      if (!field.Masks.empty())
        masks.insert(field.Masks[0].Stored.Name());
    described["land_masks"] = masks;
    described["indices"] = data.Indices;
    if (const FaceMesh* mesh = geometry.Mesh.get()) {
      described.update({{"nodes", mesh->NodeCount()}, {"faces", mesh->FaceCount()}});
      if (!mesh->Types.empty())
        described["cells"] = mesh->FaceCount();
      for (const int a : {0, 1})
        described["axes"][a].update(
            {{"name",
              mesh->Geographic ? std::array{"longitude", "latitude"}[a] : std::array{"x", "y"}[a]},
             {"units", mesh->Units},
             {"first", mesh->Bounds[a][0]},
             {"last", mesh->Bounds[a][1]}});
    }
    described["kind"] = geometry.Mesh          ? "mesh"
                        : geometry.Curvilinear ? "curvilinear"
                        : geometry.Structured  ? "structured"
                        : geometry.IsUniform() ? "uniform"
                                               : "stretched";
  } catch (const InputError& error) {
    described["error"] = error.what();
  }
  return described;
}

Json Describe(const HeaderList& files) {
  const Catalog catalog(files);
  Json facts{{"files", Json::array()}, {"grids", Json::array()}, {"variables", Json::array()}};
  std::set<std::string> listed;
  for (const HeaderRef& file : files) {
    const auto list = [&](const std::string& path, const FileIdentity& identity) {
      if (listed.insert(path).second)
        facts["files"].push_back(
            {{"path", path}, {"format", file->FormatName}, {"bytes", identity.Size}});
    };
    list(file->Name, file->Identity);
    for (const std::string& path : file->Joined)
      list(path, file->Linked.at(path));
  }
  std::vector<std::string> problems = catalog.Warnings();
  // The variables that each problem with the steps is of, and how many have steps.
  std::map<std::string, std::vector<std::string>> concerned;
  std::size_t timed = 0;
  const Series* longest = catalog.Arrays()[0].get();
  for (const ArrayGrid& grid : catalog.Grids()) {
    facts["grids"].push_back(DescribeArrayGrid(catalog, grid));
    if (facts["grids"].back().contains("error"))
      problems.push_back(facts["grids"].back()["error"]);
    for (const SeriesRef& series : grid.Arrays) {
      facts["variables"].push_back(DescribeVariable(catalog, *series, grid.Name));
      longest = series->Times().size() > longest->Times().size() ? series.get() : longest;
      for (const auto& found : {series->Problems, series->Warnings})
        problems.insert(problems.end(), found.begin(), found.end());
      for (const auto& found : {series->Placed->Warnings, FindGaps(catalog, *series)})
        for (const std::string& problem : found)
          if (std::vector<std::string>& names = concerned[problem];
              names.push_back(series->Name), names.size() == 1)
            problems.push_back(problem);
      timed += series->Times().empty() ? 0 : 1;
    }
  }
  for (std::string& problem : problems)
    if (const auto names = concerned.find(problem);
        names != concerned.end() && names->second.size() < timed)
      problem += Text(
          " This concerns only ", names->second[0],
          names->second.size() > 1 ? Text(" and ", names->second.size() - 1, " more") : "", ".");
  std::set<std::string> seen;
  problems.erase(
      std::remove_if(problems.begin(), problems.end(),
                     [&](const std::string& problem) { return !seen.insert(problem).second; }),
      problems.end());
  facts.update({{"time", DescribeTime(catalog, *longest)}, {"problems", problems}});
  return facts;
}

std::string Plain(const Json& value, const char* separator = " x ") {
  std::vector<std::string> parts;
  for (const Json& each : value.is_array() ? value : Json::array({value}))
    parts.push_back(each.is_string() ? each.get<std::string>()
                                     : Text(std::setprecision(10), each.get<double>()));
  return Join(parts, separator);
}

void PrintVariable(const Json& variable) {
  std::cout << "  " << Plain(variable["name"]) << ": " << Plain(variable["type"]) << " ("
            << Plain(variable["dimensions"], ", ") << "), " << variable["time"]["steps"]
            << " step(s)";
  if (!Plain(variable["units"]).empty())
    std::cout << ", " << Plain(variable["units"]);
  if (!variable["chunks"].is_null())
    std::cout << (variable["compressed"] == true ? ", compressed" : ",") << " chunks of "
              << Plain(variable["chunks"]);
  if (variable["tiles"] > 1)
    std::cout << ", " << variable["tiles"] << " tiles";
  if (!variable["extra_dimensions"].empty())
    std::cout << "; Indices cuts " << Plain(variable["extra_dimensions"], ", ");
  std::cout << '\n';
}

void PrintFacts(const Json& facts) {
  const Json& time = facts["time"];
  std::set<std::string> formats;
  for (const Json& file : facts["files"])
    formats.insert(Plain(file["format"]));
  std::cout << facts["files"].size() << " file(s), " << Join(formats) << "\nTime: " << time["steps"]
            << " step(s)";
  if (time.contains("calendar"))
    std::cout << " from " << Plain(time["first_date"]) << " to " << Plain(time["last_date"]) << ", "
              << Plain(time["calendar"]) << " calendar; in " << Plain(time["units"]);
  if (time.contains("first"))
    std::cout << " from " << Plain(time["first"]) << " to " << Plain(time["last"]);
  std::cout << '\n';
  for (const Json& grid : facts["grids"]) {
    std::cout << "\nGrid " << Plain(grid["name"]) << ": " << Plain(grid["kind"]) << ", "
              << (grid.contains("cells") ? Text(grid["nodes"], " points, ", grid["cells"], " cells")
                  : grid.contains("faces") ? Text(grid["nodes"], " nodes, ", grid["faces"],
                                                  " faces, ", grid["shape"][2], " level(s)")
                                           : Plain(grid["shape"]))
              << '\n';
    for (int a = 0; a < 3; ++a)
      if (const Json& axis = grid["axes"][a]; !Plain(axis["name"]).empty())
        std::cout << "  "
                  << "xyz"[a] << " is " << Plain(axis["name"]) << ", from " << Plain(axis["first"])
                  << " to " << Plain(axis["last"]) << ' ' << Plain(axis["units"]) << '\n';
    if (grid.contains("longitudes"))
      std::cout << "  longitudes from " << Plain(grid["longitudes"], " to ") << ", latitudes from "
                << Plain(grid["latitudes"], " to ") << '\n';
    for (const Json& variable : facts["variables"])
      if (variable["grid"] == grid["name"])
        PrintVariable(variable);
    for (const auto& [key, title] : {std::pair("land_masks", "Land mask"), {"indices", "Indices"}})
      if (!grid.value(key, Json::array()).empty())
        std::cout << "  " << title << ": " << Plain(grid[key], ", ") << '\n';
    if (!grid["vector"].empty())
      std::cout << "  Vectors: " << Plain(grid["vector"], ", ") << '\n';
  }
  if (!facts["problems"].empty())
    std::cout << "\nProblems\n  " << Plain(facts["problems"], "\n  ") << '\n';
}

} // namespace

void ShowInfo(const std::vector<std::string>& names, bool asJson) {
  const std::optional<Store> index = OpenIndex("", 0);
  (asJson ? PrintJson
          : PrintFacts)(Describe(ScanSeries(names, Communicator(), index ? &*index : nullptr)));
}

} // namespace sluice
