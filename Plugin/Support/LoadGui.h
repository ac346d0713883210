#pragma once

#include "SluiceSupportModule.h"

namespace sluice {

/// In ParaView's GUI, loads the plugin with our Qt parts if it was built. So no server, batch job
/// or simulation ever loads Qt.
SLUICESUPPORT_EXPORT void LoadGui();

} // namespace sluice
