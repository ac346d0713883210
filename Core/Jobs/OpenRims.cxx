#include "Core/Jobs/OpenRims.h"

#include <numeric>

namespace sluice {
namespace {

constexpr Index SampledSteps = 6;
/// The edges to each side whose flow counts with that of an edge. What crosses a coast, since the
/// vector is not stored right there, comes back within these.
constexpr int Reach = 3;
/// The share of the speed that must cross them all, and the edge itself.
constexpr double ShareOfRun = 0.3;
constexpr double ShareOfEdge = 0.15;
/// And that of the speed along the whole rim, since the water in a dead end turns any way.
constexpr double ShareOfRim = 0.2;

struct RimEdge {
  Triangulation::Id* Beyond;
  Triangulation::Id Face;
  /// From its start to its end, with the mesh on the left.
  std::array<Triangulation::Id, 2> Vertices;
  /// As long as it is; east and north.
  Vector3 Outward;
  /// The ones before and after it, or -1.
  std::array<Index, 2> Next{-1, -1};
  // Through all levels and steps: the flow through it and through its run, and its speed.
  double Own = 0;
  double Run = 0;
  double Speed = 0;
};

std::vector<RimEdge> RimOf(Triangulation& mesh) {
  std::vector<RimEdge> rim;
  std::map<Triangulation::Id, Index> byStart;
  for (Triangulation::Triangle& triangle : mesh.Triangles)
    for (int i = 0; i < 3; ++i)
      if (triangle.Next[i] < 0) {
        const std::array ends{triangle.Corners[(i + 1) % 3], triangle.Corners[(i + 2) % 3]};
        const Vector3 along = mesh.OffsetOf(mesh.Points[ends[0]], mesh.Points[ends[1]]);
        const Vector3 place = mesh.PlaceOf(mesh.Points[ends[0]]);
        const Target here =
            mesh.OnSphere ? TargetAt(place[0], place[1]) : Target{{}, {1, 0, 0}, {0, 1, 0}};
        byStart[ends[0]] = static_cast<Index>(rim.size());
        rim.push_back({&triangle.Next[i],
                       triangle.Face,
                       ends,
                       {Dot(along, here.North), -Dot(along, here.East), 0}});
      }
  for (Index edge = 0; edge < static_cast<Index>(rim.size()); ++edge)
    if (const auto next = byStart.find(rim[edge].Vertices[1]); next != byStart.end()) {
      rim[edge].Next[1] = next->second;
      rim[next->second].Next[0] = edge;
    }
  return rim;
}

std::vector<Index> RunAround(const std::vector<RimEdge>& rim, Index edge) {
  std::vector<Index> run{edge};
  for (const int side : {0, 1})
    for (Index other = rim[edge].Next[side], far = 0;
         other >= 0 && far < Reach && !IsIn(other, run); other = rim[other].Next[side], ++far)
      run.push_back(other);
  return run;
}

/// Collective.
void AddFlow(const Communicator& ranks, const LayerColumns& columns, Index step,
             const PlaceList& places, std::vector<RimEdge>& rim) {
  const Field& u = *columns.Fields[0];
  const Index levels = u.Flat ? 1 : columns.Cache.Data().Grid.Axes[2].Size();
  const std::array<PlaceColumns, 2> read{
      {{columns.StencilsOf(u), places, levels, Precision::Double},
       {columns.StencilsOf(u), places, levels, Precision::Double}}};
  ReadColumns(columns.Cache, step, {read[0].TargetFor(u), read[1].TargetFor(*columns.Fields[1])},
              ranks);
  // Some models keep the last vector of a face that has fallen dry.
  const DataSet& data = columns.Cache.Data();
  const std::vector<double> wet =
      data.Wet ? columns.Cache.ReadFields({&*data.Wet}, step,
                                          {{}, {data.Grid.Mesh->FaceCount(), 1, 1}}, ranks)[0]
               : std::vector<double>();
  std::vector<double> flows(rim.size() * levels);
  std::vector<Vector3> column(levels);
  for (std::size_t edge = 0; edge < rim.size(); ++edge) {
    if (!wet.empty() && std::isnan(wet[rim[edge].Face]))
      continue;
    for (const Triangulation::Id vertex : rim[edge].Vertices) {
      for (const int c : {0, 1})
        read[c].Put(vertex, &column[0][c], 3);
      for (Index k = 0; k < levels; ++k)
        if (const double speed = Norm(column[k]); std::isfinite(speed)) {
          flows[edge * levels + k] += Dot(column[k], rim[edge].Outward);
          rim[edge].Speed += speed;
        }
    }
  }
  for (std::size_t edge = 0; edge < rim.size(); ++edge) {
    const std::vector<Index> run = RunAround(rim, static_cast<Index>(edge));
    for (Index k = 0; k < levels; ++k) {
      rim[edge].Own += std::abs(flows[edge * levels + k]);
      rim[edge].Run +=
          std::abs(std::accumulate(run.begin(), run.end(), 0.0, [&](double sum, Index other) {
            return sum + flows[other * levels + k];
          }));
    }
  }
}

double MeanSpeedOf(const std::vector<RimEdge>& rim) {
  double length = 0;
  double speed = 0;
  for (const RimEdge& edge : rim) {
    length += edge.Speed > 0 ? Norm(edge.Outward) : 0;
    speed += Norm(edge.Outward) * edge.Speed;
  }
  return speed / length;
}

/// Whether the rim bends round land here by over 60 degrees. The flow past a sharp headland is
/// resolved too poorly to tell by.
bool IsHeadland(const std::vector<RimEdge>& rim, Index edge) {
  std::array<Vector3, 2> halves{rim[edge].Outward, rim[edge].Outward};
  for (const int side : {0, 1})
    for (Index other = rim[edge].Next[side], far = 0; other >= 0 && far < Reach;
         other = rim[other].Next[side], ++far)
      halves[side] = halves[side] + rim[other].Outward;
  return std::atan2(Cross(halves[0], halves[1])[2], Dot(halves[0], halves[1])) < -M_PI / 3;
}

bool IsCrossed(const std::vector<RimEdge>& rim, Index edge, double meanSpeed) {
  Vector3 chord{};
  double length = 0;
  double speed = 0;
  for (const Index other : RunAround(rim, edge)) {
    chord = chord + rim[other].Outward;
    length += Norm(rim[other].Outward);
    speed += Norm(rim[other].Outward) * rim[other].Speed;
  }
  const RimEdge& own = rim[edge];
  return own.Run > std::max(ShareOfRun * speed / length, ShareOfRim * meanSpeed) *
                       std::max(Norm(chord), length / 3) &&
         own.Own > ShareOfEdge * own.Speed * Norm(own.Outward);
}

} // namespace

Index MarkOpenRims(const Communicator& ranks, const LayerColumns& columns, MeshRim choice,
                   Triangulation& mesh) {
  std::vector<RimEdge> rim = choice == MeshRim::Closed ? std::vector<RimEdge>() : RimOf(mesh);
  if (choice == MeshRim::Auto && !rim.empty()) {
    const DataSet& data = columns.Cache.Data();
    std::vector<Triangulation::Id> vertices;
    for (const RimEdge& edge : rim)
      vertices.insert(vertices.end(), edge.Vertices.begin(), edge.Vertices.end());
    const PlaceList places = columns.StencilsOf(*columns.Fields[0]).PlacesOf(vertices);
    const Index steps = std::max<Index>(1, static_cast<Index>(data.Times.size()));
    // By the golden ratio, so that they cannot all fall on one phase of a tide.
    for (Index i = 0; i < std::min(steps, SampledSteps); ++i)
      AddFlow(ranks, columns,
              steps <= SampledSteps
                  ? i
                  : static_cast<Index>(std::fmod(0.5 + 0.618034 * static_cast<double>(i), 1) *
                                       static_cast<double>(steps)),
              places, rim);
  }
  Index open = 0;
  const double meanSpeed = MeanSpeedOf(rim);
  for (Index edge = 0; edge < static_cast<Index>(rim.size()); ++edge)
    if (choice == MeshRim::Open || (IsCrossed(rim, edge, meanSpeed) && !IsHeadland(rim, edge))) {
      *rim[edge].Beyond = Triangulation::OpenRim;
      ++open;
    }
  return open;
}

} // namespace sluice
