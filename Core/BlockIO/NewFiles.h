#pragma once

#include "Core/Catalog/FileHeader.h"
#include "sluice/BlockIO.h"

namespace sluice {

/// Makes a file at `draft` with room for `variables`, in the format that `name` ends in, and tells
/// where their bytes go. Throws InputError or IoError that names `name`.
FileHeader CreateFile(const std::string& name, const std::string& draft,
                      const std::vector<VariableDefinition>& variables);

} // namespace sluice
