#pragma once

// The places, normals and values of an isosurface's points.

#include "Core/Analysis/Isosurface.h"

#include <optional>

namespace sluice {

/// Where the points of a piece are.
struct PointPlaces {
  /// Three numbers per point of the piece; or null, and then `Axes` has one per index along each.
  const void* Points = nullptr;
  Precision Type = Precision::Double;
  std::array<std::vector<double>, 3> Axes;
  /// For `Axes`: where each points, and where they meet.
  std::optional<std::array<Vector3, 3>> Directions;
  Vector3 Origin{};
};

/// Three doubles for each point and, unless `normals` is null, three floats: the unit vector down
/// the gradient, which takes no value from an invalid point.
void PlaceCrossings(const ScalarPiece& piece, const PointPlaces& places, const Isosurface& surface,
                    int threads, double* points, float* normals);

/// `values` has `components` numbers per point of `extent`; `results` gets as many per crossing.
void Interpolate(const void* values, Precision type, int components, const Box& extent,
                 const Isosurface& surface, int threads, void* results);

} // namespace sluice
