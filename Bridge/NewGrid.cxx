#include "Bridge/Arrays.h"
#include "Bridge/Pieces.h"

#include <vtkCellData.h>
#include <vtkDataObjectTypes.h>
#include <vtkImageData.h>
#include <vtkPointData.h>
#include <vtkRectilinearGrid.h>
#include <vtkStructuredGrid.h>

namespace sluice {
namespace {

void MarkOutside(const Box& own, const Box& held, std::uint8_t flag, vtkFieldData* arrays) {
  const char* name = vtkDataSetAttributes::GhostArrayName();
  if (!FlagsOf(arrays))
    AddArray(DataArray::Zeros({name, false, NumberType::UInt8}, held.Count()), arrays);
  auto* flags = static_cast<std::uint8_t*>(arrays->GetArray(name)->GetVoidPointer(0));
  for (const Box& rim : Subtract(held, own))
    ForEachRow(rim, [&](const Index3& first) {
      std::uint8_t* row = flags + held.PlaceOf(first);
      std::for_each(row, row + rim.Size(0), [flag](std::uint8_t& each) { each |= flag; });
    });
}

/// It has no name of its own, so to VTK it is a `Grid` like any other.
template <typename Grid>
struct QuickGhosts : Grid {
  using Grid::GenerateGhostArray;
  void GenerateGhostArray(int ownExtent[6], bool cellsOnly) override {
    const Box held = BoxOf(this->GetExtent());
    const Box own = BoxOf(ownExtent);
    if (own.Dimensions() != held.Dimensions() || own == held)
      return Grid::GenerateGhostArray(ownExtent, cellsOnly);
    if (!cellsOnly)
      MarkOutside(own, held, vtkDataSetAttributes::DUPLICATEPOINT, this->GetPointData());
    MarkOutside(CellsOf(own), CellsOf(held), vtkDataSetAttributes::DUPLICATECELL,
                this->GetCellData());
  }

  static vtkDataSet* Make() {
    auto* grid = new QuickGhosts;
    grid->InitializeObjectBase();
    return grid;
  }
};

} // namespace

vtkSmartPointer<vtkDataSet> NewGrid(int dataType) {
  return vtk::TakeSmartPointer(
      dataType == VTK_IMAGE_DATA         ? QuickGhosts<vtkImageData>::Make()
      : dataType == VTK_RECTILINEAR_GRID ? QuickGhosts<vtkRectilinearGrid>::Make()
      : dataType == VTK_STRUCTURED_GRID
          ? QuickGhosts<vtkStructuredGrid>::Make()
          : vtkDataSet::SafeDownCast(vtkDataObjectTypes::NewDataObject(dataType)));
}

} // namespace sluice
