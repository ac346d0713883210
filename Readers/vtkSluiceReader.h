/**
 * @class vtkSluiceReader
 * @brief Reads series of gridded files, whole or block by block as Sluice's filters ask for it.
 *
 * Plugin/Reader.xml and docs/reference.md describe the properties.
 */
#pragma once

#include "Bridge/vtkSluiceAlgorithm.h"
#include "Core/Jobs/ColumnPlaces.h"
#include "Core/Jobs/FileSource.h"
#include "SluiceReadersModule.h"

#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkStringArray.h>

class vtkDataSet;

class SLUICEREADERS_EXPORT vtkSluiceReader : public vtkSluiceAlgorithm {
public:
  static vtkSluiceReader* New();
  vtkTypeMacro(vtkSluiceReader, vtkSluiceAlgorithm);

  /// For File > Open. It refuses only what has no extension and no data of ours.
  static int CanReadFile(const char* name);
  sluiceListMacro(FileName, FileNames, const char*, Settings.FileNames);
  /// Scans the files again.
  void Reload();

  int GetNumberOfPointArrays() { return static_cast<int>(Data.Arrays().size()); }
  const char* GetPointArrayName(int index);
  int GetPointArrayStatus(const char* name);
  /// Once any status is set, arrays that have none are off.
  void SetPointArrayStatus(const char* name, int status);
  void ClearPointArrayStatus() { Assign(Settings.ArrayStatus, decltype(Settings.ArrayStatus)()); }
  /// "Auto", then the grids' names.
  vtkStringArray* GetGridNames();
  /// Whether the files have several grids, several levels, longitudes and latitudes, and time.
  int* GetTraits() VTK_SIZEHINT(4) { return (Traits = Data.Traits()).data(); }

  sluiceListMacro(VectorComponent, VectorComponents, const char*, Settings.VectorComponents);
  sluiceListMacro(Index, Indices, const char*, Settings.Indices);
  sluiceListMacro(Formula, Formulas, const char*, Settings.Choice.Formulas);
  sluiceSetMacro(LandMask, const char*, Settings.Choice.LandMask);
  sluiceSetMacro(Grid, const char*, Settings.Choice.Grid);
  sluiceSetMacro(VectorBasis, int, Settings.Choice.VectorBasis);
  sluiceSet6Macro(Bounds, double, Settings.Choice.Bounds);
  sluiceSet2Macro(TimeRange, double, Settings.Choice.TimeRange);
  sluiceSet3Macro(Stride, int, Settings.Choice.Stride);
  sluiceSetMacro(SphericalCoordinates, int, Settings.Choice.Spherical);
  sluiceSetMacro(CloseSeam, int, Settings.Choice.ClosesSeam);
  sluiceSetMacro(VerticalCoordinate, int, Settings.Choice.Heights);
  sluiceSetMacro(CoordinateSystem, int, Settings.Choice.System);
  sluiceSetMacro(VerticalScale, double, Settings.Choice.VerticalScale);
  vtkSetMacro(Loading, int);
  vtkSetMacro(ShowOverview, int);
  vtkGetMacro(ShowOverview, int);
  /// A line for the GUI on how the data is loaded; empty if it is whole.
  const char* GetStatus();
  vtkSetMacro(MemoryBudget, int);
  vtkSetMacro(CacheSize, int);
  vtkSetMacro(BlockSize, int);
  sluiceSetMacro(DiskCache, int, Settings.Cache.Disk);
  sluiceSetMacro(CacheDirectory, const char*, Settings.Cache.Directory);

#ifndef __VTK_WRAP__
  /// What a filter gets from the reader.
  struct Supply {
    const sluice::FileSource& Files;
    std::shared_ptr<sluice::BlockCache> Cache;
    /// The step last put out, and those of its values that this rank has in memory.
    sluice::Index Step;
    std::vector<sluice::FieldView> Loaded;
  };
  /// Looks at the files again first, so that nothing stale is served. Throws sluice::Error.
  Supply GetSupply();
  /// For a filter that reads any steps itself, and does not run the reader: its files, of which
  /// Refresh or Hold has had a look. The reader's warnings go to the cache's report.
  const sluice::FileSource& GetSeries();
  /// Collective: has the files scanned again if any has changed. Each rank looks at a share.
  void Refresh(const sluice::Communicator& ranks);
  /// Collective. Makes all ranks see the files as they are now, by those of the steps at `times`,
  /// or by all if those are no times of its own. Until Release, a change is then an error: a run
  /// through time must not mix two versions of a file. Throws the same sluice::Error on all ranks,
  /// and then holds nothing.
  void Hold(const sluice::Communicator& ranks, const std::vector<double>& times);
  void Release() {
    --Data.Holds;
  }

