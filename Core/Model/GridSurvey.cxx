#include "Core/Model/GridSurvey.h"

#include "Core/Model/Hierarchy.h"
#include "Core/Parallel/Values.h"

#include <set>

namespace sluice {

std::vector<std::pair<int, Box>> GridSurvey::Owners(bool onCells) const {
  std::vector<Patch> pieces;
  for (std::size_t rank = 0; rank < Own.size(); ++rank)
    pieces.push_back({0, PlacesOf(Own[rank], onCells), static_cast<int>(rank)});
  return Hierarchy(std::move(pieces), 1, onCells).Owners();
}

GridSurvey Survey(const Communicator& ranks, const Piece& mine) {
  GridSurvey own{mine, {mine.Own}, mine.Points ? mine.Points->Type : NumberType::Float64};
  for (const DataArray& array : mine.Arrays)
    if (array.Type != NumberType::Text && !mine.Extent.Empty())
      own.Arrays.push_back(array);
  const std::vector<GridSurvey> pieces = AllGatherValues(ranks, own);
  const auto full = FindIf(pieces, [](const GridSurvey& piece) { return !piece.Own[0].Empty(); });
  GridSurvey whole = full != pieces.end() ? *full : pieces[0];
  whole.Extent = {};
  whole.Own.clear();
  std::set<std::pair<std::string, bool>> known;
  for (const ArrayDescriptor& form : whole.Arrays)
    known.emplace(form.Name, form.OnCells);
  for (const GridSurvey& piece : pieces) {
    whole.Extent = Enclose(whole.Extent, whole.Own.emplace_back(piece.Own[0]));
    for (const ArrayDescriptor& form : piece.Arrays)
      if (known.emplace(form.Name, form.OnCells).second)
        whole.Arrays.push_back(form);
  }
  for (int axis = 0; axis < 3 && !whole.Axes[axis].empty(); ++axis) {
    whole.Axes[axis].assign(whole.Extent.Size(axis), 0);
    for (const GridSurvey& piece : pieces)
      for (Index i = piece.Own[0].Lo[axis]; i < piece.Own[0].Hi[axis]; ++i)
        whole.Axes[axis][i - whole.Extent.Lo[axis]] = piece.Axes[axis][i - piece.Extent.Lo[axis]];
  }
  return whole;
}

} // namespace sluice
