#include "Core/Analysis/SurfaceValues.h"

#include "Core/Base/Prefetch.h"
#include "Core/Parallel/Threads.h"

#include <cmath>

namespace sluice {
namespace {

Index3 StartOf(const Crossing& crossing) {
  return {crossing.From[0], crossing.From[1], crossing.From[2]};
}

template <typename Value>
class Placer {
public:
  Placer(const ScalarPiece& piece, const PointPlaces& places)
      : Scalars(piece), Places(places), Values(static_cast<const Value*>(piece.Values)),
        Strides(piece.Extent.Strides()) {}

  void Place(const Crossing& crossing, double* point, float* normal) const {
    const Index3 from = StartOf(crossing) - Scalars.Extent.Lo;
    Index3 to = from;
    ++to[crossing.Axis];
    const auto between = [&](const Vector3& a, const Vector3& b) {
      return a + crossing.Fraction * (b - a);
    };
    const Vector3 place = Places.Origin + Rotate(between(At(from), At(to)));
    std::copy(place.begin(), place.end(), point);
    if (!normal)
      return;
    const Vector3 gradient = Rotate(between(Gradient(from), Gradient(to)));
    const double length = Norm(gradient);
    const bool known = length > 0 && std::isfinite(length);
    for (int axis = 0; axis < 3; ++axis)
      normal[axis] = known ? static_cast<float>(gradient[axis] * (-1 / length)) : 0;
  }

  /// Gradients take values from rows that lie far apart.
  void Prefetch(const Crossing& crossing) const {
    const Index place = Dot(StartOf(crossing) - Scalars.Extent.Lo, Strides);
    const Index last = Scalars.Extent.Count() - 1;
    for (const Index end : {place, place + Strides[crossing.Axis]})
      for (const Index offset : {-Strides[2], -Strides[1], Strides[1], Strides[2]})
        PrefetchLine(Values + std::clamp<Index>(end + offset, 0, last));
  }

private:
  Vector3 Rotate(const Vector3& v) const {
    const auto& ways = Places.Directions;
    return ways ? v[0] * (*ways)[0] + v[1] * (*ways)[1] + v[2] * (*ways)[2] : v;
  }

  Vector3 Stored(Index place) const {
    const auto read = [&](const auto* points) {
      return Vector3{points[3 * place], points[3 * place + 1], points[3 * place + 2]};
    };
    return Places.Type == Precision::Single ? read(static_cast<const float*>(Places.Points))
                                            : read(static_cast<const double*>(Places.Points));
  }

  Vector3 At(const Index3& index) const {
    return Places.Points ? Stored(Dot(index, Strides))
                         : Vector3{Places.Axes[0][index[0]], Places.Axes[1][index[1]],
                                   Places.Axes[2][index[2]]};
  }

  bool IsValid(Index place) const {
    return std::isfinite(Values[place]) &&
           !(Scalars.PointFlags && (Scalars.PointFlags[place] & Scalars.PointMask) != 0);
  }

  /// By central differences, or one-sided ones at an edge or a coast.
  Vector3 Gradient(const Index3& index) const {
    const Index place = Dot(index, Strides);
    Vector3 rises{};
    std::array<Vector3, 3> chords{};
    for (int axis = 0; axis < 3; ++axis) {
      const Index stride = Strides[axis];
      const Index back = index[axis] > 0 && IsValid(place - stride) ? 1 : 0;
      const Index on =
          index[axis] + 1 < Scalars.Extent.Size(axis) && IsValid(place + stride) ? 1 : 0;
      if (back + on == 0)
        continue;
      rises[axis] =
          static_cast<double>(Values[place + on * stride]) - Values[place - back * stride];
      if (Places.Points)
        chords[axis] = Stored(place + on * stride) - Stored(place - back * stride);
      else
        rises[axis] /= Places.Axes[axis][index[axis] + on] - Places.Axes[axis][index[axis] - back];
    }
    if (!Places.Points)
      return rises;
    for (int axis = 0; axis < 3; ++axis)
      if (Scalars.Extent.Size(axis) == 1)
        chords[axis] = Cross(chords[(axis + 1) % 3], chords[(axis + 2) % 3]);
    // At a pole the cell has no volume.
    const double volume = Dot(chords[0], Cross(chords[1], chords[2]));
    return (volume != 0 ? 1 / volume : 0) *
           (rises[0] * Cross(chords[1], chords[2]) + rises[1] * Cross(chords[2], chords[0]) +
            rises[2] * Cross(chords[0], chords[1]));
  }

  const ScalarPiece& Scalars;
  const PointPlaces& Places;
  const Value* Values;
  const Index3 Strides;
};

template <typename Work>
void ForEachCrossing(const Isosurface& surface, Precision type, int threads, Work work) {
  ParallelFor(threads, surface.Points.size(), [&](std::size_t begin, std::size_t end) {
    if (type == Precision::Single)
      work(float{}, begin, end);
    else
      work(double{}, begin, end);
  });
}

} // namespace

void PlaceCrossings(const ScalarPiece& piece, const PointPlaces& places, const Isosurface& surface,
                    int threads, double* points, float* normals) {
  ForEachCrossing(surface, piece.Type, threads, [&](auto zero, std::size_t begin, std::size_t end) {
    const Placer<decltype(zero)> placer(piece, places);
    for (std::size_t i = begin; i < end; ++i) {
      if (constexpr std::size_t ahead = 8; normals && i + ahead < end)
        placer.Prefetch(surface.Points[i + ahead]);
      placer.Place(surface.Points[i], points + 3 * i, normals ? normals + 3 * i : nullptr);
    }
  });
}

void Interpolate(const void* values, Precision type, int components, const Box& extent,
                 const Isosurface& surface, int threads, void* results) {
  const Index3 strides = extent.Strides();
  ForEachCrossing(surface, type, threads, [&](auto zero, std::size_t begin, std::size_t end) {
    using Value = decltype(zero);
    for (std::size_t i = begin; i < end; ++i) {
      const Crossing& crossing = surface.Points[i];
      const Value* low =
          static_cast<const Value*>(values) + extent.PlaceOf(StartOf(crossing)) * components;
      const Value* high = low + strides[crossing.Axis] * components;
      for (int c = 0; c < components; ++c)
        static_cast<Value*>(results)[i * components + c] =
            // On a grid point, it does not matter that the next is invalid.
            crossing.Fraction == 0 ? low[c]
            : crossing.Fraction == 1
                ? high[c]
                : static_cast<Value>(low[c] +
                                     crossing.Fraction * (static_cast<double>(high[c]) - low[c]));
    }
  });
}

} // namespace sluice
