#include "Core/Advection/Ftle.h"

#include "Core/Advection/Seeds.h"
#include "Core/Base/Error.h"
#include "Core/Base/EventLog.h"
#include "Core/Parallel/Overlaps.h"
#include "Core/Parallel/Threads.h"
#include "Core/Parallel/Values.h"

#include <cstring>

namespace sluice {
namespace {

/// A place or a move in true lengths: on a sphere, three numbers for the column and one for height.
using Vector4 = std::array<double, 4>;

Vector4 AddTo(Vector4 sum, double factor, const Vector4& term) {
  for (int i = 0; i < 4; ++i)
    sum[i] += factor * term[i];
  return sum;
}

double Product(const Vector4& a, const Vector4& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3];
}

/// Of the Gram matrix of three vectors, by the cosine formula for the roots of its cubic.
double LargestEigenvalue(const std::array<Vector4, 3>& vectors) {
  std::array<Vector3, 3> rows{};
  for (int i = 0; i < 3; ++i)
    for (int j = 0; j < 3; ++j)
      rows[i][j] = Product(vectors[i], vectors[j]);
  const double mean = (rows[0][0] + rows[1][1] + rows[2][2]) / 3;
  for (int i = 0; i < 3; ++i)
    rows[i][i] -= mean;
  const double spread =
      std::sqrt((Dot(rows[0], rows[0]) + Dot(rows[1], rows[1]) + Dot(rows[2], rows[2])) / 6);
  if (spread == 0)
    return mean;
  const double cosine = Dot(rows[0], Cross(rows[1], rows[2])) / (2 * spread * spread * spread);
  return mean + 2 * spread * std::cos(std::acos(std::clamp(cosine, -1.0, 1.0)) / 3);
}

class FlowMap {
public:
  explicit FlowMap(const FtleJob& job) : Job(job), Domain(job.Domain), Starts(job.Axes) {
    for (int a = 0; a < 3; ++a) {
      Whole.Hi[a] = static_cast<Index>(Starts[a].size());
      // Where particles keep their level, or it has no length, each level is a flow of its own.
      const DomainAxis& axis = Domain.Axes[a];
      Lengths[a] = axis.Rate != 0 ? axis.UnitLength : 0;
    }
    // At a pole a row is one point, and has no neighbours to differ from.
    if (std::vector<double>& rows = Starts[1]; Domain.Geographic && rows.size() > 1) {
      const double half = (rows[1] - rows[0]) / 2;
      for (double* end : {&rows.front(), &rows.back()})
        *end = std::abs(*end) > 90 + 1e-3 ? *end : std::clamp(*end, half - 90, 90 - half);
    }
    bool varies = false;
    for (int a = 0; a < 3; ++a)
      varies = varies || IsDifferenced(a);
    if (!varies)
      throw InputError("Dimensions is ", Join(Whole.Hi),
                       ". It needs two or more points along an axis that particles move on.");
  }

  std::vector<double> Run(const PathCall& call) {
    const Communicator& ranks = call.Ranks;
    std::vector<double> exponents;
    ranks.RunCollectively([&] {
      RequireFree(static_cast<double>(Job.Own.Count()) * 2 * sizeof(double),
                  static_cast<double>(Whole.Count()), "exponents");
      exponents.resize(Job.Own.Count());
    });
    // Parts that are near cubes need few blocks, and few of their neighbours' particles.
    const double most =
        ranks.Least(static_cast<double>(ParticlesWithin(call.ParticleBytes))) * ranks.Size();
    Index3 edge = Whole.Shape();
    while (static_cast<double>(Intersect({{}, edge + Index3{2, 2, 2}}, Whole).Count()) > most) {
      Index& longest = *std::max_element(edge.begin(), edge.end());
      longest = CeilDiv(longest, 2);
    }
    const std::vector<Box> parts = Tile(Whole, edge);
    for (std::size_t i = 0; i < parts.size(); ++i) {
      PathCall own = call;
      own.Progress = [&](double share) {
        call.Progress((static_cast<double>(i) + share) / static_cast<double>(parts.size()));
      };
      RunPart(own, parts[i], exponents);
    }
    return exponents;
  }

private:
  void RunPart(const PathCall& call, const Box& part, std::vector<double>& exponents) {
    const Communicator& ranks = call.Ranks;
    Traced = Grow(part, 1, Whole);
    ParticleList seeds;
    ranks.RunCollectively([&] {
      const Index count = Traced.Count();
      RequireRoomFor(static_cast<double>(count), ranks.Size());
      for (Index id = count * ranks.Rank() / ranks.Size();
           id < count * (ranks.Rank() + 1) / ranks.Size(); ++id)
        seeds.Add({id, StartOf(Traced.IndexAt(id))});
    });
    PathSettings settings = Job.Settings;
    settings.Trace.Record = Recording::EndPoints;
    settings.WarnsOfSeeds = false;
    // Its neighbours at sea would move by another rule, and seem to part from it.
    settings.Trace.StartsInshore = false;
    const Box piece = Intersect(Job.Own, part);
    Known = Grow(piece, 1, Whole);
    Collect(ranks, Pathlines(call, Domain, Job.Schedule, settings, 0, std::move(seeds),
                             Traced.Count(), Job.Threads)
                       .Finish(call));
    const Span span("differentiate flow map", Activity::Compute);
    ranks.RunCollectively([&] {
      ParallelForEach(Job.Threads, piece.Count(), [&](std::size_t i) {
        const Index3 point = piece.IndexAt(static_cast<Index>(i));
        exponents[Job.Own.PlaceOf(point)] = ExponentAt(point);
      });
    });
  }

