#include "Bridge/Arrays.h"
#include "Bridge/Pieces.h"

#include <vtkCellData.h>
#include <vtkImageData.h>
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
    const DataArray rest = DataArray::New({name, false, NumberType::UInt8}, count);
    auto* kept = rest.Data<std::uint8_t>();
    std::uint8_t any = 0;
    for (Index i = 0; i < count; ++i)
      any |= kept[i] = flags[i] & ~vtkDataSetAttributes::DUPLICATECELL;
    arrays->RemoveArray(name);
    if (any != 0)
      AddArray(rest, arrays);
  }
}

} // namespace sluice
