#pragma once

#include "Core/Base/NumberType.h"

#include <hdf5.h>

#include <mutex>
#include <string>
#include <utility>

namespace sluice::hdf5 {

/// HDF5 is not thread-safe, so every call into it needs one of these alive. It also keeps the
/// library from printing errors, which we report ourselves.
class Lock {
public:
  Lock();
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
  ~Lock();

private:
  std::unique_lock<std::recursive_mutex> Held;
  H5E_auto2_t Printer = nullptr;
  void* PrinterData = nullptr;
};

/// Owns an HDF5 identifier of any kind. A failed call's result makes an invalid one.
class Handle {
public:
  Handle() = default;
  explicit Handle(hid_t id) : Id(id) {}
  Handle(Handle&& other) noexcept : Id(std::exchange(other.Id, -1)) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(Id, other.Id);
    return *this;
  }
  ~Handle();

  operator hid_t() const { return Id; }
  bool IsValid() const { return Id >= 0; }

private:
  hid_t Id = -1;
};

/// Throws InputError with the library's own account of its last failure.
[[noreturn]] void Fail(const std::string& path, const std::string& action);

/// Registers LZF and Zstandard decoders with HDF5, unless it has them.
void AddFilters();

/// Throws InputError.
Handle OpenForReading(const std::string& path, hid_t given = H5P_DEFAULT);

/// Reads a box of a dataset into the start of an array of `shape`. False if that failed.
bool ReadBox(hid_t dataset, const std::vector<std::int64_t>& start,
             const std::vector<std::int64_t>& count, const std::vector<std::int64_t>& shape,
             hid_t type, void* data);

/// Whether to ask for chunk addresses, which let threads read without the library. HDF5 1.10
/// walks the whole index for each, leaves out the user block, and mistakes newer kinds of index.
bool HasUsableAddresses(hid_t file, hid_t dataset, std::int64_t chunks);

/// The in-memory type of a numeric `type`.
hid_t NativeType(NumberType type);

} // namespace sluice::hdf5
