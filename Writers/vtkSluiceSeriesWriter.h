/**
 * @class vtkSluiceSeriesWriter
 * @brief Writes every step of its input through time compartments, as .pvd, NetCDF or HDF5.
 *
 * Plugin/TimeSeries.xml and docs/series.md describe the properties and the files.
 */
#pragma once

#include "Bridge/vtkSluiceAlgorithm.h"
#include "SluiceWritersModule.h"

class SLUICEWRITERS_EXPORT vtkSluiceSeriesWriter : public vtkSluiceAlgorithm {
public:
  static vtkSluiceSeriesWriter* New();
  vtkTypeMacro(vtkSluiceSeriesWriter, vtkSluiceAlgorithm);

  vtkSetStdStringFromCharMacro(FileName);
  vtkSetMacro(CompartmentSize, int);
  vtkSetMacro(Resume, int);
  vtkSetMacro(CompressionLevel, int);
  /// Stands for the settings upstream. Steps that were written under another are not resumed.
  vtkSetStdStringFromCharMacro(Recipe);
  /// The files that the other readers' proxies name. Not all of those readers can be asked.
  sluiceListMacro(InputFile, InputFiles, const char*, InputFiles);
  /// For a script: prints a progress bar, and leaves an error for the script to raise.
  vtkSetMacro(Scripted, int);

  /// Collective.
  void Write();
  /// Why the last run failed; empty if it did not.
  const char* GetFailure() { return Failure.c_str(); }

protected:
  vtkSluiceSeriesWriter();

  int FillInputPortInformation(int port, vtkInformation* information) override;
  int RequestData(vtkInformation*, vtkInformationVector**, vtkInformationVector*) override;

private:
  /// Collective.
  void Save(const sluice::Communicator& ranks, sluice::Report& report);

  std::string FileName;
  int Resume = 0;
  int CompressionLevel = 0;
  std::string Recipe;
  int CompartmentSize = 0;
  std::vector<std::string> InputFiles;
  int Scripted = 0;
  std::string Failure;
};
