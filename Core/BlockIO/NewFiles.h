#pragma once

#include "Core/Formats/FileHeader.h"
#include "sluice/BlockIO.h"

namespace sluice {

/// Makes a file at `draft` with room for `variables`, in the format that `name` ends in, and tells
/// where their bytes go. Throws InputError or IoError that names `name`.
FileHeader CreateFile(const std::string& name, const std::string& draft,
                      const std::vector<VariableDefinition>& variables);

/// Likewise for a NetCDF file with the attributes, dimensions and variables of `plan`, and the
/// `Values` of those that have any. It is NetCDF-4 if `asHdf5`.
FileHeader CreateNetCdf(const std::string& name, const std::string& draft, const FileHeader& plan,
                        bool asHdf5);

/// Replaces a global attribute of such a file with a text of the same length.
void ReplaceNetCdfText(const std::string& path, const std::string& attribute,
                       const std::string& text, bool asHdf5);

/// Makes an empty file at `draft`, where none may be yet. Throws IoError that names `name`.
void CreateEmptyFile(const std::string& name, const std::string& draft);

bool IsNetCdfName(const std::string& name);
bool IsHdf5Name(const std::string& name);

} // namespace sluice
