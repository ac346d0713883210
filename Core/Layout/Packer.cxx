#include "Core/Layout/Packer.h"

#include "Core/Advection/Evaluators/Domains.h"
#include "Core/Base/DraftFile.h"
#include "Core/Base/Error.h"
#include "Core/Base/EventLog.h"
#include "Core/BlockIO/NewFiles.h"
#include "Core/BlockIO/SharedWrite.h"
#include "Core/Cache/GridMotion.h"
#include "Core/Layout/ExitSurvey.h"
#include "Core/Layout/PackFile.h"
#include "Core/Layout/SampleLines.h"
#include "Core/Parallel/Resources.h"
#include "Core/Parallel/Values.h"

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

namespace sluice {
namespace {

/// The graph is the mean of so many steps, spread over the series.
constexpr Index SurveyedSteps = 4;

class Packer {
public:
  Packer(const Communicator& ranks, const PackJob& job)
      : Ranks(ranks), Job(job), Data(*job.Data), Threads(ThreadsPerRank()),
        Cache(job.Data, {job.MemoryBudget / 2, DiskMode::Off}) {
    Data.RequireGrid("a pack");
    Arrangement.Layout = job.Layout;
    Arrangement.Blocks.GridShape = Data.Grid.Shape();
    for (int a = 0; a < 3; ++a)
      Arrangement.Blocks.Edge[a] = std::min(job.BlockSize, Arrangement.Blocks.Cells(a));
    Summary.Blocks = Arrangement.Blocks;
  }

  PackSummary Run() {
    const bool hasVector = Data.Selected.back() == VectorName;
    if (!hasVector && Job.Layout == "flow")
      throw InputError(Data.Name,
                       ": there is no vector to follow, so it can be packed only with "
                       "--layout hilbert or --layout serial. ",
                       Data.HasVector() ? "Add Vectors to --arrays." : "Name one with --vector.");
    if (Arrangement.Blocks.Count() >= Index{1} << 28)
      throw InputError(Data.Name, ": the grid has ", Arrangement.Blocks.Count(),
                       " blocks of that size, too many for a pack. Raise --block-size.");
    if (Data.Grid.Structured)
      throw InputError(Data.Name, ": each point has its own x and y, which a pack cannot hold.");
    const bool moving = IsMoving();
    const std::vector<PackArray> arrays = ArraysToPack(Data, moving);
    Ranks.RunOnFirstRank([&] { RequireRoom(arrays); });
    Arrangement.Graph.resize(Arrangement.Blocks.Count());
    if (hasVector)
      Survey(moving);
    std::vector<Packed> places;
    Ranks.RunOnFirstRank([&] {
      Arrange(arrays[0], hasVector);
      places = CreatePack(Job.Path, Job.Draft, Job.Data, arrays, Arrangement);
    });
    BroadcastValues(Ranks, places, Arrangement.Slots);
    Ranks.RunCollectively([&] { Write(arrays, places); });
    Ranks.RunOnFirstRank([&] { Finish(); });
    Summary.Warnings = Cache.GetReport().TakeWarnings();
    return Summary;
  }

private:
  Index StepCount() const { return std::max<Index>(1, static_cast<Index>(Data.Times.size())); }

  /// Before the long work; and HDF5 does not survive a full disk.
  void RequireRoom(const std::vector<PackArray>& arrays) const {
    const Index count = Arrangement.Blocks.Count();
    Index bytes = Index{MiB} + count * Index{sizeof(Exits) + sizeof(std::uint32_t)};
    for (const PackArray& array : arrays) {
      const Blocking blocks = array.BlocksOf(Arrangement.Blocks);
      bytes += (array.Timed ? StepCount() : 1) * blocks.Count() *
               (array.RecordBytes(blocks) + Index{sizeof(std::uint64_t)});
    }
    std::error_code error;
    const std::uintmax_t free = std::filesystem::space(Job.Draft, error).available;
    if (!error && free > 0 && free < static_cast<std::uintmax_t>(bytes))
      throw IoError(Job.Path, ": the pack needs ", CeilMiB(bytes), " MiB, and only ", free / MiB,
                    " are free there.");
    std::filesystem::resize_file(Job.Draft, bytes, error);
    if (error)
      throw IoError(Job.Path, ": cannot make a file of ", CeilMiB(bytes), " MiB: ", error.message(),
                    ".");
  }

