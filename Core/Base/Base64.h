#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace sluice {

/// Nothing unless `text` is whole groups of four letters.
std::optional<std::string> DecodeBase64(std::string_view text);

} // namespace sluice