  struct Ending {
    Index Id;
    Vector3 Position;
  };

  bool IsDifferenced(int axis) const { return Whole.Size(axis) > 1 && Lengths[axis] > 0; }
  Vector3 StartOf(const Index3& at) const {
    return Domain.Admit({Starts[0][at[0]], Starts[1][at[1]], Starts[2][at[2]]});
  }

  Vector4 Embed(const Vector3& point) const {
    if (!Domain.Geographic)
      return {point[0] * Lengths[0], point[1] * Lengths[1], point[2] * Lengths[2], 0};
    const Vector3 column = Domain.Radius * Globe::Up(point[0], point[1]);
    return {column[0], column[1], column[2], point[2] * Lengths[2]};
  }

  /// Brings each end to the ranks that need it.
  void Collect(const Communicator& ranks, AdvectionResult advected) {
    // Work is shared out, so a rank may have the ends of any tiles.
    constexpr Index edge = 32;
    const auto tileOf = [](const Index3& at) {
      return Index3{at[0] / edge * edge, at[1] / edge * edge, at[2] / edge * edge};
    };
    std::map<Index3, std::vector<Move>> byTile;
    for (const LineList& shelf : advected.Lines)
      for (const Line& line : shelf)
        byTile[tileOf(Traced.IndexAt(line.Id / 2))];
    std::vector<Box> tiles;
    for (const auto& each : byTile)
      tiles.push_back({each.first, each.first + Index3{edge, edge, edge}});
    for (const Move& move : MovesBetween(ranks, tiles, Known))
      if (move.From == ranks.Rank())
        byTile[tileOf(move.Extent.Lo)].push_back(move);
    Letters messages;
    ranks.RunCollectively([&] {
      for (int shelf = 0; shelf < Arena::ShelfCount; ++shelf) {
        const Shelf taken = advected.TakeShelf(shelf);
        for (const Line& line : taken.Lines) {
          if (line.Why != Reason::OutOfTime)
            continue;
          Ending ending{line.Id / 2, {}};
          std::memcpy(ending.Position.data(), line.Path.Last(), sizeof(Vector3));
          const Index3 point = Traced.IndexAt(ending.Id);
          for (const Move& move : byTile[tileOf(point)])
            if (move.Extent.Holds(point))
              messages[move.To].append(reinterpret_cast<const char*>(&ending), sizeof ending);
        }
      }
      Ends.assign(Known.Count(), {NAN, NAN, NAN, NAN});
    });
    for (const auto& [from, message] : ranks.Route(std::move(messages)))
      for (std::size_t at = 0; at < message.size(); at += sizeof(Ending)) {
        Ending ending{};
        std::memcpy(&ending, &message[at], sizeof ending);
        Ends[Known.PlaceOf(Traced.IndexAt(ending.Id))] = Embed(ending.Position);
      }
  }

  bool Lasted(const Index3& at) const {
    return Known.Holds(at) && !std::isnan(Ends[Known.PlaceOf(at)][0]);
  }

  double ExponentAt(const Index3& point) const {
    if (!Lasted(point))
      return NAN;
    // Moves between neighbours at the start, made orthonormal, and what becomes of each.
    std::array<Vector4, 3> before{};
    std::array<Vector4, 3> after{};
    for (int a = 0; a < 3; ++a) {
      if (!IsDifferenced(a))
        continue;
      const auto neighbour = [&](Index offset) {
        Index3 other = point;
        other[a] += offset;
        return Lasted(other) ? other : point;
      };
      const Index3 from = neighbour(-1);
      const Index3 to = neighbour(1);
      Vector4 start = AddTo(Embed(StartOf(to)), -1, Embed(StartOf(from)));
      Vector4 end = AddTo(Ends[Known.PlaceOf(to)], -1, Ends[Known.PlaceOf(from)]);
      for (int earlier = 0; earlier < a; ++earlier) {
        const double overlap = Product(start, before[earlier]);
        start = AddTo(start, -overlap, before[earlier]);
        end = AddTo(end, -overlap, after[earlier]);
      }
      const double length = std::sqrt(Product(start, start));
      if (length == 0)
        return NAN;
      before[a] = AddTo({}, 1 / length, start);
      after[a] = AddTo({}, 1 / length, end);
    }
    return std::log(LargestEigenvalue(after)) / (2 * Job.Schedule.Duration);
  }

  const FtleJob& Job;
  const FlowDomain& Domain;
  std::array<std::vector<double>, 3> Starts;
  Box Whole;
  /// The true length of a unit along each axis; 0 if the axis does not count.
  Vector3 Lengths{};
  /// The points whose particles are under way, and those whose ends this rank needs.
  Box Traced;
  Box Known;
  std::vector<Vector4> Ends;
};

} // namespace

std::vector<double> ComputeFtle(const PathCall& call, const FtleJob& job) {
  return FlowMap(job).Run(call);
}

} // namespace sluice
