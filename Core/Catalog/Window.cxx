#include "Core/Catalog/Window.h"

namespace sluice {

Window Window::Over(const Axis& axis, const std::optional<Range>& range) {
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

Window Window::Thinned(Index stride) const {
  const Index count = CeilDiv(Count, stride);
  return {First, count, count > 1 ? stride : 1, Turn, Degrees};
}

Axis Window::Apply(const Axis& axis) const {
  Axis cut = axis;
  if (Count == axis.Size() && Turn == 0)
    return cut;
  std::vector<double> points;
  for (Index at = First; static_cast<Index>(points.size()) < Count; at += Stride)
    points.push_back(Degrees +
                     (Turn > 0 && at >= Turn ? axis.Points[at - Turn] + 360 : axis.Points[at]));
  cut.SetPoints(std::move(points), axis.Uniform ? std::numeric_limits<float>::epsilon() : 0);
  return cut;
}

} // namespace sluice
