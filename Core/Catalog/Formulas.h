#pragma once

// The reader's Formulas: variables that are computed from others, a box at a time.

#include "Core/Catalog/DataSet.h"

namespace sluice {

/// The names that formulas give.
std::vector<std::string> NamesOfFormulas(const std::vector<std::string>& formulas);

/// `arrays`, with each formula among them replaced by the names that it uses, and a derivative of
/// the vector by VectorName. Throws InputError.
std::vector<std::string> OperandsBehind(const std::vector<std::string>& arrays,
                                        const Selection& selection);

/// Adds a field for each formula to data that is complete otherwise, and sets a vector that has
/// such components. Throws InputError.
void AddFormulas(const Selection& selection, DataSet& data);

} // namespace sluice
