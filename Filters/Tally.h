#pragma once

#include "Core/Analysis/Accumulator.h"
#include "Core/Base/Error.h"
#include "Core/Parallel/Compartments.h"
#include "Core/Parallel/Shuffle.h"

#include <vtkDataObject.h>
#include <vtkSmartPointer.h>

namespace sluice {

struct TallyRule {
  std::vector<Statistic> Wanted;
  bool Weighted = false;
  int Threads = 1;
  /// The grid is the files' own, and may be a nest that follows a storm.
  bool MayMove = false;
};

/// Hashes of a step's mesh, of its list of arrays, and of its points' places.
using StepPrints = std::array<std::uint64_t, 3>;

/// An array that statistics are taken of.
struct Tallied {
  /// One of vtkDataObject's attribute types.
  int Place = vtkDataObject::POINT;
  std::string Name;
  int Components = 1;
  Precision Type = Precision::Single;

  template <typename Archive>
  void serialize(Archive& archive) {
    archive(Place, Name, Components, Type);
  }
};

/// The statistics so far of one rank's piece of a mesh.
struct Tally {
  struct Sums {
    Tallied Of;
    Index Tuples;
    Accumulator Values;

    Sums(Tallied array, Index tuples, const TallyRule& rule);
  };
  /// A data set or a table.
  struct Leaf {
    /// With its flags and identifiers, and no other arrays.
    vtkDataObject* Mesh;
    std::vector<Sums> Arrays;
  };

  /// Throws InputError if the mesh or its arrays are not those of the first step.
  void Add(vtkDataObject* step, double time, double weight, const TallyRule& rule);
  /// Gives the mesh with the results, and frees the sums.
  vtkSmartPointer<vtkDataObject> Finish(const TallyRule& rule);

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
                  const TallyRule& rule);

/// Collective: sends parts of `from`, which lies on `held` and may be null, into `into`, which lies
/// on `wanted`.
void MergeMoves(const Communicator& ranks, const std::vector<Move>& moves, const Tally::Sums* from,
                const Box& held, Tally::Sums& into, const Box& wanted);

/// Collective: merges the compartments' tallies, which must be of one size. A grid is left cut over
/// all ranks as a reader would cut it, and other data on the first compartment's.
/// Throws the same Error on all ranks.
void MergeTallies(const Compartments& teams, const TallyRule& rule, Tally& tally);

} // namespace sluice
