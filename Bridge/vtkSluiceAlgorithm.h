/**
 * @class vtkSluiceAlgorithm
 * @brief The base of Sluice's readers, filters and writers: errors, progress and the report.
 *
 * The macros below define setters that store a property straight in a job's settings, so that its
 * default is defined only in Core.
 */
#pragma once

#include "Core/Base/EventLog.h"
#include "Core/Base/Report.h"
#include "Core/Model/Piece.h"
#include "Core/Parallel/Communicator.h"
#include "SluiceBridgeModule.h"

#include <vtkDataObjectAlgorithm.h>

#include <utility>

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses)
#define sluiceSetMacro(Name, Type, to) void Set##Name(Type a) { Assign(to, a); }
#define sluiceSet2Macro(Name, Type, to) void Set##Name(Type a, Type b) { AssignEach(to, a, b); }
#define sluiceSet3Macro(Name, Type, to) \
  void Set##Name(Type a, Type b, Type c) { AssignEach(to, a, b, c); }
#define sluiceSet6Macro(Name, Type, to) \
  void Set##Name(Type a, Type b, Type c, Type d, Type e, Type f) { AssignEach(to, a, b, c, d, e, f); }
#define sluiceListMacro(One, Many, Type, to) \
  void Add##One(Type a) { Append(to, a); Modified(); } \
  void Clear##Many() { to.clear(); Modified(); }
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on

#ifndef __VTK_WRAP__
namespace sluice {
class GridSource;
class StandIn;
} // namespace sluice
#endif

class SLUICEBRIDGE_EXPORT vtkSluiceAlgorithm : public vtkDataObjectAlgorithm {
public:
  vtkAbstractTypeMacro(vtkSluiceAlgorithm, vtkDataObjectAlgorithm);

  /// The figures of the last run, as JSON.
  const char* GetReport() { return Json.c_str(); }
  /// Collective: makes that report, with each rank's own figures.
  void CollectReport();

#ifndef __VTK_WRAP__
  /// All steps of its output, for a filter that takes them tile by tile and does not run it. Null
  /// if it cannot give that. Throws sluice::Error.
  virtual std::shared_ptr<sluice::GridSource> GetGrid() {
    return nullptr;
  }
  /// Its output is only a stand-in.
  virtual bool IsOnDemand() const {
    return false;
  }
  /// It takes its own input by tiles, even if its output is loaded.
  virtual bool WorksByTiles() const {
    return IsOnDemand();
  }
  /// Set by a writer that comes next. A filter that can make its output in parts then leaves that
  /// empty, and puts the way to make it here.
  sluice::PartMaker* Deferred = nullptr;
  /// The algorithm that feeds `filter`'s first input, if that is one of ours; and its grid.
  static vtkSluiceAlgorithm* Before(vtkAlgorithm* filter);
  static std::shared_ptr<sluice::GridSource> GridBefore(vtkAlgorithm* filter);
  /// For a filter that takes nothing else. Throws InputError that ends with the `advice`.
  static std::shared_ptr<sluice::GridSource> RequireGridBefore(vtkAlgorithm* filter,
                                                               const char* advice = "");
#endif

  int ComputePipelineMTime(vtkInformation* request, vtkInformationVector** inputs,
                           vtkInformationVector* outputs, int port, vtkMTimeType* time) override;

protected:
  /// `outputClass` is the name of the output's class, or of its base.
  explicit vtkSluiceAlgorithm(const char* outputClass);

#ifndef __VTK_WRAP__
  /// Its output while that is on demand.
  const std::shared_ptr<sluice::StandIn> Substitute;
#endif

  int FillOutputPortInformation(int port, vtkInformation* information) override;
  /// For RequestDataObject: makes the output a data object of a VTK type.
  void SetOutputType(int dataType);
  /// The name of the first array to process; empty if none is chosen.
  std::string GetArrayName();

  /// False if `work` throws. That becomes a VTK error, empties the output, and stops writers.
  bool Attempt(const std::function<void()>& work);
  /// Shows the progress, from 0 to 1. Throws sluice::Aborted if the user has asked to stop.
  void ShowProgress(double share);
  /// Ends a run: keeps its figures for `sluice.report` and the GUI, and shows its warnings. Given
  /// `ranks`, it is collective and makes the report at once.
  void Publish(sluice::Report& report, sluice::ActivityLog& clock,
               const sluice::Communicator* ranks = nullptr);

  template <typename To, typename From>
  void Assign(To& setting, const From& value) {
    if (const auto next = static_cast<To>(value); std::exchange(setting, next) != next)
      Modified();
  }
  void Assign(std::string& setting, const char* text) {
    Assign(setting, std::string(text ? text : ""));
  }
  template <typename Array, typename... From>
  void AssignEach(Array& setting, From... values) {
    Assign(setting, Array{static_cast<typename Array::value_type>(values)...});
  }
  static void Append(std::vector<double>& list, double value) {
    list.push_back(value);
  }
  static void Append(std::vector<std::string>& list, const char* text) {
    if (text && *text)
      list.emplace_back(text);
  }

private:
  const char* const OutputClass;
  sluice::Figures LastRun;
  std::string Json = sluice::SummarizeRanks({}, {});
  /// Since the progress was last shown in this run.
  std::optional<sluice::Stopwatch> SinceShown;
};
