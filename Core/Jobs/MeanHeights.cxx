#include "Core/Jobs/MeanHeights.h"

namespace sluice {
namespace {

/// The points may be shared with another piece.
DataArray& OwnPoints(Piece& piece) {
  const DataArray given = *piece.Points;
  piece.NewPoints(given.Tuples);
  for (int axis = 0; axis < 3; ++axis)
    Copy(given.Component(axis), piece.Points->Component(axis));
  return *piece.Points;
}

} // namespace

void TakeHeights(const Geometry& grid, Piece& piece) {
  if (!piece.Points)
    return;
  const DataArray& points = OwnPoints(piece);
  const DataArray& heights =
      piece.Add({HeightName, false, NumberType::Float64, grid.Sphere ? 3 : 1});
  for (int c = 0; c < heights.Components; ++c) {
    Copy(points.Component(2 - c), heights.Component(c));
    Fill(points.Component(2 - c), 0);
  }
}

AccumulationRule WithAverage(AccumulationRule rule) {
  if (!IsIn(Statistic::Average, rule.Wanted))
    rule.Wanted.insert(rule.Wanted.begin(), Statistic::Average);
  return rule;
}

void PutMeanHeights(const AccumulationRule& asked, Piece& piece) {
  const std::string suffix = SuffixOf(Statistic::Average);
  const DataArray* heights = piece.Find(HeightName + suffix);
  if (heights && piece.Points) {
    const DataArray& points = OwnPoints(piece);
    for (int c = 0; c < heights->Components; ++c)
      Copy(heights->Component(c), points.Component(2 - c));
    std::replace_if(
        points.Data<double>(), points.Data<double>() + 3 * points.Tuples,
        [](double value) { return std::isnan(value); }, 0.0);
  }
  // The columns of a mesh have no points.
  const auto own = FindIf(
      piece.Arrays, [&](const DataArray& array) { return array.Name == HeightName + suffix; });
  std::optional<DataArray> kept =
      own != piece.Arrays.end() && !piece.Points ? std::optional(*own) : std::nullopt;
  const auto isUnasked = [&](const DataArray& array) {
    return StartsWith(array.Name, HeightName) ||
           (EndsWith(array.Name, suffix) && !IsIn(Statistic::Average, asked.Wanted));
  };
  piece.Arrays.erase(std::remove_if(piece.Arrays.begin(), piece.Arrays.end(), isUnasked),
                     piece.Arrays.end());
  if (kept)
    piece.Arrays.emplace_back(*kept).Name = HeightName;
}

} // namespace sluice
