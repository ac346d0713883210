#pragma once

#include <map>
#include <string>

namespace sluice {

/// The class that ParaView 5.11 has behind the same filter. Sluice's tables go by those names.
inline std::string ClassNameIn511(const std::string& name) {
  static const std::map<std::string, std::string> renamed{
      {"vtkAppendReduceFilter", "vtkReductionFilter"},
      {"vtkGenerateIds", "vtkIdFilter"},
      {"vtkPVCellCenters", "vtkCellCenters"},
      {"vtkPVFeatureEdges", "vtkFeatureEdges"},
      {"vtkPVGenerateGlobalIds", "vtkGenerateGlobalIds"},
      {"vtkPVGhostCellsGenerator", "vtkGhostCellsGenerator"},
  };
  const auto found = renamed.find(name);
  return found == renamed.end() ? name : found->second;
}

} // namespace sluice
