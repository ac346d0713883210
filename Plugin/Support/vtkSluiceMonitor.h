/**
 * @class vtkSluiceMonitor
 * @brief Gathers what the GUI's panel shows from all ranks of the server.
 *
 * Collect and ClearCache are collective.
 */
#pragma once

#include "SluiceSupportModule.h"

#include <vtkAlgorithm.h>
#include <vtkWeakPointer.h>

#include <string>

class SLUICESUPPORT_EXPORT vtkSluiceMonitor : public vtkObject {
public:
  static vtkSluiceMonitor* New();
  vtkTypeMacro(vtkSluiceMonitor, vtkObject);

  /// May be null.
  void SetSource(vtkAlgorithm* source) { Source = source; }

  /// Finds the last run of the source, or else of the nearest algorithm before it that has one.
  void Collect();
  /// Empties, on each node, the disk tier of the source's reader, or else the default one.
  void ClearCache();
  /// JSON, on the first rank.
  const char* GetFindings() { return Findings.c_str(); }

private:
  vtkWeakPointer<vtkAlgorithm> Source;
  std::string Findings = "{}";
};
