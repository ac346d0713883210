#pragma once

#include "Core/Catalog/Catalog.h"

namespace sluice {

/// The catalogs of some files: one; or one for each member of an ensemble, if the reader's Indices
/// ask for their mean or their standard deviation.
class Members {
public:
  /// As for a Catalog. Throws InputError.
  Members(const HeaderList& files, std::vector<std::string> indices,
          const std::vector<std::string>& vectorComponents);

  const Catalog& First() const { return All.front(); }
  /// Formulas are evaluated for each member, before the members are pooled. Throws InputError.
  DataSet Select(const Selection& selection) const;

private:
  std::vector<Catalog> All;
  /// What is pooled, and whether to its deviation. Empty if nothing is.
  std::string Dimension;
  bool Spread = false;
};

} // namespace sluice
