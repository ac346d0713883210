#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string>
#include <vector>

// Each command takes its parsed options, prints to standard output, and throws Error.
namespace sluice {

void PrintEnvironment(bool asJson);

void ShowInfo(const std::vector<std::string>& names, bool asJson);

void ShowCache(const std::string& directory, bool asJson);
void ClearCache(const std::string& directory, bool asJson);

void PrintJson(const nlohmann::json& json);

} // namespace sluice
