#include "Core/Catalog/Hdf5.h"

#include "Core/Base/Error.h"
#include "Core/Base/Strings.h"

namespace sluice::hdf5 {
namespace {
std::recursive_mutex Library;
}

Lock::Lock() : Held(Library) {
  H5Eget_auto2(H5E_DEFAULT, &Printer, &PrinterData);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

Lock::~Lock() {
  H5Eset_auto2(H5E_DEFAULT, Printer, PrinterData);
}

Handle::~Handle() {
  if (!IsValid())
    return;
  const Lock lock;
  H5Idec_ref(Id);
}

void Fail(const std::string& path, const std::string& action) {
  std::string cause;
  H5Ewalk2(
      H5E_DEFAULT, H5E_WALK_UPWARD,
      [](unsigned, const H5E_error2_t* error, void* data) {
        auto& text = *static_cast<std::string*>(data);
        // The deepest cause is the clearest, except for a missing filter.
        if (error->desc && (text.empty() || Contains(error->desc, "required filter")))
          text = error->desc;
        return herr_t{0};
      },
      &cause);
  const bool cutShort = Contains(cause, "truncated");
  throw InputError(path, ": cannot ", action, ": ",
                   cutShort ? "the file is cut short" : "HDF5 failed", " (", cause, "). ",
                   Contains(cause, "required filter")
                       ? "Install that filter, and set HDF5_PLUGIN_PATH."
                       : "If no job is still writing it, copy or write it again.");
}

Handle OpenForReading(const std::string& path) {
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  // A lock would keep the file's owner from writing it, and fails on some parallel file systems.
  H5Pset_file_locking(access, false, true);
  Handle file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access));
  if (!file.IsValid())
    Fail(path, "open it");
  return file;
}

hid_t NativeType(NumberType type) {
  const std::array types{H5T_NATIVE_INT8,  H5T_NATIVE_UINT8,  H5T_NATIVE_INT16, H5T_NATIVE_UINT16,
                         H5T_NATIVE_INT32, H5T_NATIVE_UINT32, H5T_NATIVE_INT64, H5T_NATIVE_UINT64,
                         H5T_NATIVE_FLOAT, H5T_NATIVE_DOUBLE};
  return types.at(static_cast<std::size_t>(type));
}

} // namespace sluice::hdf5
