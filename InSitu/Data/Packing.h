#pragma once

// Serializes a snapshot with its arrays into contiguous memory. Only the same build can read it.

#include "InSitu/Data/Snapshot.h"

namespace sluice::insitu {

class Packing {
public:
  /// `data` must outlive this.
  explicit Packing(const Snapshot& data);

  Index Bytes() const { return Size; }
  /// `to` has room for Bytes, and is aligned for any number.
  void WriteTo(std::byte* to) const;
  /// The same in memory of its own.
  Buffer ToBuffer() const;

private:
  const Snapshot& Data;
  std::string Header;
  Index Size = 0;
};

/// The result points into `packed`.
Snapshot Unpack(std::byte* packed);

} // namespace sluice::insitu
