#include "Core/Advection/Evaluators/Evaluator.h"

namespace sluice {

Vector3 ProbeOf(const FlowDomain& domain, const Batch& batch, int lane) {
  Vector3 probe{};
  for (int a = 0; a < 3; ++a)
    probe[a] = domain.Axes[a].IsFlat() ? domain.Axes[a].Points[0] : batch.Probe[a][lane];
  return probe;
}

void SetWidth(Batch& batch, int axis, int lane, double width) {
  batch.CellLo[axis][lane] = 0;
  batch.CellHi[axis][lane] = width;
  batch.InverseWidth[axis][lane] = 1 / width;
}

void SetPlace(Batch& batch, int lane, const Index3& cell, const Vector3& fraction, int axes) {
  for (int a = 0; a < axes; ++a) {
    batch.Cell[a][lane] = static_cast<double>(cell[a]);
    batch.Fraction[a][lane] = fraction[a];
  }
}

Target Evaluator::TargetFor(const FlowDomain& domain, const Vector3& point) const {
  Target target{point, {}, {}};
  target.East[domain.Axes[0].IsFlat() ? 1 : 0] = 1;
  target.North[domain.Axes[2].IsFlat() ? 1 : 2] = 1;
  return target;
}

Index3 Evaluator::HomeOf(const FlowDomain& domain, const Vector3& point) const {
  Index3 cell = NoCell;
  return Cells() && Cells()->Find(TargetFor(domain, point), cell) ? cell : NoCell;
}

Vector3 Evaluator::PointIn(const FlowDomain& domain, const Index3& cell,
                           const Vector3& fraction) const {
  Vector3 point{};
  for (int a = SearchedAxes; a < 3; ++a) {
    const std::vector<double>& points = domain.Axes[a].Points;
    point[a] = domain.Axes[a].IsFlat()
                   ? points[0]
                   : points[cell[a]] + fraction[a] * (points[cell[a] + 1] - points[cell[a]]);
  }
  return point;
}

std::array<Vector3, 3> Evaluator::IndexGradients(const FlowDomain& domain, const Batch& batch,
                                                 int lane) const {
  const Vector3 probe = ProbeOf(domain, batch, lane);
  std::array<Vector3, 3> gradients{};
  for (int a = 0; a < 3; ++a)
    if (const double length =
            domain.Axes[a].UnitLength *
            (a == 0 && domain.Geographic ? std::cos(probe[1] * RadiansPerDegree) : 1);
        length > 0)
      gradients[a][a] = batch.InverseWidth[a][lane] / length;
  const CurvilinearCellLocator* mesh = Cells();
  if (!mesh)
    return gradients;

  Index3 cell{};
  Vector3 fraction{};
  for (int a = 0; a < SearchedAxes; ++a) {
    cell[a] = static_cast<Index>(batch.Cell[a][lane]);
    fraction[a] = batch.Fraction[a][lane];
  }
  const Target target = TargetFor(domain, probe);
  std::array<Vector3, 8> corners{};
  for (int corner = 0; corner < 8; ++corner)
    corners[corner] = TrueOffsetOf(domain, mesh->Corner(cell, corner), target);
  std::array<Vector3, 3> tangents = Tangents(corners, fraction);
  for (int a = 0; a < 3; ++a)
    if (Norm(tangents[a]) == 0)
      tangents[a] = Unit(Cross(tangents[(a + 1) % 3], tangents[(a + 2) % 3]));
  std::copy_n(Inverse(tangents).begin(), SearchedAxes, gradients.begin());
  return gradients;
}

} // namespace sluice