  /// As the pipeline last found things. Null if the files or the settings were of no use.
  std::shared_ptr<sluice::BlockCache> GetCache() const {
    return Valid ? Data.Cache() : nullptr;
  }
  /// Throws the sluice::Error that says why, if they were.
  void RequireValid() const;
  /// As FileSource::Whole.
  std::shared_ptr<const sluice::DataSet> GetWhole() const {
    return Data.Whole(Settings);
  }
  /// Equal on ranks that have found the same in the files.
  const std::string& GetSignature() const {
    return Data.Signature();
  }
  bool IsOnDemand() const override {
    return OnDemand;
  }
  std::shared_ptr<sluice::GridSource> GetGrid() override;
  /// Whether a result of so many bytes for each point is to be on demand too.
  bool LeavesOnDemand(sluice::Index pointBytes) const;
  std::vector<std::string> GetFiles() const {
    return Data.Paths();
  }

  /// The reader that feeds `filter`'s first input, or null if another algorithm does.
  static vtkSluiceReader* Feeding(vtkAlgorithm* filter);
  /// If that input is on demand: its grid, with the files looked at again, and the step that it
  /// stands for. Else the grid is null. Throws sluice::Error.
  static std::pair<std::shared_ptr<sluice::GridSource>, sluice::Index>
  OnDemandInputOf(vtkAlgorithm* filter);
  /// Of the reader that feeds it, perhaps through results that are on demand: closes its files, and
  /// moves its figures and warnings to `report`.
  static void EndRunOf(vtkAlgorithm* filter, sluice::Report& report);
#endif

protected:
  vtkSluiceReader();

  int RequestDataObject(vtkInformation*, vtkInformationVector**, vtkInformationVector*) override;
  int RequestInformation(vtkInformation*, vtkInformationVector** inputs,
                         vtkInformationVector* outputs) override;
  int RequestData(vtkInformation*, vtkInformationVector** inputs,
                  vtkInformationVector* outputs) override;

private:
  enum LoadingModes { FULL, ON_DEMAND, AUTO };

  void Open();
  void ChooseLoading();
  void RequirePromised() const;
  static vtkSluiceReader* Serving(vtkAlgorithm* filter);
  void Load(vtkInformation* request, vtkDataSet* output);
  void DropLoaded();

  sluice::ReaderSettings Settings;
  int Loading = AUTO;
  int ShowOverview = 0;
  int MemoryBudget = 0;
  int CacheSize = 0;
  int BlockSize = 0;

  sluice::FileSource Data;
  std::shared_ptr<sluice::GridSource> Grid;
  /// The files and settings could be used when the pipeline last asked.
  bool Valid = false;
  /// Why not, and whether that is to be said only once data is asked for.
  std::exception_ptr Refusal;
  bool Untold = false;
  /// The output that the pipeline was promised.
  bool OnDemand = false;
  int DataType = VTK_IMAGE_DATA;
  std::shared_ptr<const sluice::DataSet> Promised;
  /// Why a step cannot be loaded whole; on demand, until the user is told.
  std::string Notice;
  std::string Status;
  double Time = -INFINITY;
  sluice::ColumnPlaces Places;
  vtkNew<vtkStringArray> GridNames;
  std::array<int, 4> Traits{};
  /// The values last put out, with what keeps them alive and what they came through.
  std::vector<sluice::FieldView> Loaded;
  vtkNew<vtkPointData> LoadedArrays;
  std::weak_ptr<sluice::BlockCache> LoadedFrom;
};
