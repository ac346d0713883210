// A tracer's lines as CF trajectories, in the form that Parcels and OpenDrift write: a row of each
// variable per line, padded with NaN. The rows are in the order of the seeds, whichever ranks
// traced them, and each rank writes its own.

#include "Core/Base/DraftFile.h"
#include "Core/Base/Error.h"
#include "Core/BlockIO/NewFiles.h"
#include "Core/Output/GridFile.h"
#include "Core/Output/Sink.h"
#include "Core/Parallel/Resources.h"
#include "Core/Parallel/Values.h"

#include <filesystem>

namespace sluice {
namespace {

struct Track {
  int Seed;
  /// Its release, as a time value.
  double Release;
  bool Backward;
  int Ending;
  /// Its points among those of the rank that has it.
  Index First;
  Index Length;

  bool operator<(const Track& other) const {
    return std::tie(Seed, Release, Backward) < std::tie(other.Seed, other.Release, other.Backward);
  }
  SLUICE_SERIALIZE(Seed, Release, Backward, Ending, First, Length);
};

/// Joins the cells of each line, which is split where it wraps around an axis.
std::vector<Track> TracksOf(const Piece& lines) {
  const auto* offsets = lines.Cells[0].Offsets.Data<std::int64_t>();
  const auto* points = lines.Cells[0].Connectivity.Data<std::int64_t>();
  const auto* ages = lines.Find("IntegrationTime")->Data<double>();
  const auto* seeds = lines.Find("SeedIds", true)->Data<int>();
  const auto* endings = lines.Find("ReasonForTermination", true)->Data<int>();
  const DataArray* releases = lines.Find("ReleaseTime", true);
  std::vector<Track> tracks;
  for (Index cell = 0; cell < lines.CellCount(); ++cell) {
    const Index first = points[offsets[cell]];
    const Index last = points[offsets[cell + 1] - 1];
    const double release = releases ? releases->Data<double>()[cell] : 0;
    const bool goesOn = !tracks.empty() && tracks.back().Seed == seeds[cell] &&
                        tracks.back().Release == release && ages[first] != 0 &&
                        ages[first] * ages[first - 1] >= 0;
    Track& track =
        goesOn ? tracks.back() : tracks.emplace_back(Track{seeds[cell], release, false, 0, first});
    track.Backward = ages[last] < 0;
    track.Ending = endings[cell];
    track.Length = last + 1 - track.First;
  }
  return tracks;
}

/// A variable with a value per point.
struct TrackColumn {
  std::string Name;
  DataArray Source;
  int Component = 0;
  double Factor = 1;
  Attributes Attrs;
  /// A short line is padded with its last value, and not with NaN.
  bool Repeats = false;
};

class TrajectorySink : public Sink {
public:
  explicit TrajectorySink(const SeriesPlan& plan) : Plan(plan), Data(*plan.Steps.Source) {
    if (Data.Grid.Sphere)
      throw InputError(Plan.Path, ": the lines are drawn on a globe, which NetCDF cannot say. Turn "
                                  "the reader's SphericalCoordinates off, or write a .pvd.");
  }

  bool Owns(const std::string& file) const override {
    std::error_code error;
    return std::filesystem::equivalent(file, Plan.Path, error);
  }

  std::vector<Journal::Mark> Open() override {
    return std::vector<Journal::Mark>(Plan.Marks.size());
  }

  void Begin(const Compartments&, const StepData&) override {}

