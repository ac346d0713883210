#pragma once

#include "Preload/Runs.h"

#include <map>
#include <string>

namespace sluice::preload {

/// A write in the queue: runs of a file, and their bytes one after the other.
struct Payload {
  const Run* First = nullptr;
  std::size_t Count = 0;
  const std::byte* Data = nullptr;
};

/// Writes to a file, merging short adjacent writes into long ones. After a failure it writes
/// nothing more.
class Merger {
public:
  /// `shared`: other ranks write to it too.
  void Open(const std::string& path, bool shared);
  void Write(const Payload& payload);
  /// Collective: each rank gets whole stripes from the others, and writes those. Runs must ascend.
  void WriteCollectively(MPI_Comm ranks, const Payload& payload);
  /// Writes what it has held back.
  void Flush();
  void Resize(Offset size);
  void Sync();
  void Close();

  /// The first errno.
  int Failure() const { return Error; }

private:
  void Add(Run run, const std::byte* data);
  /// The parts all lie in one stripe.
  void WriteStripe(Runs& parts, const std::byte* data);
  void Put(Offset start, const std::byte* data, Offset bytes);
  void Check(long result);

  int File = -1;
  bool Shared = false;
  int Error = 0;
  /// By their starts. None overlaps or touches another.
  std::map<Offset, std::vector<std::byte>> Held;
  Offset HeldBytes = 0;
  std::vector<std::byte> Assembled;
};

} // namespace sluice::preload
