#pragma once

#include "Core/Output/Lineage.h"
#include "SluiceExecutiveModule.h"

class vtkAlgorithm;
class vtkMultiProcessController;
class vtkObjectBase;
class vtkSluiceReader;

namespace sluice {

/// All algorithms that an algorithm's output depends on.
class SLUICEEXECUTIVE_EXPORT Upstream {
public:
  struct Stage {
    vtkAlgorithm* Algorithm;
    /// Another loop through time lies between, and drives it.
    bool Nested;
  };

  /// `last` and all before it.
  explicit Upstream(vtkAlgorithm* last);

  const std::vector<Stage>& Stages() const { return All; }
  /// Ours; without those that are nested unless `nested`.
  std::vector<vtkSluiceReader*> Readers(bool nested) const;
  bool HasLoop() const;
  /// Some data is already spread over the ranks, as in situ, and cannot be read again.
  bool HasResidentData() const;

  /// Throws Error if one of our readers could not open its files, or if a filter would get only an
  /// on-demand reader's outline.
  void RequireWholeSteps() const;

  /// Tells the readers and the loops which time will be asked for after `now`, or that none will.
  void Expect(double now, std::optional<double> next) const;
  void GuessAgain() const;
  /// The starts of the lots in which to deal `times`, so that steps that share chunks stay
  /// together.
  std::vector<Index> LotsOf(const std::vector<double>& times, int compartments) const;

  /// The files that any of them reads, but for those of our reader of `except`.
  std::vector<std::string> Files(const DataSet* except = nullptr) const;
  /// Differs once one of our readers has found its files changed, or another's have changed.
  std::string Version() const;

  /// Gives `to` to each that has the controller `from`, or has one and does not tell which.
  void ReplaceController(vtkMultiProcessController* from, vtkMultiProcessController* to) const;

private:
  void Visit(vtkAlgorithm* algorithm, bool nested);
  /// The algorithms that are not ours, and the readers that those wrap.
  std::vector<vtkObjectBase*> Strangers() const;
  std::vector<std::string> FilesOfStrangers() const;

  std::vector<Stage> All;
};

/// Of the steps that a port puts out. `Origins` is left empty unless `withOrigins`.
SLUICEEXECUTIVE_EXPORT Lineage LineageOf(vtkAlgorithm* producer, int port, bool withOrigins);

} // namespace sluice