  void Write(const Compartments& teams, std::size_t, const StepData& data) override {
    const Communicator& ranks = teams.Mine;
    const std::vector<Track> mine = TracksOf(data.Mine);
    std::vector<std::pair<Track, int>> all;
    Index longest = 0;
    int rank = 0;
    for (const std::vector<Track>& theirs : AllGatherValues(ranks, mine)) {
      for (const Track& track : theirs) {
        all.emplace_back(track, rank);
        longest = std::max(longest, track.Length);
      }
      ++rank;
    }
    if (all.empty())
      throw InputError(Plan.Path, ": there is no point to write. No seed lies on valid values "
                                  "within the domain, or no line meets the section.");
    std::stable_sort(all.begin(), all.end());

    const std::vector<TrackColumn> columns = ColumnsOf(data.Mine);
    FileHeader header;
    ranks.RunOnFirstRank([&] {
      header = CreateNetCdf(Plan.Path, Draft.emplace(Plan.Path).Path(),
                            HeaderOf(columns, all, longest), IsHdf5Name(Plan.Path));
      header.Name = Plan.Path;
    });
    BroadcastValues(ranks, header);
    for (const TrackColumn& column : columns)
      WriteColumn(ranks, header, column, all, longest, static_cast<Index>(mine.size()));
  }

  void Close(bool whole) override {
    if (whole)
      Draft->Commit();
    Draft.reset();
  }

private:
  std::vector<TrackColumn> ColumnsOf(const Piece& lines) const {
    std::vector<TrackColumn> columns;
    const auto add = [&](const std::string& name, const DataArray& source, int component,
                         const std::string& units) -> TrackColumn& {
      TrackColumn& column = columns.emplace_back(TrackColumn{name, source, component});
      if (!units.empty())
        column.Attrs.Set("units", units);
      return column;
    };
    const auto& [x, y, z] = Data.Grid.Axes;
    if (Data.IsInLonLat()) {
      add("lon", *lines.Points, 0, "degrees_east").Attrs.Set("standard_name", "longitude");
      add("lat", *lines.Points, 1, "degrees_north").Attrs.Set("standard_name", "latitude");
    } else {
      add("x", *lines.Points, 0, x.Units);
      add("y", *lines.Points, 1, y.Units);
    }
    const bool isPressure = z.Kind == AxisKind::Pressure;
    TrackColumn& height = add("z", *lines.Points, 2, z.Units);
    height.Factor = (isPressure ? -1 : 1) / z.Scale;
    height.Attrs.Set("positive", isPressure ? "down" : "up");
    if (const DataArray* times = lines.Find("Time")) {
      Attributes& time = add("time", *times, 0, Data.PlainUnit).Attrs;
      time.Set("standard_name", "time");
      DescribeDates(Data, time);
      // xarray cannot open a file with missing times on a model's calendar.
      columns.back().Repeats =
          Data.Dates && Data.Dates->GetCalendar().Kind > Calendar::ProlepticGregorian;
    } else {
      add("integration_time", *lines.Find("IntegrationTime"), 0, "");
    }
    std::string coordinates;
    for (const TrackColumn& column : columns)
      coordinates += column.Name + ' ';
    for (const DataArray& array : lines.Arrays) {
      if (array.OnCells || IsOneOf(array.Name, {"Time", "IntegrationTime"}))
        continue;
      const auto isIt = [&](const Field& field) { return field.Name == array.Name; };
      const auto field = FindIf(Data.Fields, isIt);
      const std::string name = NameForNetCdf(array.Name);
      const bool taken = IsOneOf(name, {"lon", "lat", "x", "y", "z", "time", "trajectory", "seed",
                                        "status", "release_time"});
      for (int c = 0; c < array.Components; ++c)
        add(name + (taken ? "_sampled" : "") + SuffixOfComponent(c, array.Components), array, c,
            field != Data.Fields.end() ? field->Units : "")
            .Attrs.Set("coordinates", Trim(coordinates));
    }
    return columns;
  }

