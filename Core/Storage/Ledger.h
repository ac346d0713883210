#pragma once

#include "Core/Storage/Store.h"

namespace sluice {

/// The running total of a store's bytes, locked against all other users while this object lives.
/// The total may be too high, as after a crash, but never too low; a full store is recounted.
/// Throws IoError.
class Ledger {
public:
  static constexpr const char* EntrySuffix = ".entry";
  static constexpr const char* DraftSuffix = ".draft";

  explicit Ledger(std::string folder);

  std::int64_t Used() const { return Total; }
  /// Books `size` bytes, evicting to stay within `capacity`. False if that cannot be done.
  bool Reserve(std::int64_t size, std::int64_t capacity);
  /// Recounts, and removes dead drafts and the least recently used entries beyond `size` bytes.
  void Shrink(std::int64_t size);

  /// What is in `folder` now. Takes no lock.
  static StoreStatus Count(const std::string& folder);

private:
  void Save() const;

  std::string Folder;
  File TotalFile;
  std::int64_t Total = 0;
};

} // namespace sluice
