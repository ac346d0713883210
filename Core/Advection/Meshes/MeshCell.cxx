#include "Core/Advection/Meshes/MeshCell.h"

#include "Core/Advection/Evaluators/CurvilinearCellLocator.h"

namespace sluice {
namespace {

bool IsSimplex(CellShape shape) {
  return shape == CellShape::Tetra || shape == CellShape::Triangle;
}

/// It has a triangle for its base.
bool IsOverTriangle(CellShape shape) {
  return shape == CellShape::Triangle || shape == CellShape::Wedge;
}

/// The cell's own coordinates of a corner, for any shape but a tetrahedron.
Vector3 CornerPlace(CellShape shape, int corner) {
  const int ring = IsOverTriangle(shape) ? 3 : 4;
  const int i = corner % ring;
  return {i == 1 || (ring == 4 && i == 2) ? 1.0 : 0.0, i >= 2 ? 1.0 : 0.0,
          corner >= ring ? 1.0 : 0.0};
}

/// NaN if the three lie in a plane, but for rounding.
std::array<Vector3, 3> InverseOfSolid(const Vector3& a, const Vector3& b, const Vector3& c) {
  const Vector3 first = Cross(b, c);
  const double volume = Dot(a, first);
  const double longest = std::max({Dot(a, a), Dot(b, b), Dot(c, c)});
  const double scale = volume * volume > 1e-28 * longest * longest * longest ? 1 / volume : NAN;
  return {scale * first, scale * Cross(c, a), scale * Cross(a, b)};
}

} // namespace

void MeshCell::Load(const MeshBlock& block, int number) {
  Number = number;
  Shape = block.Cells[number].Shape;
  const CellSet::Id* corners = block.Corners + block.Cells[number].First;
  const int count = CornerCountOf(Shape);
  Origin = block.Points[corners[0]];
  for (int i = 0; i < count; ++i)
    Offsets[i] = block.Points[corners[i]] - Origin;
  Normal = Start = {};
  IsAffine = true;
  if (Shape == CellShape::Tetra) {
    ToOwn = InverseOfSolid(Offsets[1], Offsets[2], Offsets[3]);
    return;
  }
  if (!IsSimplex(Shape)) {
    Start = Shape == CellShape::Wedge ? Vector3{1. / 3, 1. / 3, 0.5}
                                      : Vector3{0.5, 0.5, Shape == CellShape::Quad ? 0 : 0.5};
    Vector3 centre{};
    for (int i = 0; i < count; ++i)
      centre = centre + 1.0 / count * Offsets[i];
    Origin = Origin + centre;
    for (int i = 0; i < count; ++i)
      Offsets[i] = block.Points[corners[i]] - Origin;
  }
  std::array<Vector3, 3> tangents = TangentsAt(Start);
  if (Shape < CellShape::Tetra)
    tangents[2] = Normal =
        std::max(Norm(tangents[0]), Norm(tangents[1])) * Unit(Cross(tangents[0], tangents[1]));
  ToOwn = InverseOfSolid(tangents[0], tangents[1], tangents[2]);
  for (int i = 0; i < count && IsAffine && !IsSimplex(Shape); ++i) {
    const Vector3 place = CornerPlace(Shape, i) - Start;
    for (int a = 0; a < 3; ++a)
      IsAffine = IsAffine && std::abs(Dot(ToOwn[a], Offsets[i]) - place[a]) < 1e-13;
  }
}

MeshCell::Weights MeshCell::WeightsAt(const Vector3& at) const {
  const auto [r, s, t] = at;
  if (Shape == CellShape::Tetra)
    return {1 - r - s - t, r, s, t};
  const int ring = IsOverTriangle(Shape) ? 3 : 4;
  Weights weights = ring == 3 ? Weights{1 - r - s, r, s}
                              : Weights{(1 - r) * (1 - s), r * (1 - s), r * s, (1 - r) * s};
  for (int i = 0; i < ring && Shape > CellShape::Tetra; ++i) {
    weights[ring + i] = weights[i] * t;
    weights[i] *= 1 - t;
  }
  return weights;
}

std::array<Vector3, 8> MeshCell::SlopesAt(const Vector3& at) const {
  using Slopes = std::array<Vector3, 8>;
  const auto [r, s, t] = at;
  if (Shape == CellShape::Tetra)
    return {{{-1, -1, -1}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  const int ring = IsOverTriangle(Shape) ? 3 : 4;
  // The third is at first the weight in the base.
  Slopes slopes = ring == 3 ? Slopes{{{-1, -1, 1 - r - s}, {1, 0, r}, {0, 1, s}}}
                            : Slopes{{{s - 1, r - 1, (1 - r) * (1 - s)},
                                      {1 - s, -r, r * (1 - s)},
                                      {s, r, r * s},
                                      {-s, 1 - r, (1 - r) * s}}};
  for (int i = 0; i < ring; ++i) {
    const auto [alongR, alongS, base] = slopes[i];
    slopes[ring + i] = {alongR * t, alongS * t, base};
    slopes[i] = Shape > CellShape::Tetra ? Vector3{alongR * (1 - t), alongS * (1 - t), -base}
                                         : Vector3{alongR, alongS, 0};
  }
  return slopes;
}

std::array<Vector3, 3> MeshCell::TangentsAt(const Vector3& at) const {
  const std::array<Vector3, 8> slopes = SlopesAt(at);
  std::array<Vector3, 3> tangents{{{}, {}, Normal}};
  for (int i = 0; i < CornerCountOf(Shape); ++i)
    for (int a = 0; a < 3; ++a)
      tangents[a] = tangents[a] + slopes[i][a] * Offsets[i];
  return tangents;
}

template <typename Visit>
void MeshCell::ForEachFace(const Vector3& at, Visit visit) const {
  visit(at[0], Vector3{1, 0, 0});
  visit(at[1], Vector3{0, 1, 0});
  if (Shape >= CellShape::Tetra)
    visit(at[2], Vector3{0, 0, 1});
  if (Shape == CellShape::Tetra)
    return visit(1 - at[0] - at[1] - at[2], Vector3{-1, -1, -1});
  if (Shape > CellShape::Tetra)
    visit(1 - at[2], Vector3{0, 0, -1});
  if (IsOverTriangle(Shape))
    return visit(1 - at[0] - at[1], Vector3{-1, -1, 0});
  visit(1 - at[0], Vector3{-1, 0, 0});
  visit(1 - at[1], Vector3{0, -1, 0});
}

double MeshCell::Refine(const Vector3& offset, Vector3& at) const {
  at = at + Start;
  const auto isNear = [&] {
    return std::abs(at[0] - 0.5) + std::abs(at[1] - 0.5) + std::abs(at[2] - 0.5) < 6;
  };
  // Newton's method, from the same start whatever came before.
  constexpr int mostRounds = 24;
  for (int round = 0; !IsAffine && isNear(); ++round) {
    const Weights weights = WeightsAt(at);
    Vector3 miss = offset - at[2] * Normal;
    for (int i = 0; i < CornerCountOf(Shape); ++i)
      miss = miss - weights[i] * Offsets[i];
    const auto through = [&](const std::array<Vector3, 3>& rows) {
      return Vector3{Dot(rows[0], miss), Dot(rows[1], miss), Dot(rows[2], miss)};
    };
    // On an edge that has collapsed, the tangents have no inverse.
    const Vector3 rough = through(ToOwn);
    if (Dot(rough, rough) < 1e-26)
      break;
    const Vector3 change = through(Inverse(TangentsAt(at)));
    at = at + change;
    if (Dot(change, change) + Dot(rough, rough) < 1e-14)
      break;
    if (round == mostRounds)
      return -HUGE_VAL;
  }
  if (!isNear() || (Shape < CellShape::Tetra && std::abs(at[2]) > SurfaceThickness))
    return -HUGE_VAL;
  double depth = 1;
  ForEachFace(at, [&](double within, const Vector3&) { depth = std::min(depth, within); });
  return depth;
}

std::array<Vector3, 8> MeshCell::GradientsAt(const Vector3& at) const {
  const std::array<Vector3, 3> rows = IsAffine ? ToOwn : Inverse(TangentsAt(at));
  std::array<Vector3, 8> gradients = SlopesAt(at);
  for (Vector3& each : gradients)
    each = each[0] * rows[0] + each[1] * rows[1] + each[2] * rows[2];
  return gradients;
}

Vector3 MeshCell::OutwardAt(const Vector3& at) const {
  std::pair<double, Vector3> least{INFINITY, {}};
  ForEachFace(at, [&](double within, const Vector3& inward) {
    least = std::min(least, {within, inward});
  });
  const Vector3& inward = least.second;
  const std::array<Vector3, 3> rows = IsAffine ? ToOwn : Inverse(TangentsAt(at));
  return -1 * (inward[0] * rows[0] + inward[1] * rows[1] + inward[2] * rows[2]);
}

Bounds3 MeshCell::Bounds() const {
  Bounds3 box{Offsets[0], Offsets[0]};
  for (int i = 1; i < CornerCountOf(Shape); ++i)
    for (int a = 0; a < 3; ++a) {
      box[0][a] = std::min(box[0][a], Offsets[i][a]);
      box[1][a] = std::max(box[1][a], Offsets[i][a]);
    }
  return {Origin + box[0], Origin + box[1]};
}

} // namespace sluice
