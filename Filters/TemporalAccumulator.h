#pragma once

#include "Core/Analysis/ArrayStatistics.h"
#include "Core/Base/Error.h"
#include "Core/Parallel/Compartments.h"

#include <vtkDataObject.h>
#include <vtkSmartPointer.h>

namespace sluice {

/// Hashes of a step's mesh, of its list of arrays, and of its points' places.
using StepPrints = std::array<std::uint64_t, 3>;

/// The statistics so far of one rank's piece of any VTK data.
struct TemporalAccumulator {
  /// A data set or a table.
  struct Leaf {
    /// With its flags and identifiers, and no other arrays.
    vtkDataObject* Mesh;
    std::vector<ArrayStatistics> Arrays;
  };

  /// Throws InputError if the mesh or its arrays are not those of the first step.
  /// `sample` has all but the values.
  void Add(vtkDataObject* step, double time, Sample sample, const AccumulationRule& rule);
  /// Gives the mesh with the results, and frees the sums.
  vtkSmartPointer<vtkDataObject> Finish();

  /// Null before the first step. It owns the leaves' meshes.
  vtkSmartPointer<vtkDataObject> Mesh;
  std::vector<Leaf> Leaves;
  /// Of the first step.
  double Time = 0;
  StepPrints Prints{};
  /// A later step had its points elsewhere, which the rule allows.
  bool Moved = false;
};

/// Whether the points moved between the steps at two times. Throws InputError for any other change,
/// and for that unless the rule allows it.
bool CompareSteps(const StepPrints& a, double timeOfA, const StepPrints& b, double timeOfB,
                  const AccumulationRule& rule);

/// Collective: merges the compartments' accumulators, which must be of one size. A grid is left cut
/// over all ranks as a reader would cut it, and other data on the first compartment's. Throws the
/// same Error on all ranks.
void MergeAccumulators(const Compartments& teams, const AccumulationRule& rule,
                       TemporalAccumulator& accumulator);

} // namespace sluice
