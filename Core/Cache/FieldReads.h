#pragma once

#include "Core/BlockIO/Plan.h"
#include "Core/Catalog/DataSet.h"

namespace sluice {

/// The requests that read some fields at one step. A staggered field takes one per term, and is
/// their mean.
class FieldReads {
public:
  /// All targets must lie `within`, if that is given.
  FieldReads(const DataSet& data, const std::vector<const Field*>& fields, Index step,
             const std::optional<Box>& within = {});

  std::size_t FieldCount() const { return Fields.size(); }
  const std::vector<Request>& Requests() const { return All; }

  /// Asks for the values of the `field`-th field. `target` may be empty.
  void Add(std::size_t field, const View& target);
  /// Completes the targets, once the requests are read.
  void Finish() const;

private:
  struct Mean {
    std::size_t Field;
    View Target;
    /// The first term is read into the target.
    std::vector<View> Others;
    std::shared_ptr<Buffer> Memory;
  };

  std::vector<const Field*> Fields;
  std::vector<std::size_t> FirstRequest;
  std::vector<Request> All;
  std::vector<Mean> Means;
};

} // namespace sluice