  bool IsMoving() {
    bool moves = false;
    Ranks.RunCollectively([&] {
      GridMotion motion(Cache, 0, Data.Grid.Extent());
      for (Index step = Ranks.Rank(); step < StepCount() && !moves; step += Ranks.Size())
        moves = motion.HasMovedAt(step);
    });
    return !Ranks.Agree(!moves);
  }

  /// The boxes of blocks' places to read at a time: whole rows and layers, as far as they fit.
  std::vector<Box> TilesOf(const Blocking& blocks, const std::vector<const Field*>& fields) const {
    Index pointBytes = 0;
    for (const Field* field : fields)
      pointBytes += SizeOf(CommonPrecision(fields)) * field->Footprint();
    const Index blockBytes = blocks.PointsOf(0).Count() * pointBytes;
    Index room = static_cast<Index>(Job.MemoryBudget / 2) / blockBytes;
    if (room == 0)
      throw BudgetError(
          Data.Name, ": a block has ", CeilMiB(blockBytes),
          " MiB, too much for the budget. Lower --block-size, or raise --memory-budget.");
    // All ranks should have some.
    room = std::min(room, CeilDiv(blocks.Count() * StepCount(), Ranks.Size()));
    Index3 shape{};
    for (int a = 0; a < 3; ++a) {
      shape[a] = std::min(room, blocks.Counts()[a]);
      room /= shape[a];
    }
    return Tile({{}, blocks.Counts()}, shape);
  }

  /// The values of each field on the blocks of a tile. They last until the next call.
  std::vector<View> Read(const Blocking& blocks, const std::vector<const Field*>& fields,
                         Index step, const Box& tile) {
    const Box box = Enclose(blocks.PointsOf(blocks.IdAt(tile.Lo)),
                            blocks.PointsOf(blocks.IdAt(tile.Hi - Index3{1, 1, 1})));
    const Precision type = CommonPrecision(fields);
    const std::size_t bytes = box.Count() * SizeOf(type);
    if (Values.Size() < bytes * fields.size()) {
      Values = {};
      Values = Buffer(bytes * fields.size());
    }
    FieldReads reads(Data, fields, step);
    std::vector<View> views;
    for (std::size_t i = 0; i < fields.size(); ++i)
      reads.Add(i, views.emplace_back(View::Dense(box, Values.Data() + i * bytes, type)));
    Cache.ReadAside(reads.Requests(), Communicator());
    reads.Finish();
    return views;
  }

  /// Calls `work` with this rank's stretch of the numbers below `count`.
  void Share(const char* what, Index count, const std::function<void(Index)>& work) const {
    const Index first = count * Ranks.Rank() / Ranks.Size();
    const Index own = count * (Ranks.Rank() + 1) / Ranks.Size() - first;
    for (Index i = 0; i < own; ++i) {
      Job.Progress(what, static_cast<double>(i) / static_cast<double>(own));
      work(first + i);
    }
    Job.Progress(what, 1);
  }

  static std::vector<BlockId> BlocksOf(const Blocking& blocks, const Box& tile) {
    std::vector<BlockId> ids;
    ForEachIndex(tile, [&](const Index3& place) { ids.push_back(blocks.IdAt(place)); });
    return ids;
  }

  FlowDomain DomainAt(Index step) {
    const std::vector<const Field*> vector = Data.ComponentsOf(VectorName);
    const ColumnLonLat lonLat = Cache.ReadLonLat(step);
    // Blocks are ordered by the flow among the levels.
    Geometry grid = Data.Grid;
    grid.Heights.reset();
    try {
      return DomainOf(grid, lonLat, {vector[0], vector[1], vector[2]},
                      {Data.VectorIsTurned, Data.BasisIsGuessed}, true, Cache.GetReport());
    } catch (const InputError& error) {
      throw InputError(Data.Name, ": ", error.what());
    }
  }

