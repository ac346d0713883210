#pragma once

#include "Core/Output/Provenance.h"
#include "SluiceExecutiveModule.h"

#include <functional>

class vtkAlgorithm;
class vtkMultiProcessController;
class vtkObjectBase;
class vtkSluiceCompartmentPipeline;
class vtkSluiceReader;

namespace sluice {

struct AlgorithmTraits;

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
  /// The algorithm for which all ranks must be one compartment, or null. A user who gives a size
  /// vouches for those that we do not know.
  vtkObjectBase* Unsplittable(bool sizeIsGiven) const;
  /// One that may give another result on pieces than on a whole step, or null.
  vtkObjectBase* NeedingWhole() const;
  /// The first update may give another step than it asks for, and a second one is right.
  bool NeedsSecondUpdate() const;
  /// How many must be asked for, so that a piece is right up to its edges.
  int GhostLevels() const;

  /// Throws Error if one of our readers could not open its files, or if a filter would get only an
  /// on-demand reader's outline.
  void RequireWholeSteps() const;

  /// Tells the readers and the loops which time will be asked for after `now`, or that none will.
  void Expect(double now, std::optional<double> next) const;
  void GuessAgain() const;
  /// The starts of the lots in which to deal `times`, so that steps that share chunks stay
  /// together.
  std::vector<Index> LotsOf(const std::vector<double>& times, int compartments) const;

  /// The files that any of them is known to read.
  std::vector<std::string> Files() const;
  /// Differs once one of our readers has found its files changed, or another's have changed.
  std::string Version() const;

  /// Gives `to` to each that has the controller `from`, or has one and does not tell which.
  void ReplaceController(vtkMultiProcessController* from, vtkMultiProcessController* to) const;

private:
  void Visit(vtkAlgorithm* algorithm, bool nested);
  vtkObjectBase* Find(const std::function<bool(const AlgorithmTraits&)>& matches) const;
  /// The algorithms that are not ours, and the readers that those wrap.
  std::vector<vtkObjectBase*> ForeignAlgorithms() const;
  std::vector<std::string> ForeignFiles() const;

  std::vector<Stage> All;
};

/// Null unless the algorithm runs its input through time.
vtkSluiceCompartmentPipeline* LoopOf(vtkAlgorithm* algorithm);

/// The algorithm, and then the reader that it wraps, as a reader of file series does.
SLUICEEXECUTIVE_EXPORT std::vector<vtkObjectBase*> WithInnerReaders(vtkAlgorithm* algorithm);

/// Of the steps that a port puts out. `Origins` is left empty unless `withOrigins`.
SLUICEEXECUTIVE_EXPORT Provenance ProvenanceOf(vtkAlgorithm* producer, int port, bool withOrigins);

} // namespace sluice
