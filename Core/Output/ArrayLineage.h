#pragma once

#include "Core/Model/DataArray.h"
#include "Core/Output/Provenance.h"

namespace sluice {

/// An array, understood by its name as what Sluice's filters have made of one of the source's.
struct ArrayLineage {
  ArrayLineage(const ArrayDescriptor& array, const Provenance& provenance);

  /// Its CF attributes, for one of the `Fields`: units, names and cell methods.
  Attributes Describe(const Field& field) const;

  /// Per component; empty if the source has no such array.
  std::vector<const Field*> Fields;
  bool IsVector = false;
  /// What follows the source's name in its own.
  std::string Suffix;

private:
  /// One filter's work.
  struct Operation {
    /// Its suffix, less the underscore.
    std::string Word;
    Reduction By;
    /// Of a covariance or a correlation: the name and the units of the second array.
    std::string Partner;
    std::string PartnerUnits;
  };

  /// For an array that the first `stages` of the provenance's reductions have made.
  ArrayLineage(const std::string& name, const Provenance& provenance, std::size_t stages);
  void Apply(const Operation& operation, Attributes& attributes) const;

  /// In the order in which they were done.
  std::vector<Operation> Operations;
  /// That of the time in a trend.
  std::string TimeUnit;
};

} // namespace sluice
