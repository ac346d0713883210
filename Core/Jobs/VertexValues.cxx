#include "Core/Jobs/VertexValues.h"

#include "Core/Advection/Evaluators/FlowDomain.h"

#include <numeric>

namespace sluice {
namespace {

/// Weights that are as even as can be and have no first moment. False if they would blow up noise.
bool FitWeights(const std::vector<Vector3>& offsets, Stencils::Term* terms) {
  Vector3 sum{};
  Vector3 squares{};
  for (const auto& [x, y, z] : offsets) {
    sum = sum + Vector3{x, y, 0};
    squares = squares + Vector3{x * x, y * y, x * y};
  }
  const double determinant = squares[0] * squares[1] - squares[2] * squares[2];
  const Vector3 slope{(squares[2] * sum[1] - squares[1] * sum[0]) / determinant,
                      (squares[2] * sum[0] - squares[0] * sum[1]) / determinant, 0};
  const double total = static_cast<double>(offsets.size()) + Dot(slope, sum);
  double size = 0;
  for (std::size_t i = 0; i < offsets.size(); ++i)
    size += std::abs(terms[i].Weight = (1 + Dot(slope, offsets[i])) / total);
  return offsets.size() >= 3 && total > 1e-6 && size < 4;
}

} // namespace

Stencils::Stencils(const FaceMesh& mesh, const Triangulation& triangles, bool ofFaces) {
  if (ofFaces)
    AddFromFaces(mesh, triangles);
  for (FaceMesh::Id node = 0; !ofFaces && node < mesh.NodeCount(); ++node) {
    Terms.push_back({node, true, 1});
    Firsts.push_back(node + 1);
  }
  for (const FaceMesh::Id face : triangles.CutFaces) {
    if (ofFaces)
      Terms.push_back({face, true, 1});
    else
      for (const FaceMesh::Id node : mesh.CornersOf(face))
        Terms.push_back({node, true, 1 / static_cast<double>(mesh.CornersOf(face).Count())});
    Firsts.push_back(static_cast<Index>(Terms.size()));
  }
}

void Stencils::AddFromFaces(const FaceMesh& mesh, const Triangulation& triangles) {
  std::vector<Index> firsts(mesh.NodeCount() + 2);
  for (const FaceMesh::Id node : mesh.Connectivity)
    ++firsts[node + 2];
  std::partial_sum(firsts.begin(), firsts.end(), firsts.begin());
  PlaceList around(mesh.Connectivity.size());
  std::vector<Vector3> middles(mesh.FaceCount());
  for (FaceMesh::Id face = 0; face < mesh.FaceCount(); ++face)
    for (const FaceMesh::Id node : mesh.CornersOf(face)) {
      around[firsts[node + 1]++] = face;
      middles[face] = middles[face] + 1 / static_cast<double>(mesh.CornersOf(face).Count()) *
                                          triangles.Points[node];
    }
  std::vector<Vector3> offsets;
  for (FaceMesh::Id node = 0; node < mesh.NodeCount(); ++node) {
    const Target here = triangles.OnSphere ? TargetAt(mesh.Nodes[node][0], mesh.Nodes[node][1])
                                           : Target{{}, {1, 0, 0}, {0, 1, 0}};
    const auto addAround = [&](FaceMesh::Id centre) {
      for (Index at = firsts[centre]; at < firsts[centre + 1]; ++at)
        if (std::none_of(Terms.begin() + Firsts.back(), Terms.end(),
                         [&](const Term& term) { return term.Place == around[at]; })) {
          const Vector3 offset = triangles.OffsetOf(triangles.Points[node], middles[around[at]]);
          offsets.push_back({Dot(offset, here.East), Dot(offset, here.North), 0});
          Terms.push_back({around[at], centre == node, 0});
        }
    };
    offsets.clear();
    addAround(node);
    const auto near = static_cast<Index>(offsets.size());
    const auto own = [&] { return Terms.data() + Firsts.back(); };
    // On the rim its faces all lie to one side, and it takes the next ones too.
    if (!FitWeights(offsets, own()) ||
        std::any_of(own(), own() + near, [](const Term& term) { return term.Weight < -0.05; })) {
      for (Index i = 0; i < near; ++i)
        for (const FaceMesh::Id corner : mesh.CornersOf(own()[i].Place))
          addAround(corner);
      if (!FitWeights(offsets, own())) {
        Terms.resize(Firsts.back() + near);
        std::for_each(own(), own() + near,
                      [&](Term& term) { term.Weight = 1 / static_cast<double>(near); });
      }
    }
    Firsts.push_back(static_cast<Index>(Terms.size()));
  }
}

PlaceList Stencils::PlacesOf(const std::vector<FaceMesh::Id>& vertices) const {
  PlaceList places;
  for (const FaceMesh::Id vertex : vertices)
    std::for_each(Begin(vertex), End(vertex),
                  [&](const Term& term) { places.push_back(term.Place); });
  SortPlaces(places);
  return places;
}

PlaceColumns::PlaceColumns(const Stencils& stencils, const PlaceList& places, Index levels,
                           Precision type)
    : Levels(levels), Weights(stencils), Places(places),
      Numbers(DataArray::New({"", false, NumberTypeOf(type)},
                             static_cast<Index>(places.size()) * levels)) {}

View PlaceColumns::Values() const {
  const Index size = SizeOf(Numbers.Type);
  return {{{}, {static_cast<Index>(Places.size()), 1, Levels}},
          Numbers.Data<std::byte>(),
          Numbers.Type,
          {Levels * size, 0, size}};
}

template <typename Value>
void PlaceColumns::Put(Index vertex, Value* to, Index stride) const {
  const bool whole = Places.back() + 1 == static_cast<Index>(Places.size());
  const auto columnOf = [&](const Stencils::Term& term) {
    return Numbers.Data<Value>() + (whole ? term.Place : SlotOf(Places, term.Place)) * Levels;
  };
  const Stencils::Term* const first = Weights.Begin(vertex);
  const Stencils::Term* const end = Weights.End(vertex);
  for (const Stencils::Term* term = first; term != end; ++term) {
    const Value* from = columnOf(*term);
    const auto weight = static_cast<Value>(term->Weight);
    if (term == first)
      for (Index k = 0; k < Levels; ++k)
        to[k * stride] = weight * from[k];
    else
      for (Index k = 0; k < Levels; ++k)
        to[k * stride] += weight * from[k];
  }
  for (Index k = 0; k < Levels && end - first > 1; ++k) {
    if (!std::isnan(to[k * stride]))
      continue;
    Value sum = 0;
    Value count = 0;
    for (const Stencils::Term* term = first; term != end && term->IsNear; ++term)
      if (const Value value = columnOf(*term)[k]; !std::isnan(value)) {
        sum += value;
        ++count;
      }
    to[k * stride] = sum / count;
  }
}

template void PlaceColumns::Put(Index, float*, Index) const;
template void PlaceColumns::Put(Index, double*, Index) const;

} // namespace sluice
