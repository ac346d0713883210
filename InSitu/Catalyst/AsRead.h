#pragma once

#include "InSitu/Data/Snapshot.h"

namespace sluice::insitu {

/// For a Catalyst script that was made with SluiceReader: adds the arrays that the reader would
/// offer and that `script` names, which are single components and Vectors. No value is copied.
Snapshot AsRead(const Snapshot& given, const std::string& script);

} // namespace sluice::insitu
