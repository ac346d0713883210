#pragma once

#include "InSitu/Analyses/Analysis.h"

#include <map>

namespace sluice::insitu {

struct StagingSettings {
  /// One of the two is 0.
  int RanksPerNode = 1;
  int Ranks = 0;
  /// Per node.
  Index BufferBytes = 1024 * MiB;
  bool SkipsWhenFull = false;
  /// Also a stager on the same node gets messages, and does not read the buffer itself.
  bool AlwaysSends = false;
  /// "file:line: key" of the count of stagers, for messages.
  std::string Place;
  /// Under `sluice run`: local disk per node for what the buffer has no room for, and where.
  std::optional<Index> SpillBytes;
  std::string SpillFolder;
};

/// What the calls of a program under `sluice run` do not tell.
struct RunSettings {
  std::map<std::string, std::vector<std::string>> Vectors;
  /// The variable that has the times; empty for one of the usual names.
  std::string Time;
  bool AtClose = false;
  Vector3 Origin{};
  std::optional<Vector3> Spacing;
  /// With either, variables of four dimensions are blocks: so many along each axis, or where this
  /// variable says.
  std::optional<Index3> BlockCounts;
  std::string BlockBounds;
};

/// One [[analysis]] of the file.
struct Task {
  std::string Type;
  /// "file:line".
  std::string Place;
  Index Every = 1;
  bool Staged = false;
  std::unique_ptr<Analysis> Work;

  /// Its data may never be dropped.
  bool Writes() const { return Type == "write"; }
};

struct Settings {
  bool Staged = false;
  StagingSettings Staging;
  RunSettings Run;
  std::vector<Task> Tasks;
  /// Where to write what was done, as JSON; or empty.
  std::string Summary;
};

/// Collective: the file's top level. Only the first rank reads it. Throws the same Error on all.
Keys ReadKeys(const Communicator& ranks, const std::string& path);

/// Takes all the keys that are not asked for yet. Throws InputError.
Settings ParseSettings(Keys& keys);

} // namespace sluice::insitu
