#pragma once

#include <optional>
#include <string>

namespace sluice {

/// How many of `to` make one of `from`; nothing if either is unknown or they measure different
/// things. Takes UDUNITS-2 syntax, and the usual spellings that it lacks or misreads.
std::optional<double> UnitFactor(const std::string& from, const std::string& to);

} // namespace sluice
