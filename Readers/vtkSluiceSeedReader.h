#pragma once

/**
 * @class vtkSluiceSeedReader
 * @brief Reads a CSV file of seeds for the tracers, with their depths, dates and other columns.
 *
 * docs/drift.md describes the format.
 */

#include "Bridge/vtkSluiceAlgorithm.h"
#include "SluiceReadersModule.h"

class SLUICEREADERS_EXPORT vtkSluiceSeedReader : public vtkSluiceAlgorithm {
public:
  static vtkSluiceSeedReader* New();
  vtkTypeMacro(vtkSluiceSeedReader, vtkSluiceAlgorithm);

  sluiceSetMacro(FileName, const char*, FileName);
  const char* GetFileName() { return FileName.c_str(); }

protected:
  vtkSluiceSeedReader();

  int RequestInformation(vtkInformation*, vtkInformationVector**,
                         vtkInformationVector* outputs) override;
  int RequestData(vtkInformation*, vtkInformationVector**, vtkInformationVector* outputs) override;

private:
  std::string FileName;
};
