#pragma once

#include "InSitu/Analyses/Analysis.h"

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
  std::vector<Task> Tasks;
  /// Where to write what was done, as JSON; or empty.
  std::string Summary;
};

/// Collective: the file's top level. Only the first rank reads it. Throws the same Error on all.
Keys ReadKeys(const Communicator& ranks, const std::string& path);

/// Takes all the keys that are not asked for yet. Throws InputError.
Settings ParseSettings(Keys& keys);

} // namespace sluice::insitu
