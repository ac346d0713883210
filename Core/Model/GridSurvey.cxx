#include "Core/Model/GridSurvey.h"

#include "Core/Model/Hierarchy.h"
#include "Core/Parallel/Values.h"

#include <cmath>
#include <set>

namespace sluice {
namespace {

/// The first piece that has any points tells what kind of grid it is.
void MergeSurveys(GridSurvey& own, GridSurvey& later) {
  std::vector<Box> pieces = own.Own;
  pieces.insert(pieces.end(), later.Own.begin(), later.Own.end());
  if (own.Extent.Empty() && !later.Extent.Empty())
    std::swap(own, later);
  own.Own = std::move(pieces);
  std::set<std::pair<std::string, bool>> known;
  for (const ArrayDescriptor& form : own.Arrays)
    known.emplace(form.Name, form.OnCells);
  for (const ArrayDescriptor& form : later.Arrays)
    if (known.emplace(form.Name, form.OnCells).second)
      own.Arrays.push_back(form);
  const Box both = Enclose(own.Extent, later.Extent);
  for (int axis = 0; axis < 3 && !own.Axes[axis].empty(); ++axis) {
    std::vector<double> along(both.Size(axis), NAN);
    for (const GridSurvey* part : {&own, &later})
      for (std::size_t i = 0; i < part->Axes[axis].size(); ++i)
        if (!std::isnan(part->Axes[axis][i]))
          along[part->Extent.Lo[axis] - both.Lo[axis] + i] = part->Axes[axis][i];
    own.Axes[axis] = std::move(along);
  }
  own.Extent = both;
}

} // namespace

std::vector<std::pair<int, Box>> GridSurvey::Owners(bool onCells) const {
  std::vector<Patch> pieces;
  for (std::size_t rank = 0; rank < Own.size(); ++rank)
    pieces.push_back({0, PlacesOf(Own[rank], onCells), static_cast<int>(rank)});
  return Hierarchy(std::move(pieces), 1, onCells).Owners();
}

GridSurvey Survey(const Communicator& ranks, const Piece& mine) {
  GridSurvey whole{mine, {mine.Own}, mine.Points ? mine.Points->Type : NumberType::Float64};
  for (const DataArray& array : mine.Arrays)
    if (array.Type != NumberType::Text && !mine.Extent.Empty())
      whole.Arrays.push_back(array);
  whole.Extent = mine.Own.Empty() ? Box() : mine.Own;
  for (int axis = 0; axis < 3 && !mine.Axes[axis].empty(); ++axis) {
    whole.Axes[axis].clear();
    for (Index i = whole.Extent.Lo[axis]; i < whole.Extent.Hi[axis]; ++i)
      whole.Axes[axis].push_back(mine.Axes[axis][i - mine.Extent.Lo[axis]]);
  }
  AllReduceValue(ranks, whole, MergeSurveys);
  // Pieces that have no such points have left gaps.
  for (std::vector<double>& along : whole.Axes)
    std::replace_if(
        along.begin(), along.end(), [](double at) { return std::isnan(at); }, 0.0);
  return whole;
}

} // namespace sluice