  void Survey(bool moving) {
    const Span span("survey flow");
    const Blocking& blocks = Arrangement.Blocks;
    const std::vector<const Field*> fields = Data.FieldsOf({VectorName});
    const Index steps = moving ? 1 : std::min(SurveyedSteps, StepCount());
    std::vector<std::pair<BlockId, std::pair<Exits, PassageShares>>> mine;
    Ranks.RunCollectively([&] {
      const FlowDomain domain = DomainAt(0);
      for (int a = 0; a < 3; ++a)
        Arrangement.Round[a] = domain.IsRound(a);
      const std::vector<Box> tiles = TilesOf(blocks, fields);
      Share("Following the flow", static_cast<Index>(tiles.size()), [&](Index tile) {
        const std::vector<BlockId> ids = BlocksOf(blocks, tiles[tile]);
        std::vector<Passages> shares(ids.size());
        for (Index i = 0; i < steps; ++i)
          SurveyExits(domain, blocks, ids,
                      Read(blocks, fields, moving ? 0 : (2 * i + 1) * StepCount() / (2 * steps),
                           tiles[tile]),
                      Threads, shares);
        for (std::size_t i = 0; i < ids.size(); ++i) {
          PassageShares rounded{};
          for (int entry = 0; entry <= FaceCount; ++entry)
            for (int exit = 0; exit <= FaceCount; ++exit)
              rounded[entry][exit] = static_cast<std::uint8_t>(
                  std::lround(255 * (shares[i][entry][exit] /= static_cast<float>(steps))));
          mine.push_back({ids[i], {ExitsOf(shares[i]), rounded}});
        }
      });
    });
    Passing.resize(Ranks.Rank() == 0 ? blocks.Count() : 0);
    for (const std::string& theirs : Ranks.Gather(ToBytes(mine))) {
      FromBytes(theirs, mine);
      for (const auto& [id, found] : mine)
        std::tie(Arrangement.Graph[id], Passing[id]) = found;
    }
  }

  void Arrange(const PackArray& first, bool hasVector) {
    const Blocking& blocks = Arrangement.Blocks;
    Job.Progress("Ordering the blocks", 0);
    const SeekTimes seeks(Job.Storage, first.RecordBytes(blocks), blocks.Count());
    std::map<std::string, Order> orders{{"serial", SerialOrder(blocks)},
                                        {"hilbert", HilbertOrder(blocks)}};
    if (hasVector) {
      const FlowGraph graph = FlowGraph::Of(blocks, Arrangement.Round, Arrangement.Graph);
      orders["flow"] = FlowOrder(graph, seeks);
      const SampleLines lines(blocks, Arrangement.Round, Passing);
      for (const auto& [layout, order] : orders)
        Summary.Costs[layout] = lines.CostOf(order, seeks);
      const auto consider = [&](Order order) {
        if (const double cost = lines.CostOf(order, seeks); cost < Summary.Costs["flow"]) {
          orders["flow"] = std::move(order);
          Summary.Costs["flow"] = cost;
        }
      };
      // Cuts give compact tiles, which do not suit a flow that has one main direction.
      std::array axes{0, 1, 2};
      do
        for (const Index width : {1, 2, 3})
          for (const bool backward : {false, true})
            consider(RibbonOrder(blocks, axes, width, backward));
      while (std::next_permutation(axes.begin(), axes.end()));
      consider(orders["hilbert"]);
    }
    const Order& order = orders.at(Job.Layout);
    Arrangement.Slots.resize(order.size());
    for (std::uint32_t slot = 0; slot < order.size(); ++slot)
      Arrangement.Slots[order[slot]] = slot;
    Arrangement.SeekBytes = seeks.SeekBytes();
    Job.Progress("Ordering the blocks", 1);
  }

