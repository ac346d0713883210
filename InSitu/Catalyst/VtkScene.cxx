#include "InSitu/Catalyst/VtkScene.h"

#include "Bridge/Versions/Vtk.h"
#include "InSitu/Data/Cells.h"

#include <vtkAMRBox.h>
#include <vtkCellArray.h>
#include <vtkCellData.h>
#include <vtkDoubleArray.h>
#include <vtkMultiBlockDataSet.h>
#include <vtkOverlappingAMR.h>
#include <vtkPartitionedDataSet.h>
#include <vtkPointData.h>
#include <vtkRectilinearGrid.h>
#include <vtkStructuredGrid.h>
#include <vtkTypeInt32Array.h>
#include <vtkTypeInt64Array.h>
#include <vtkUniformGrid.h>
#include <vtkUnsignedCharArray.h>
#include <vtkUnstructuredGrid.h>

#include <sys/mman.h>

namespace sluice::insitu {
namespace {

template <typename Image>
vtkSmartPointer<vtkDataSet> NewBlock(const MeshForm& form, const Box& points, const Vector3& origin,
                                     const Vector3& spacing, const Axes& axes) {
  if (form.Stretched == Flags3{}) {
    auto image = vtkSmartPointer<Image>::New();
    image->SetExtent(ExtentOf(points).data());
    image->SetOrigin(origin.data());
    image->SetSpacing(spacing.data());
    return image;
  }
  std::array<vtkNew<vtkDoubleArray>, 3> coordinates;
  for (int axis = 0; axis < 3; ++axis)
    for (const double point : axes[axis])
      coordinates[axis]->InsertNextValue(point);
  auto grid = vtkSmartPointer<vtkRectilinearGrid>::New();
  grid->SetExtent(ExtentOf(points).data());
  grid->SetXCoordinates(coordinates[0]);
  grid->SetYCoordinates(coordinates[1]);
  grid->SetZCoordinates(coordinates[2]);
  return grid;
}

/// Pages that nobody writes to take no memory. They are never given back, since some filter may
/// have kept their address.
void* Zeros(std::size_t bytes) {
  static std::size_t size = 0;
  static void* zeros = nullptr;
  if (bytes > size) {
    void* more = mmap(nullptr, 2 * bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (more == MAP_FAILED)
      return nullptr;
    std::tie(zeros, size) = std::pair(more, 2 * bytes);
  }
  return zeros;
}

} // namespace

vtkSmartPointer<vtkDataArray> VtkScene::Wrap(const std::string& name, const Array& array) {
  const Array dense = Memory.Interleave(array);
  auto wrapped = vtkSmartPointer<vtkDataArray>::Take(VisitType(array[0].Type, [](auto zero) {
    using Value = decltype(zero);
    // Cells take only these two classes without a copy.
    return std::is_same_v<Value, std::int32_t> ? vtkTypeInt32Array::New()
           : std::is_same_v<Value, std::int64_t>
               ? vtkTypeInt64Array::New()
               : vtkDataArray::CreateDataArray(vtkTypeTraits<Value>::VTKTypeID());
  }));
  wrapped->SetName(name.c_str());
  wrapped->SetNumberOfComponents(array.Width());
  if (!array[0].Extent.Empty())
    wrapped->SetVoidArray(dense[0].Data, array[0].Extent.Count() * array.Width(), 1);
  return Lent.emplace_back(wrapped);
}

VtkScene::~VtkScene() {
  for (vtkDataArray* array : Lent) {
    const vtkIdType count = array->GetNumberOfValues();
    void* zeros = Zeros(count * array->GetDataTypeSize());
    array->SetVoidArray(zeros, zeros ? count : 0, 1);
  }
}

void VtkScene::AddFields(const std::vector<Array>& arrays, bool centred, vtkDataSet* to) {
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    const ArrayDescriptor& field = Form.Fields[i];
    vtkFieldData* place =
        to->GetAttributes(field.OnCells && !centred ? vtkDataObject::CELL : vtkDataObject::POINT);
    CopiedBytes += arrays[i].IsInterleaved() ? 0 : arrays[i].Bytes();
    place->AddArray(Wrap(field.Name, arrays[i]));
  }
}

void VtkScene::MakeGrid(bool centred, Index ghostLevels) {
  const Communicator& ranks = Source.Ranks;
  const Hierarchy& grid = Source.Grid(centred);
  Whole = grid.Whole(0);
  const Box own = PiecesOf(grid, ranks.Size())[ranks.Rank()];
  const Box piece = Grow(own, ghostLevels, Whole);
  const Axes axes = CutAxes(Source.AxesOf(centred), Whole, piece);
  Vector3 origin = Form.Origin;
  for (int axis = 0; axis < Form.Dimensions && centred; ++axis)
    origin[axis] += Form.Spacing[axis] / 2;
  std::vector<Array> arrays;
  const Index before = Memory.Bytes();
  for (std::size_t i = 0; i < Form.Fields.size(); ++i)
    arrays.push_back(
        Source.Collect(i, Form.Fields[i].OnCells && !centred ? CellsOf(piece) : piece, Memory));
  CopiedBytes += Memory.Bytes() - before;
  ranks.RunCollectively([&] {
    const auto block = NewBlock<vtkImageData>(Form, piece, origin, Form.Spacing, axes);
    AddFields(arrays, centred, block);
    if (!(piece == own))
      block->GenerateGhostArray(ExtentOf(own).data());
    Data = block;
  });
}

void VtkScene::MakeLevels() {
  const Hierarchy& grid = Source.Grid(true);
  const bool nested = Source.IsNested();
  std::vector<int> counts(grid.Levels());
  for (const Patch& patch : grid.Patches())
    ++counts[patch.Level];
  vtkNew<vtkOverlappingAMR> amr;
  vtkNew<vtkMultiBlockDataSet> blocks;
  InitializeAmr(*amr, counts, Form.Dimensions == 2);
  amr->SetOrigin(Source.AmrOrigin().data());
  blocks->SetNumberOfBlocks(grid.Patches().size());
  for (int level = 0; level < grid.Levels(); ++level) {
    amr->SetSpacing(level, Form.SpacingOn(level).data());
    amr->SetRefinementRatio(level, Form.Refinement);
  }
  std::vector<int> next(grid.Levels());
  for (std::size_t i = 0; i < grid.Patches().size(); ++i) {
    const Patch& patch = grid.Patches()[i];
    const int index = next[patch.Level]++;
    amr->SetAMRBox(patch.Level, index, vtkAMRBox(Source.AmrBoxOf(patch).data()));
    if (patch.Rank != Source.Ranks.Rank())
      continue;
    const Part& part = Source.Data.Parts[patch.Number];
    // VTK's AMR wants each block's indices to start at 0.
    const Axes axes = Source.AxesOf(part);
    const auto block = NewBlock<vtkUniformGrid>(Form, {{}, part.Points.Shape()},
                                                {axes[0][0], axes[1][0], axes[2][0]},
                                                Form.SpacingOn(part.Level), axes);
    AddFields(part.Fields, false, block);
    block->GetCellData()->AddArray(
        Wrap(vtkDataSetAttributes::GhostArrayName(),
             Source.CoverFlags(i, nested ? RefinedCell : HiddenCell, Memory)));
    if (nested)
      amr->SetDataSet(patch.Level, index, vtkUniformGrid::SafeDownCast(block));
    else
      blocks->SetBlock(i, block);
  }
  Data = nested ? static_cast<vtkDataObject*>(amr) : blocks;
}

void VtkScene::MakeCurvilinear() {
  const Hierarchy& grid = Source.Grid(true);
  vtkNew<vtkPartitionedDataSet> blocks;
  for (std::size_t i = 0; i < grid.Patches().size(); ++i) {
    if (grid.Patches()[i].Rank != Source.Ranks.Rank())
      continue;
    const Part& part = Source.Data.Parts[grid.Patches()[i].Number];
    vtkNew<vtkPoints> points;
    points->SetData(Wrap("Points", part.Mesh[Part::Positions]));
    vtkNew<vtkStructuredGrid> block;
    block->SetExtent(ExtentOf(part.Points).data());
    block->SetPoints(points);
    AddFields(part.Fields, false, block);
    block->GetCellData()->AddArray(
        Wrap(vtkDataSetAttributes::GhostArrayName(), Source.CoverFlags(i, HiddenCell, Memory)));
    blocks->SetPartition(blocks->GetNumberOfPartitions(), block);
  }
  Data = blocks;
}

vtkSmartPointer<vtkDataSet> VtkScene::PieceOf(const Part& part) {
  auto piece = vtkSmartPointer<vtkUnstructuredGrid>::New();
  vtkNew<vtkPoints> points;
  points->SetData(Wrap("Points", part.Mesh[Part::Positions]));
  piece->SetPoints(points);
  const PlainCells plain(part, Memory);
  vtkNew<vtkCellArray> cells;
  cells->SetData(Wrap("", plain.Offsets), Wrap("", plain.Connectivity));
  piece->SetCells(vtkUnsignedCharArray::SafeDownCast(Wrap("", plain.Shapes)), cells);
  AddFields(part.Fields, false, piece);
  for (const bool onCells : {false, true})
    if (const Array flags = GhostFlagsOf(part, onCells, Memory))
      piece->GetAttributes(onCells ? vtkDataObject::CELL : vtkDataObject::POINT)
          ->AddArray(Wrap(vtkDataSetAttributes::GhostArrayName(), flags));
  return piece;
}

void VtkScene::MakeCells() {
  const std::vector<Part>& parts = Source.Data.Parts;
  const bool single = Source.Ranks.Agree(parts.size() <= 1);
  Source.Ranks.RunCollectively([&] {
    vtkNew<vtkPartitionedDataSet> pieces;
    for (const Part& part : parts)
      pieces->SetPartition(pieces->GetNumberOfPartitions(), PieceOf(part));
    // All ranks run the script, and must find the same arrays.
    if (vtkNew<vtkUnstructuredGrid> none; parts.empty()) {
      std::vector<Array> arrays;
      for (const ArrayDescriptor& field : Form.Fields)
        arrays.push_back(Array::Interleaved({}, nullptr, field.Type, field.Components));
      AddFields(arrays, false, none);
      pieces->SetPartition(0, none);
    }
    Data = single ? pieces->GetPartitionAsDataObject(0) : pieces;
  });
}

VtkScene::VtkScene(Scene& scene, bool centres, std::optional<Index> ghostLevels)
    : Source(scene), Form(scene.Data.Form) {
  const auto isOnCells = [](const ArrayDescriptor& field) { return field.OnCells; };
  const bool onCells = AnyOf(Form.Fields, isOnCells);
  const bool centred = centres && Form.IsAllOnCells();
  if (Form.Unstructured) {
    MakeCells();
  } else if (Form.IsPlainGrid()) {
    // With no ghost cells, values that are moved to the points would jump between ranks.
    MakeGrid(centred, ghostLevels.value_or(onCells && !centred ? 1 : 0));
  } else {
    scene.Grid(true);
    scene.Ranks.RunCollectively([&] { Form.IsCurvilinear() ? MakeCurvilinear() : MakeLevels(); });
  }
}

} // namespace sluice::insitu
