#include "Executive/GridPieces.h"

#include "Core/Grid/Hierarchy.h"
#include "Core/Parallel/Values.h"
#include "Readers/Arrays.h"

#include <vtkCellData.h>
#include <vtkImageData.h>
#include <vtkMatrix3x3.h>
#include <vtkPointData.h>
#include <vtkRectilinearGrid.h>
#include <vtkStructuredGrid.h>
#include <vtkUnsignedCharArray.h>

namespace sluice {

vtkDataSet* AsGrid(vtkDataObject* data) {
  const bool grid = vtkImageData::SafeDownCast(data) || vtkRectilinearGrid::SafeDownCast(data) ||
                    vtkStructuredGrid::SafeDownCast(data);
  return grid ? vtkDataSet::SafeDownCast(data) : nullptr;
}

Box HeldExtent(vtkDataSet* grid) {
  if (grid->GetNumberOfPoints() == 0)
    return {};
  if (auto* image = vtkImageData::SafeDownCast(grid))
    return BoxOf(image->GetExtent());
  if (auto* stretched = vtkRectilinearGrid::SafeDownCast(grid))
    return BoxOf(stretched->GetExtent());
  return BoxOf(vtkStructuredGrid::SafeDownCast(grid)->GetExtent());
}

Box OwnExtent(vtkDataSet* grid) {
  const Box held = HeldExtent(grid);
  const Box cells = CellsOf(held);
  const std::uint8_t* flags = FlagsOf(grid->GetCellData());
  if (!flags || held.Empty())
    return held;
  // What is not a ghost is a box, so its first and last cells are its corners.
  Index first = 0;
  Index last = cells.Count() - 1;
  while (first <= last && (flags[first] & vtkDataSetAttributes::DUPLICATECELL) != 0)
    ++first;
  while (last > first && (flags[last] & vtkDataSetAttributes::DUPLICATECELL) != 0)
    --last;
  Box own;
  for (int axis = 0; axis < 3 && first <= last; ++axis) {
    const auto along = [&](Index place) {
      return cells.Lo[axis] + place / cells.Strides()[axis] % cells.Size(axis);
    };
    own.Lo[axis] = along(first);
    own.Hi[axis] = std::min(held.Hi[axis], along(last) + 2);
  }
  return own;
}

void ClearDuplicateFlags(vtkDataSet* data) {
  static_assert(static_cast<int>(vtkDataSetAttributes::DUPLICATEPOINT) ==
                vtkDataSetAttributes::DUPLICATECELL);
  const char* name = vtkDataSetAttributes::GhostArrayName();
  for (const int place : {vtkDataObject::POINT, vtkDataObject::CELL}) {
    vtkDataSetAttributes* arrays = data->GetAttributes(place);
    const std::uint8_t* flags = FlagsOf(arrays);
    if (!flags)
      continue;
    const Index count = arrays->GetArray(name)->GetNumberOfTuples();
    const auto rest = NewArray(VTK_UNSIGNED_CHAR, name, 1, count);
    auto* kept = static_cast<std::uint8_t*>(rest->GetVoidPointer(0));
    std::uint8_t any = 0;
    for (Index i = 0; i < count; ++i)
      any |= kept[i] = flags[i] & ~vtkDataSetAttributes::DUPLICATECELL;
    arrays->RemoveArray(name);
    if (any != 0)
      arrays->AddArray(rest);
  }
}

std::vector<ArrayForm> ArraysOf(vtkDataSet* data) {
  std::vector<ArrayForm> forms;
  for (const bool onCells : {false, true}) {
    vtkDataSetAttributes* arrays =
        data->GetAttributes(onCells ? vtkDataObject::CELL : vtkDataObject::POINT);
    for (int i = 0; i < arrays->GetNumberOfArrays(); ++i)
      if (vtkDataArray* array = arrays->GetArray(i); array && array->GetName())
        forms.push_back(
            {array->GetName(), onCells, array->GetDataType(), array->GetNumberOfComponents()});
  }
  return forms;
}

std::vector<std::pair<int, Box>> GridSurvey::Owners(bool onCells) const {
  std::vector<Patch> pieces;
  for (std::size_t rank = 0; rank < Own.size(); ++rank)
    pieces.push_back({0, PlacesOf(Own[rank], onCells), static_cast<int>(rank)});
  return Hierarchy(std::move(pieces), 1, onCells).Owners();
}

GridSurvey SurveyPiece(vtkDataSet* grid) {
  GridSurvey piece{grid->GetDataObjectType(), HeldExtent(grid), {OwnExtent(grid)}};
  if (piece.Whole.Empty())
    return piece;
  piece.Arrays = ArraysOf(grid);
  if (auto* image = vtkImageData::SafeDownCast(grid)) {
    image->GetOrigin(piece.Origin.data());
    image->GetSpacing(piece.Spacing.data());
    std::copy_n(image->GetDirectionMatrix()->GetData(), 9, piece.Direction.begin());
    for (int axis = 0; axis < 3; ++axis)
      for (Index i = piece.Whole.Lo[axis]; i < piece.Whole.Hi[axis]; ++i)
        piece.Axes[axis].push_back(piece.Origin[axis] +
                                   static_cast<double>(i) * piece.Spacing[axis]);
  } else if (auto* stretched = vtkRectilinearGrid::SafeDownCast(grid)) {
    const std::array along{stretched->GetXCoordinates(), stretched->GetYCoordinates(),
                           stretched->GetZCoordinates()};
    for (int axis = 0; axis < 3; ++axis)
      for (Index i = 0; i < piece.Whole.Size(axis); ++i)
        piece.Axes[axis].push_back(along[axis]->GetComponent(i, 0));
  } else {
    piece.PointType = vtkStructuredGrid::SafeDownCast(grid)->GetPoints()->GetDataType();
  }
  return piece;
}

GridSurvey Survey(const Communicator& ranks, vtkDataSet* grid) {
  const std::vector<GridSurvey> pieces = AllGatherValues(ranks, SurveyPiece(grid));
  const auto full = std::find_if(pieces.begin(), pieces.end(),
                                 [](const GridSurvey& piece) { return !piece.Own[0].Empty(); });
  GridSurvey whole = full != pieces.end() ? *full : pieces[0];
  whole.Whole = {};
  whole.Own.clear();
  for (const GridSurvey& piece : pieces) {
    whole.Whole = Enclose(whole.Whole, whole.Own.emplace_back(piece.Own[0]));
    for (const ArrayForm& form : piece.Arrays)
      if (std::none_of(whole.Arrays.begin(), whole.Arrays.end(), [&](const ArrayForm& known) {
            return known.Name == form.Name && known.OnCells == form.OnCells;
          }))
        whole.Arrays.push_back(form);
  }
  for (int axis = 0; axis < 3 && !whole.Axes[axis].empty(); ++axis) {
    whole.Axes[axis].assign(whole.Whole.Size(axis), 0);
    for (const GridSurvey& piece : pieces)
      for (Index i = piece.Own[0].Lo[axis]; i < piece.Own[0].Hi[axis]; ++i)
        whole.Axes[axis][i - whole.Whole.Lo[axis]] = piece.Axes[axis][i - piece.Whole.Lo[axis]];
  }
  return whole;
}

} // namespace sluice
