#include "Filters/TemporalAccumulator.h"

#include "Bridge/Arrays.h"
#include "Bridge/Pieces.h"
#include "Core/Base/Bytes.h"
#include "Core/Storage/Store.h"

#include <vtkCompositeDataIterator.h>
#include <vtkCompositeDataSet.h>
#include <vtkDataSetAttributes.h>
#include <vtkTable.h>
#include <vtkUnsignedCharArray.h>

#include <iomanip>

namespace sluice {
namespace {

/// Calls `visit(place, arrays)` for those of points, cells and rows.
template <typename Visit>
void ForEachPlace(vtkDataObject* leaf, Visit visit) {
  for (const int place : {vtkDataObject::POINT, vtkDataObject::CELL, vtkDataObject::ROW})
    if (vtkDataSetAttributes* arrays = leaf->GetAttributes(place))
      visit(place, arrays);
}

std::vector<ArrayDescriptor> QuantitiesOf(vtkDataObject* leaf) {
  std::vector<ArrayDescriptor> found;
  ForEachPlace(leaf, [&](int place, vtkDataSetAttributes* arrays) {
    for (int i = 0; i < arrays->GetNumberOfArrays(); ++i)
      if (vtkDataArray* array = arrays->GetArray(i); IsQuantity(arrays, array))
        found.push_back({array->GetName(), place == vtkDataObject::CELL,
                         NumberTypeOf(PrecisionFor(array)), array->GetNumberOfComponents()});
  });
  std::sort(found.begin(), found.end(), [](const ArrayDescriptor& a, const ArrayDescriptor& b) {
    return std::tie(a.OnCells, a.Name) < std::tie(b.OnCells, b.Name);
  });
  return found;
}

vtkDataSetAttributes* PlaceOf(vtkDataObject* leaf, const ArrayDescriptor& array) {
  return leaf->GetAttributes(array.OnCells                  ? vtkDataObject::CELL
                             : vtkTable::SafeDownCast(leaf) ? vtkDataObject::ROW
                                                            : vtkDataObject::POINT);
}

/// A leaf's arrays by their names. VTK searches all for each.
class NamedArrays {
public:
  explicit NamedArrays(vtkDataObject* leaf) {
    ForEachPlace(leaf, [&](int place, vtkDataSetAttributes* arrays) {
      for (int i = 0; i < arrays->GetNumberOfArrays(); ++i)
        if (vtkDataArray* array = arrays->GetArray(i); array && array->GetName())
          All.try_emplace({place == vtkDataObject::CELL, array->GetName()}, array);
    });
  }
  vtkDataArray* operator[](const ArrayDescriptor& array) const {
    return All.at({array.OnCells, array.Name});
  }

private:
  std::map<std::pair<bool, std::string>, vtkDataArray*> All;
};

std::string PrintOf(const DataArray* array) {
  return array && array->Bytes > 0
             ? ToBytes(
                   StoreKey::Of({array->Data<char>(), static_cast<std::size_t>(array->Bytes)}).Low)
             : "";
}

StepPrints PrintsOf(const std::vector<vtkDataObject*>& leaves) {
  std::string meshes;
  std::string arrays;
  std::string places;
  for (vtkDataObject* leaf : leaves) {
    const Piece piece = PieceOf(leaf);
    meshes += leaf->GetClassName() + ToBytes(piece.Extent, piece.Axes, piece.Direction,
                                             piece.PointCount(),
                                             leaf->GetNumberOfElements(vtkDataObject::CELL),
                                             leaf->GetNumberOfElements(vtkDataObject::ROW));
    meshes += PrintOf(piece.Find(GhostArrayName)) + PrintOf(piece.Find(GhostArrayName, true));
    for (const CellList& cells : piece.Cells)
      meshes += PrintOf(&cells.Connectivity);
    const NamedArrays named(leaf);
    for (const ArrayDescriptor& array : QuantitiesOf(leaf))
      arrays += ToBytes(array, named[array]->GetNumberOfTuples());
    places += PrintOf(piece.Points ? &*piece.Points : nullptr);
  }
  return {StoreKey::Of(meshes).Low, StoreKey::Of(arrays).Low, StoreKey::Of(places).Low};
}

vtkSmartPointer<vtkDataObject> BareMesh(vtkDataObject* data) {
  auto mesh = vtk::TakeSmartPointer(data->NewInstance());
  if (auto* blocks = vtkCompositeDataSet::SafeDownCast(data)) {
    auto* bare = vtkCompositeDataSet::SafeDownCast(mesh);
    bare->CopyStructure(blocks);
    const auto next = vtk::TakeSmartPointer(blocks->NewIterator());
    for (next->InitTraversal(); !next->IsDoneWithTraversal(); next->GoToNextItem())
      bare->SetDataSet(next, BareMesh(next->GetCurrentDataObject()));
    return mesh;
  }
  if (!vtkDataSet::SafeDownCast(data) && !vtkTable::SafeDownCast(data))
    throw InputError("The input has a ", data->GetClassName(),
                     ", and statistics take data sets and tables. Convert it to one.");
  mesh->ShallowCopy(data);
  mesh->GetFieldData()->Initialize();
  ForEachPlace(mesh, [](int, vtkDataSetAttributes* arrays) {
    for (int i = arrays->GetNumberOfArrays(); i-- > 0;)
      if (IsQuantity(arrays, arrays->GetArray(i)))
        arrays->RemoveArray(i);
  });
  return mesh;
}

} // namespace

bool CompareSteps(const StepPrints& a, double timeOfA, const StepPrints& b, double timeOfB,
                  const AccumulationRule& rule) {
  const std::string when =
      Text(" between the times ", std::setprecision(15), timeOfA, " and ", timeOfB);
  if (a[0] != b[0] || (a[2] != b[2] && !rule.MayMove))
    throw InputError("The mesh changes", when,
                     ", and statistics need a fixed one. Take them before the filter "
                     "that changes it, or resample to a fixed grid.");
  if (a[1] != b[1])
    throw InputError("The arrays change", when,
                     ". Keep those that all steps have, as with Pass Arrays.");
  return a[2] != b[2];
}

void TemporalAccumulator::Add(vtkDataObject* step, double time, Sample sample,
                              const AccumulationRule& rule) {
  const auto leaves = vtkCompositeDataSet::GetDataSets<vtkDataObject>(step);
  const StepPrints prints = PrintsOf(leaves);
  if (!Mesh) {
    Mesh = BareMesh(step);
    Time = time;
    Prints = prints;
    const auto meshes = vtkCompositeDataSet::GetDataSets<vtkDataObject>(Mesh);
    for (std::size_t i = 0; i < leaves.size(); ++i) {
      Leaf& leaf = Leaves.emplace_back(Leaf{meshes.at(i), {}});
      const NamedArrays named(leaves[i]);
      for (const auto& [array, partner] : OperandsOf(QuantitiesOf(leaves[i]), rule))
        leaf.Arrays.emplace_back(array, named[array]->GetNumberOfTuples(), rule, partner);
    }
  }
  Moved = CompareSteps(Prints, Time, prints, time, rule) || Moved;
  for (std::size_t i = 0; i < leaves.size(); ++i) {
    const NamedArrays named(leaves[i]);
    for (ArrayStatistics& sums : Leaves[i].Arrays) {
      const auto values = AsReals(named[sums.Of]);
      const auto partner = sums.Partner ? AsReals(named[*sums.Partner]) : values;
      sample.Values = values->GetVoidPointer(0);
      sample.Partner = partner->GetVoidPointer(0);
      sums.Add({sample});
    }
  }
}

vtkSmartPointer<vtkDataObject> TemporalAccumulator::Finish() {
  for (Leaf& leaf : Leaves) {
    std::map<vtkDataSetAttributes*, std::vector<DataArray>> results;
    for (ArrayStatistics& sums : leaf.Arrays) {
      vtkDataSetAttributes* arrays = PlaceOf(leaf.Mesh, sums.Of);
      for (const DataArray& result : ArrayStatistics(std::move(sums)).Finish(FlagsOf(arrays)))
        results[arrays].push_back(result);
    }
    for (const auto& [arrays, added] : results)
      AddArrays(added, arrays);
  }
  Leaves.clear();
  return Mesh;
}

} // namespace sluice
