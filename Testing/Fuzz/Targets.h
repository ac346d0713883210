#pragma once

#include <map>
#include <string>

namespace sluice::fuzz {

/// Gives any bytes to a parser, and uses what comes of them. A refusal is caught; whatever else
/// goes wrong is a fault.
using Target = void (*)(const std::string& bytes);

/// By the names of their folders in Inputs/.
const std::map<std::string, Target>& Targets();

} // namespace sluice::fuzz
