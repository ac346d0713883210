#include "Core/Advection/Layers/Walk.h"

namespace sluice {
namespace {

/// The edge by which a way leaves a triangle, and the share of the way to that; -1 if it ends
/// there.
std::pair<int, double> ExitOf(const Vector3& start, const Vector3& end, int passed) {
  std::pair<int, double> exit{-1, 2};
  for (int i = 0; i < 3; ++i)
    if (const double inside = std::max(start[i], 0.0);
        end[i] < 0 && i != passed && inside < exit.second * (inside - end[i]))
      exit = {i, inside / (inside - end[i])};
  return exit;
}

} // namespace

WalkEnd Walk(const Triangulation& mesh, Triangulation::Id start, Vector3 from, Vector3 to,
             const std::uint8_t* wet) {
  // In a corner it would go to and fro for ever, and so it might among faces that overlap.
  constexpr int mostSlides = 16;
  constexpr int mostTriangles = 100'000;
  WalkEnd end{start, {}};
  int wall = -1;
  for (int crossed = 0, slides = 0; crossed < mostTriangles; ++crossed) {
    const Triangulation::Triangle& here = mesh.Triangles[end.Triangle];
    const Vector3 sides = mesh.SidesOf(here, to);
    const bool inside = sides[0] >= 0 && sides[1] >= 0 && sides[2] >= 0;
    const auto [edge, share] =
        inside ? std::pair(-1, 0.0) : ExitOf(mesh.SidesOf(here, from), sides, wall);
    if (edge < 0)
      return {end.Triangle, WeightsFor(sides), end.Came};
    const Triangulation::Id next = here.Next[edge];
    if (next >= 0 && (!wet || wet[mesh.Triangles[next].Face] != 0)) {
      end.Triangle = next;
      wall = -1;
      continue;
    }
    if (next == Triangulation::OpenRim)
      return {end.Triangle, {}, WalkEnd::Way::Out};
    end.Came = WalkEnd::Way::AlongCoast;
    const Vector3& a = mesh.Points[here.Corners[(edge + 1) % 3]];
    const Vector3& b = mesh.Points[here.Corners[(edge + 2) % 3]];
    const Vector3 along = mesh.OffsetOf(a, b);
    const double perLength = 1 / Dot(along, along);
    // A hair off the coast, so that rounding cannot put the rest of the way beyond it.
    const Vector3 off = 1e-7 * (mesh.Points[here.Corners[edge]] - 0.5 * (a + b));
    const auto onCoast = [&](const Vector3& point) {
      const Vector3 foot = a + Dot(mesh.OffsetOf(a, point), along) * perLength * (b - a) + off;
      return mesh.OnSphere ? Unit(foot) : foot;
    };
    if (!std::isfinite(perLength))
      break;
    from = onCoast(from + share * (to - from));
    to = onCoast(to);
    wall = edge;
    if (++slides == mostSlides)
      break;
  }
  return {end.Triangle, WeightsFor(mesh.SidesOf(mesh.Triangles[end.Triangle], from)),
          WalkEnd::Way::AlongCoast};
}

} // namespace sluice
