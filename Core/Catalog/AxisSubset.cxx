#include "Core/Catalog/AxisSubset.h"

namespace sluice {
namespace {

/// Over the indices that are `hit`; if the axis is `closed`, all but the longest run that is not.
AxisSubset SubsetOver(const std::vector<bool>& hit, bool closed) {
  const auto size = static_cast<Index>(hit.size());
  const Index first = std::find(hit.begin(), hit.end(), true) - hit.begin();
  AxisSubset subset{first, hit.rend() - std::find(hit.rbegin(), hit.rend(), true) - first};
  for (Index at = first, last = first; closed && at < size; ++at)
    if (hit[at]) {
      if (const Index round = size - at + last + 1; round < subset.Count)
        subset = {at, round, 1, size};
      last = at;
    }
  return subset;
}

} // namespace

std::array<AxisSubset, 2> SubsetsByLonLat(const Index3& shape,
                                          const std::array<std::vector<double>, 2>& lonLat,
                                          const std::optional<Range>& x,
                                          const std::optional<Range>& y) {
  const Index nx = shape[0];
  std::vector<bool> columns(nx);
  std::vector<bool> rows(shape[1]);
  const auto& [lon, lat] = lonLat;
  for (Index at = 0; at < nx * shape[1]; ++at) {
    const bool inX = !x || lon[at] - 360 * std::floor((lon[at] - (*x)[0]) / 360) <= (*x)[1];
    if (inX && (!y || (lat[at] >= (*y)[0] && lat[at] <= (*y)[1])))
      columns[at % nx] = rows[at / nx] = true;
  }
  const double* row = &lon[shape[1] / 2 * nx];
  const bool closed = nx > 8 && std::abs(std::remainder(row[0] - row[nx - 1], 360)) <
                                    2.5 * std::abs(std::remainder(row[1] - row[0], 360));
  return {SubsetOver(columns, closed), SubsetOver(rows, false)};
}

AxisSubset AxisSubset::Over(const Axis& axis, const std::optional<Range>& range) {
  const std::vector<double>& points = axis.Points;
  const double slack = axis.Tolerance();
  if (!range || axis.Name.empty() ||
      ((*range)[0] - slack <= points.front() && (*range)[1] + slack >= points.back()))
    return {0, axis.Size()};
  double low = (*range)[0] - slack;
  double high = (*range)[1] + slack;
  const auto before = [&](double x) {
    return std::lower_bound(points.begin(), points.end(), x) - points.begin();
  };
  const bool inTurn = low + 2 * slack >= points.front() && high - 2 * slack <= points.back();
  // A bound a whole turn or more from the grid only says "no limit".
  if (axis.IsGlobal() && !inTurn && high - low <= 360 + 2 * slack) {
    const double degrees = 360 * std::floor((low - points.front()) / 360);
    const Index turn = before(points.front() + 360 - slack);
    const Index first = std::min(turn, before(low - degrees));
    const Index end = std::min(turn, before(high - degrees)) + before(high - degrees - 360);
    return {first, std::min(end - first, turn), 1, turn, degrees};
  }
  if (axis.Kind == AxisKind::Longitude && (high < points.front() || low > points.back())) {
    const double degrees = 360 * std::floor((high - points.front()) / 360);
    low -= degrees;
    high -= degrees;
  }
  return {before(low),
          std::upper_bound(points.begin(), points.end(), high) - points.begin() - before(low)};
}

AxisSubset AxisSubset::Around(const Axis& axis, const std::optional<Range>& range) {
  if (!range || (*range)[0] != (*range)[1])
    return Over(axis, range);
  const auto nearest =
      std::min_element(axis.Points.begin(), axis.Points.end(), [&](double a, double b) {
        return std::abs(a - (*range)[0]) < std::abs(b - (*range)[0]);
      });
  return {nearest - axis.Points.begin()};
}

AxisSubset AxisSubset::Thinned(Index stride) const {
  const Index count = CeilDiv(Count, stride);
  return {First, count, count > 1 ? stride : 1, Period, Degrees, Turn};
}

Axis AxisSubset::Apply(const Axis& axis) const {
  Axis cut = axis;
  if (Count == axis.Size() && Period == 0)
    return cut;
  std::vector<double> points;
  for (Index at = First; static_cast<Index>(points.size()) < Count; at += Stride)
    points.push_back(
        Degrees + (Period > 0 && at >= Period ? axis.Points[at - Period] + Turn : axis.Points[at]));
  cut.SetPoints(std::move(points), axis.Uniform ? std::numeric_limits<float>::epsilon() : 0);
  return cut;
}

} // namespace sluice
