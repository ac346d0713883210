#pragma once

namespace sluice {

/// Set by the GUI, for whatever work of this process shows progress. It stays until it is cleared.
bool& AbortRequested();

} // namespace sluice
