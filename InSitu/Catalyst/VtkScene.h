#pragma once

#include "InSitu/Data/Scene.h"

#include <vtkDataObject.h>
#include <vtkSmartPointer.h>

class vtkDataArray;
class vtkDataSet;

namespace sluice::insitu {

/// A snapshot as VTK's data. It shares the simulation's arrays where VTK can, so it must be let go
/// of, with all that shares its arrays, before they change.
class VtkScene {
public:
  /// Collective. With `centres`, and all fields on cells, a grid is that of their centres. Throws
  /// the same Error on all ranks.
  VtkScene(Scene& scene, bool centres, std::optional<Index> ghostLevels);
  VtkScene(const VtkScene&) = delete;
  /// Arrays that a pipeline still holds are left as zeros, and not as memory that is gone.
  ~VtkScene();

  vtkSmartPointer<vtkDataObject> Data;
  /// The points of a grid with no levels.
  Box Whole;
  /// Of fields, on this rank.
  Index CopiedBytes = 0;

private:
  vtkSmartPointer<vtkDataArray> Wrap(const std::string& name, const Array& array);
  void AddFields(const std::vector<Array>& arrays, bool centred, vtkDataSet* to);
  void MakeGrid(bool centred, Index ghostLevels);
  void MakeLevels();
  void MakeCurvilinear();
  void MakeCells();
  vtkSmartPointer<vtkDataSet> PieceOf(const Part& part);

  Scene& Source;
  const MeshForm& Form;

  Scratch Memory;
  std::vector<vtkSmartPointer<vtkDataArray>> Lent;
};

} // namespace sluice::insitu
