#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string>
#include <vector>

// Each command takes its parsed options, prints to standard output, and throws Error.
namespace sluice {

void PrintEnvironment(bool asJson);

void ShowInfo(const std::vector<std::string>& names, bool asJson);

/// Shows the size of the disk cache, or empties it.
void RunCache(const std::string& directory, bool clear, bool asJson);

void RunCalibration(const std::string& folder, const std::string& output, bool asJson);

/// 0 means what this machine has.
struct PlanOptions {
  std::vector<std::string> Files;
  std::vector<std::string> Arrays;
  std::string Job = "statistics";
  std::string Profile;
  int Ranks = 1;
  int RanksPerNode = 0;
  int CoresPerNode = 0;
  int BudgetMiB = 0;
};
void ShowPlan(const PlanOptions& options, bool asJson);

struct PackOptions {
  std::vector<std::string> Files;
  std::string Output;
  std::string Layout = "flow";
  int BlockSize = 16;
  std::string Profile;
  std::vector<std::string> Arrays;
  std::vector<std::string> Vector;
  std::vector<std::string> Indices;
  std::string LandMask = "Auto";
  /// 0 means automatic.
  int BudgetMiB = 0;
  bool Quiet = false;
};
/// Under an MPI launcher, the ranks share the work.
void RunPack(const PackOptions& options, bool asJson);

/// Becomes the program, under the preload library. It returns only by throwing.
void RunProgram(const std::string& config, std::vector<std::string> command);

void PrintJson(const nlohmann::json& json);

} // namespace sluice
