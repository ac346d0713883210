#pragma once

// How Sluice's readers and filters start out when they are made with the mouse. Scripts and state
// files keep the properties' own defaults, and a trace records the difference.

class pqProxy;

namespace sluice {

/// For a proxy that the GUI has just made; it may be anyone's.
void SetGuiDefaults(pqProxy* created);

} // namespace sluice
