#pragma once

#include "InSitu/Data/Snapshot.h"

namespace sluice::insitu {

/// A grid with the arrays that SluiceReader makes of its file, as far as `script` names them:
/// components by themselves, and Vectors. No value is copied.
Snapshot AsRead(const Snapshot& given, const std::string& script);

} // namespace sluice::insitu
