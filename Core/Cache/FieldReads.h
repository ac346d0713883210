#pragma once

#include "Core/BlockIO/Plan.h"
#include "Core/Catalog/DataSet.h"

namespace sluice {

/// The requests that read some fields at one step, and what makes the fields of their results. A
/// staggered field takes one per term, and is their mean. A land mask takes one for all fields. A
/// derived field takes those of its inputs.
class FieldReads {
public:
  /// All targets must lie `within`, if that is given.
  FieldReads(const DataSet& data, const std::vector<const Field*>& fields, Index step,
             const std::optional<Box>& within = {});

  std::size_t FieldCount() const { return Fields.size(); }
  /// How many of them are not derived.
  std::size_t StoredCount() const {
    return std::count_if(Fields.begin(), Fields.end(),
                         [](const Field* field) { return !field->Derived; });
  }
  const std::vector<Request>& Requests() const { return All; }

  /// Asks for the values of the `field`-th field. `target` may be empty.
  void Add(std::size_t field, const View& target);

  /// Completes the targets, once the requests are read.
  void Finish(int threads = 1) const;

private:
  /// A target that needs more than its own request.
  struct Composite {
    const Field* Of;
    /// By term and then by slot. The first is the target.
    std::vector<View> Parts;
  };

  /// One call of a Derivation.
  struct Computation {
    const Derivation* By;
    Box Extent;
    /// More than that of those that make its inputs.
    int Depth;
    std::vector<View> Inputs;
    std::vector<View> Outputs;
  };

  /// The variable, the shift, whether it is one layer, and how far it reaches.
  using MaskKey = std::tuple<const Series*, Index3, bool, Index3>;
  static MaskKey KeyOf(const Mask& mask) {
    return {mask.Stored.Of.get(), mask.Shift, mask.Flat, mask.Beyond};
  }

  void AddStored(const Field& own, const View& target);
  /// Gives the depth of its computation.
  int AddDerived(const Field& field, const View& target);
  View Allocate(const Box& box, Precision type);
  View Allocate(std::size_t request, const Box& box, Precision type);
  void AddMasks(const std::vector<Mask>& masks, const Box& box);
  /// Sets `values` to `land` where one of the masks has that.
  void ApplyMasks(const std::vector<Mask>& masks, const View& values, double land) const;
  void Average(const Composite& composite) const;
  void Complete(const Composite& composite) const;

  const DataSet* Data;
  Index Step;
  std::vector<const Field*> Fields;
  std::map<const Field*, std::size_t> FirstRequest;
  std::map<MaskKey, std::size_t> MaskRequests;
  std::vector<Request> All;

  std::vector<Composite> Composites;
  /// Each after those that make its inputs; and the last one's place, by derivation and box.
  std::vector<Computation> Computations;
  std::map<std::tuple<const Derivation*, Index3, Index3>, std::size_t> LastComputation;
  /// By request and box.
  std::map<std::tuple<std::size_t, Index3, Index3>, View> MaskValues;
  std::vector<std::shared_ptr<void>> Memory;
  /// What has been allocated, and what is left at the end of the last of `Memory`.
  std::size_t TakenBytes = 0;
  std::byte* Free = nullptr;
  std::size_t FreeBytes = 0;
};

} // namespace sluice
