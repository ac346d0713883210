// A tracer's lines as CF trajectories. The rows are in the order of the seeds, whichever ranks
// traced them. The file's size is known only at the end, so the parts of lines that come before
// that wait in a spool on disk. Then the ranks put together some rows at a time, and write them.

#include "Core/Base/DraftFile.h"
#include "Core/Base/Error.h"
#include "Core/BlockIO/NewFiles.h"
#include "Core/Output/GridFile.h"
#include "Core/Output/Sink.h"
#include "Core/Output/TrackRows.h"
#include "Core/Parallel/Values.h"

#include <cmath>
#include <cstring>
#include <filesystem>

namespace sluice {
namespace {

/// Of the rows that a rank puts together at once.
constexpr Index RowBytesAtOnce = 32 * MiB;

/// A run of a piece's points that belong to one line, and its last cell.
struct TrackPart {
  TrackKey Key;
  Index First;
  Index Length;
  Index Cell;
};

/// Joins the cells of each line, which is split where it wraps around an axis. By their keys.
std::vector<TrackPart> TrackPartsOf(const Piece& lines) {
  const DataArray offsets = lines.Cells[0].Offsets.As(NumberType::Float64);
  const View points = lines.Cells[0].Connectivity.Component(0);
  const auto pointAt = [&](double entry) {
    double point = 0;
    points.ReadRow({static_cast<Index>(entry), 0, 0}, 1, &point);
    return static_cast<Index>(point);
  };
  const auto* ages = lines.Find("IntegrationTime")->Data<double>();
  const auto* seeds = lines.Find("SeedIds", true)->Data<int>();
  const DataArray* releases = lines.Find("ReleaseTime", true);
  std::vector<TrackPart> parts;
  for (Index cell = 0; cell < lines.CellCount(); ++cell) {
    const Index first = pointAt(offsets.Data<double>()[cell]);
    const Index last = pointAt(offsets.Data<double>()[cell + 1] - 1);
    const TrackKey key{releases ? releases->Data<double>()[cell] : 0, seeds[cell], 0};
    const bool goesOn = !parts.empty() && parts.back().Key.Seed == key.Seed &&
                        parts.back().Key.Release == key.Release && ages[first] != 0 &&
                        ages[first] * ages[first - 1] >= 0;
    TrackPart& part = goesOn ? parts.back() : parts.emplace_back(TrackPart{key, first, 0, 0});
    // A streamline has a row each way.
    part.Key.Backward = !releases && (std::signbit(ages[last]) || part.Key.Backward != 0) ? 1 : 0;
    part.Length = last + 1 - part.First;
    part.Cell = cell;
  }
  std::stable_sort(parts.begin(), parts.end(),
                   [](const TrackPart& a, const TrackPart& b) { return a.Key < b.Key; });
  return parts;
}

class TrajectorySink : public Sink {
public:
  explicit TrajectorySink(const SeriesPlan& plan) : Plan(plan) {
    if (plan.Steps.Source && plan.Steps.Source->Grid.Sphere)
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

  LineOutlet Outlet() override {
    return [this](const Communicator& ranks, const Piece& lines) {
      ranks.RunCollectively([&] { Keep(lines, Plan.Path); });
    };
  }

  void Write(const Compartments& teams, std::size_t, const StepData& data) override {
    const Communicator& ranks = teams.Mine;
    ranks.RunCollectively([&] { Keep(data.Mine, ""); });
    AllReduceValue(ranks, Layout, [](auto& own, const auto& theirs) { own = own ? own : theirs; });
    TrackRows rows(ranks, std::exchange(Tracks, {}));
    const Index count = rows.Count;
    const Index longest = rows.Longest;
    if (count == 0)
      throw InputError(Plan.Path, ": there is no point to write. No seed lies on valid values "
                                  "within the domain, or no line meets the section.");
    const FileHeader header =
        Create(ranks, Layout->HeaderFor(std::exchange(rows.Own, {}), rows.First, count, longest),
               rows.First);
    CfLayout columns{{}, {}, {true, true, false}};
    Index rowBytes = 0;
    for (const TrackColumn& column : Layout->Columns) {
      columns.Columns.push_back({static_cast<int>(columns.Columns.size()), 0, column.Name, NAN});
      rowBytes += longest * SizeOf(column.Type);
    }
    std::optional<GridFile> file;
    ranks.RunCollectively([&] { file.emplace(header, columns, Box{{}, {longest, count, 1}}); });
    const Index each =
        std::clamp<Index>(RowBytesAtOnce / rowBytes, 1, CeilDiv(count, ranks.Size()));
    for (Index first = 0; first < count; first += each * ranks.Size())
      WriteRows(ranks, *file, rows, first, each);
  }

  void Close(bool whole) override {
    if (whole)
      Draft->Commit();
    Draft.reset();
  }

private:
  /// Spools a part of the lines. `beside` is for the spool, if there is none yet.
  void Keep(const Piece& lines, const std::string& beside) {
    const Index number = Parts++;
    if (!Spool)
      Spool.emplace(beside);
    if (lines.PointCount() == 0)
      return;
    if (lines.Kind != MeshKind::Polygonal || lines.Cells.size() != 1 ||
        lines.Cells[0].Kind > CellList::Lines || !lines.Find("IntegrationTime") ||
        !lines.Find("SeedIds", true) || !lines.Find("ReasonForTermination", true))
      throw InputError(Plan.Path, ": a filter has made something else of the tracer's lines. Save "
                                  "those themselves, or write a .pvd.");
    if (!Layout)
      Layout.emplace(lines, Plan.Steps.Source.get());
    std::vector<std::vector<std::string>> texts;
    for (const ArrayDescriptor& array : Layout->OfSeeds)
      texts.push_back(lines.Find(array.Name, true)->Texts());
    std::vector<double> values;
    for (const auto& [key, first, length, cell] : TrackPartsOf(lines)) {
      Track& track = Tracks[key];
      track.Length += length;
      track.Ending = lines.Find("ReasonForTermination", true)->Data<int>()[cell];
      for (std::size_t i = 0; i < texts.size() && track.Ending != 0; ++i)
        for (Index c = 0, width = Layout->OfSeeds[i].Components; c < width; ++c)
          if (const DataArray& array = *lines.Find(Layout->OfSeeds[i].Name, true); texts[i].empty())
            array.Component(static_cast<int>(c))
                .ReadRow({cell, 0, 0}, 1, &track.Numbers.emplace_back());
          else
            track.Texts.push_back(texts[i][cell * width + c]);
      TrackSpool::Segment segment{key, number, length, ""};
      values.resize(length);
      const Box row{{}, {length, 1, 1}};
      for (const TrackColumn& column : Layout->Columns) {
        (column.Array.empty() ? *lines.Points : *lines.Find(column.Array))
            .Component(column.Component)
            .ReadRow({first, 0, 0}, length, values.data());
        for (double& value : values)
          value *= column.Factor;
        std::vector<double> stored(length);
        Copy(View::Dense(row, values.data(), Precision::Double),
             View::Dense(row, stored.data(), column.Type));
        segment.Bytes.append(reinterpret_cast<const char*>(stored.data()),
                             length * SizeOf(column.Type));
      }
      Spool->Add(segment);
    }
  }

  /// Collective: makes the draft, with what the `plan` of each rank has of its rows from `first`
  /// on.
  FileHeader Create(const Communicator& ranks, FileHeader plan, Index first) {
    CfLayout columns{{}, {}, {true, false, false}};
    std::vector<DataArray> values;
    for (Variable& variable : plan.Variables)
      if (variable.Type == NumberType::Text) {
        // Only the format's library writes text.
        ReduceValue(ranks, variable.Texts, [](auto& own, const auto& later) {
          own.insert(own.end(), later.begin(), later.end());
        });
        for (const std::string& text : variable.Texts)
          variable.Shape[1] = std::max(variable.Shape[1], static_cast<Index>(text.size()));
      } else if (variable.Shape.size() == 1) {
        columns.Columns.push_back({static_cast<int>(values.size()), 0, variable.Name, NAN});
        const std::vector<double> own = std::exchange(variable.Values, {});
        const Box box{{}, {static_cast<Index>(own.size()), 1, 1}};
        values.push_back(DataArray::New({variable.Name, false, variable.Type}, box.Count()));
        Copy(DataArray::Borrow({}, own.data(), box.Count()).Component(box),
             values.back().Component(box));
      }
    FileHeader header;
    ranks.RunOnFirstRank([&] {
      header =
          CreateNetCdf(Plan.Path, Draft.emplace(Plan.Path).Path(), plan, IsHdf5Name(Plan.Path));
      header.Name = Plan.Path;
      for (Variable& variable : header.Variables) {
        variable.Values = {};
        variable.Texts = {};
      }
    });
    BroadcastValues(ranks, header);
    const Box all{{}, {plan.Variables[0].Shape[0], 1, 1}};
    std::optional<GridFile> file;
    ranks.RunCollectively([&] { file.emplace(header, columns, all); });
    file->WriteInPlace(ranks, all, [&](int column, int) {
      const DataArray& own = values[column];
      return std::vector{own.Component(Box{{first, 0, 0}, {first + own.Tuples, 1, 1}})};
    });
    return header;
  }

  /// Collective: each rank writes `each` rows, from the row `first` on.
  void WriteRows(const Communicator& ranks, GridFile& file, const TrackRows& numbers, Index first,
                 Index each) {
    using Segments = std::vector<std::pair<Index, TrackSpool::Segment>>;
    const Index count = numbers.Count;
    const Index longest = numbers.Longest;
    const Index end = std::min(count, first + each * ranks.Size());
    std::map<int, Segments> segments;
    ranks.RunCollectively([&] {
      for (TrackSpool::Segment& segment : Spool->Take(numbers.KeyFrom(end))) {
        const Index row = numbers.RowOf(segment.Key);
        segments[static_cast<int>((row - first) / each)].emplace_back(row, std::move(segment));
      }
    });
    segments = RouteValues(ranks, std::move(segments));
    const Index own = std::min(count, first + each * ranks.Rank());
    const Box box{{0, own, 0}, {longest, std::min(count, own + each), 1}};
    std::vector<DataArray> rows;
    ranks.RunCollectively([&] {
      Segments all;
      for (auto& [from, some] : segments)
        std::move(some.begin(), some.end(), std::back_inserter(all));
      std::sort(all.begin(), all.end(), [](const auto& a, const auto& b) {
        return std::tie(a.first, a.second.Part) < std::tie(b.first, b.second.Part);
      });
      for (const TrackColumn& column : Layout->Columns)
        rows.push_back(DataArray::New({column.Name, false, column.Type}, box.Count()));
      Index3 at{0, -1, 0};
      for (std::size_t i = 0; i < all.size(); ++i) {
        const auto& [row, segment] = all[i];
        at = {row == at[1] ? at[0] : 0, row, 0};
        PutSegment(segment, at, i + 1 == all.size() || row < all[i + 1].first, box, rows);
        at[0] += segment.Length;
      }
    });
    file.WriteInPlace(ranks, {{0, first, 0}, {longest, end, 1}},
                      [&](int column, int) { return std::vector{rows[column].Component(box)}; });
  }

  /// Copies a segment to its place, and pads the row after the `last`.
  void PutSegment(const TrackSpool::Segment& segment, const Index3& at, bool last, const Box& box,
                  const std::vector<DataArray>& rows) const {
    const char* bytes = segment.Bytes.data();
    const Index3 end = at + Index3{segment.Length, 0, 0};
    for (std::size_t column = 0; column < rows.size(); ++column) {
      const View all = rows[column].Component(box);
      const Index size = segment.Length * SizeOf(all.Type);
      std::memcpy(all.At(at), std::exchange(bytes, bytes + size), size);
      if (last)
        Fill(all.Cut({end, {box.Hi[0], at[1] + 1, 1}}),
             Layout->Columns[column].Repeats ? all.ValueAt(end - Index3{1, 0, 0}) : NAN);
    }
  }

  const SeriesPlan& Plan;
  /// Once this rank has seen a line.
  std::optional<TrajectoryLayout> Layout;
  std::map<TrackKey, Track> Tracks;
  std::optional<TrackSpool> Spool;
  Index Parts = 0;
  /// On the first rank.
  std::optional<DraftFile> Draft;
};

} // namespace

std::unique_ptr<Sink> MakeTrajectorySink(const SeriesPlan& plan) {
  return std::make_unique<TrajectorySink>(plan);
}

} // namespace sluice