  /// Writes blocks that follow one another in the file.
  static void WriteRun(const File& file, const Packed& place, Index number,
                       const std::vector<BlockId>& run, const std::vector<View>& values) {
    const Index bytes = place.RecordBytes();
    std::vector<std::byte> records(run.size() * bytes);
    std::vector<std::uint64_t> sums;
    for (const BlockId id : run) {
      std::byte* record = &records[sums.size() * bytes];
      const Box points = place.Blocks.PointsOf(id);
      const Box room{points.Lo, points.Lo + place.Room().Hi};
      for (Index c = 0; c < place.Components; ++c) {
        const View to = View::Dense(room, record, values[c].Type, place.Components, c);
        if (!(room == points))
          Fill(to, NAN);
        Copy(values[c], to.Cut(points));
      }
      sums.push_back(PackChecksum(record, bytes));
    }
    WriteShared(file, place.ValuesOffset + number * bytes, records.data(), records.size());
    file.StartSync(place.ValuesOffset + number * bytes, records.size());
    WriteShared(file, place.ChecksumsOffset + number * Index{sizeof sums[0]}, sums.data(),
                sums.size() * sizeof sums[0]);
  }

  void WriteTile(const File& file, const PackArray& array, const Packed& place, Index step,
                 const Box& tile) {
    const std::vector<View> values = Read(place.Blocks, array.Fields, step, tile);
    const auto slotOf = [&](BlockId id) {
      return place.Ordered ? Index{Arrangement.Slots[id]} : id;
    };
    std::vector<BlockId> ids = BlocksOf(place.Blocks, tile);
    std::sort(ids.begin(), ids.end(), [&](BlockId a, BlockId b) { return slotOf(a) < slotOf(b); });
    std::vector<std::vector<BlockId>> runs;
    for (const BlockId id : ids) {
      if (runs.empty() || slotOf(runs.back().back()) + 1 != slotOf(id) ||
          runs.back().size() * place.RecordBytes() >= MiB)
        runs.emplace_back();
      runs.back().push_back(id);
    }
    ParallelForEach(Threads, runs.size(), [&](std::size_t i) {
      WriteRun(file, place, step * place.Blocks.Count() + slotOf(runs[i][0]), runs[i], values);
    });
  }

  void Write(const std::vector<PackArray>& arrays, const std::vector<Packed>& places) {
    const Span span("write pack");
    const File file(Job.Draft, O_WRONLY);
    std::vector<std::vector<Box>> tiles;
    for (std::size_t i = 0; i < arrays.size(); ++i)
      tiles.push_back(TilesOf(places[i].Blocks, arrays[i].Fields));
    std::vector<std::tuple<Index, std::size_t, std::size_t>> parts;
    for (Index step = 0; step < StepCount(); ++step)
      for (std::size_t i = 0; i < arrays.size(); ++i)
        for (std::size_t tile = 0; tile < tiles[i].size() && (step == 0 || arrays[i].Timed); ++tile)
          parts.emplace_back(step, i, tile);
    Share("Writing", static_cast<Index>(parts.size()), [&](Index part) {
      const auto [step, i, tile] = parts[part];
      WriteTile(file, arrays[i], places[i], step, tiles[i][tile]);
    });
    file.Sync();
  }

  void Finish() {
    SealPack(Job.Draft);
    CommitFile(File::ForReading(Job.Draft), Job.Path);
    Summary.Bytes = Identify(Job.Path).Size;
  }

  const Communicator& Ranks;
  const PackJob& Job;
  const DataSet& Data;
  const int Threads;
  BlockCache Cache;
  Buffer Values;
  /// Per block, on the first rank.
  std::vector<PassageShares> Passing;
  PackOrder Arrangement;
  PackSummary Summary;
};

} // namespace

PackSummary WritePack(const Communicator& ranks, const PackJob& job) {
  // Before the long work, find out whether it can be written at all.
  ranks.RunOnFirstRank([&] { CreateEmptyFile(job.Path, job.Draft); });
  try {
    std::optional<Packer> packer;
    ranks.RunCollectively([&] { packer.emplace(ranks, job); });
    return packer->Run();
  } catch (...) {
    if (ranks.Rank() == 0)
      unlink(job.Draft.c_str());
    throw;
  }
}

} // namespace sluice