  static FileHeader HeaderOf(const std::vector<TrackColumn>& columns,
                             const std::vector<std::pair<Track, int>>& all, Index longest) {
    const auto count = static_cast<Index>(all.size());
    FileHeader plan;
    plan.Attrs.Set("Conventions", "CF-1.8");
    plan.Attrs.Set("featureType", "trajectory");
    for (const char* name : {"trajectory", "seed", "status"})
      plan.Variables.push_back({name, {"trajectory"}, {count}, NumberType::Int32});
    for (Index row = 0; row < count; ++row) {
      plan.Variables[0].Values.push_back(static_cast<double>(row));
      plan.Variables[1].Values.push_back(all[row].first.Seed);
      plan.Variables[2].Values.push_back(all[row].first.Ending);
    }
    plan.Variables[0].Attrs.Set("cf_role", "trajectory_id");
    plan.Variables[1].Attrs.Set("long_name", "number of the seed, from 0");
    Attributes& status = plan.Variables[2].Attrs;
    status.Set("long_name", "why the line ended");
    status.Items["flag_values"] = {NumberType::Int32, "", {1, 4, 5, 6, 100, 101}};
    status.Set("flag_meanings", "out_of_domain out_of_length out_of_steps stagnation invalid_value "
                                "out_of_time");
    for (const TrackColumn& column : columns) {
      if (column.Name == "time") {
        Variable& release = plan.Variables.emplace_back(
            Variable{"release_time", {"trajectory"}, {count}, NumberType::Float64, column.Attrs});
        release.Attrs.Items.erase("standard_name");
        for (const auto& each : all)
          release.Values.push_back(each.first.Release);
      }
      const NumberType type = column.Source.Type;
      plan.Variables.push_back(
          {column.Name, {"trajectory", "obs"}, {count, longest}, type, column.Attrs});
      plan.Variables.back().Attrs.Items["_FillValue"] = {type, "", {NAN}};
    }
    return plan;
  }

  /// Collective. This rank has `count` of `all` tracks.
  void WriteColumn(const Communicator& ranks, const FileHeader& header, const TrackColumn& column,
                   const std::vector<std::pair<Track, int>>& all, Index longest,
                   Index count) const {
    const NumberType type = column.Source.Type;
    std::optional<GridFile> file;
    DataArray rows;
    std::vector<View> runs;
    ranks.RunCollectively([&] {
      if (const auto bytes = static_cast<std::size_t>(count * longest * SizeOf(type));
          bytes > FreeMemory())
        throw BudgetError(Plan.Path, ": with all lines as long as the longest, a variable takes ",
                          CeilMiB(bytes), " MiB on one rank. Raise RecordEvery, or write a .pvd.");
      file.emplace(header, CfLayout{{}, {{0, 0, column.Name, NAN}}, {true, true, false}},
                   Box{{}, {longest, static_cast<Index>(all.size()), 1}});
      rows = DataArray::New({column.Name, false, type}, count * longest);
      std::byte* next = rows.Data<std::byte>();
      std::vector<double> values(longest);
      for (Index row = 0; row < static_cast<Index>(all.size()); ++row) {
        const auto& [track, holder] = all[row];
        if (holder != ranks.Rank())
          continue;
        column.Source.Component(column.Component)
            .ReadRow({track.First, 0, 0}, track.Length, values.data());
        for (Index i = 0; i < track.Length; ++i)
          values[i] *= column.Factor;
        std::fill(values.begin() + track.Length, values.end(),
                  column.Repeats ? values[track.Length - 1] : NAN);
        const View to = View::Dense({{0, row, 0}, {longest, row + 1, 1}}, next, type);
        Copy(View::Dense({{0, row, 0}, {longest, row + 1, 1}}, values.data(), Precision::Double),
             to);
        next += longest * SizeOf(type);
        if (!runs.empty() && runs.back().Extent.Hi[1] == row)
          ++runs.back().Extent.Hi[1];
        else
          runs.push_back(to);
      }
    });
    file->WriteInPlace(ranks, 0, [&](int, int) { return runs; });
  }

  const SeriesPlan& Plan;
  const DataSet& Data;
  /// On the first rank.
  std::optional<DraftFile> Draft;
};

} // namespace

std::unique_ptr<Sink> MakeTrajectorySink(const SeriesPlan& plan) {
  return std::make_unique<TrajectorySink>(plan);
}

} // namespace sluice
