#pragma once

// For bindings to other languages, which find mistakes of their own.

#include "sluice.h"

#include <cstdint>
#include <string>

namespace sluice::insitu {

/// Treats the step that is open as if a part of it had been refused, and gives the status.
int Refuse(const std::string& reason);

/// How many numbers the cells take. Throws InputError.
std::int64_t ConnectivityLength(const sluice_cells& cells);

} // namespace sluice::insitu
