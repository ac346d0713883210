#include "Core/Formats/Hdf5.h"

#include "Core/Base/Error.h"
#include "Core/Base/Strings.h"

namespace sluice::hdf5 {
namespace {
std::recursive_mutex Library;
/// Only the outermost lock calls the library, since each call clears its stack of errors.
int LockDepth = 0;

std::string CauseOfFailure() {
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
  return cause;
}

} // namespace

Lock::Lock() : Held(Library) {
  if (LockDepth++ > 0)
    return;
  H5Eget_auto2(H5E_DEFAULT, &Printer, &PrinterData);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

Lock::~Lock() {
  if (--LockDepth == 0)
    H5Eset_auto2(H5E_DEFAULT, Printer, PrinterData);
}

Handle::~Handle() {
  if (!IsValid())
    return;
  const Lock lock;
  // Every call clears the stack of errors, which Fail may be about to read.
  const hid_t errors = H5Eget_current_stack();
  H5Idec_ref(Id);
  H5Eset_current_stack(errors);
}

void Fail(const std::string& path, const std::string& action) {
  const std::string cause = CauseOfFailure();
  const bool cutShort = Contains(cause, "truncated");
  throw InputError(path, ": cannot ", action, ": ",
                   cutShort ? "the file is cut short" : "HDF5 failed", " (", cause, "). ",
                   Contains(cause, "required filter")
                       ? "Install that filter, and set HDF5_PLUGIN_PATH."
                       : "If no job is still writing it, copy or write it again.");
}

bool ReadBox(hid_t dataset, const std::vector<std::int64_t>& start,
             const std::vector<std::int64_t>& count, const std::vector<std::int64_t>& shape,
             hid_t type, void* data) {
  if (count.empty())
    return H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, data) >= 0;
  using Sizes = std::vector<hsize_t>;
  const Sizes sizes(count.begin(), count.end());
  const Handle stored(H5Dget_space(dataset));
  const Handle memory(H5Screate_simple(static_cast<int>(shape.size()),
                                       Sizes(shape.begin(), shape.end()).data(), nullptr));
  return H5Sselect_hyperslab(stored, H5S_SELECT_SET, Sizes(start.begin(), start.end()).data(),
                             nullptr, sizes.data(), nullptr) >= 0 &&
         H5Sselect_hyperslab(memory, H5S_SELECT_SET, Sizes(shape.size()).data(), nullptr,
                             sizes.data(), nullptr) >= 0 &&
         H5Dread(dataset, type, memory, stored, H5P_DEFAULT, data) >= 0;
}

bool HasUsableAddresses(hid_t file, hid_t dataset, std::int64_t chunks) {
  constexpr std::int64_t mostChunks = 4096;
  hsize_t userBlock = 0;
  H5D_chunk_index_t index = H5D_CHUNK_IDX_NTYPES;
  H5Pget_userblock(Handle(H5Fget_create_plist(file)), &userBlock);
  H5Dget_chunk_index_type(dataset, &index);
  return chunks <= mostChunks && userBlock == 0 && index == H5D_CHUNK_IDX_BTREE;
}

Handle OpenForReading(const std::string& path, hid_t given) {
  AddFilters();
  const Handle access(given == H5P_DEFAULT ? H5Pcreate(H5P_FILE_ACCESS) : H5Pcopy(given));
  // A lock would keep the file's owner from writing it, and fails on some parallel file systems.
  H5Pset_file_locking(access, false, true);
  hid_t id = H5Fopen(path.c_str(), H5F_ACC_RDONLY, access);
  // A script or another reader has it open in the same library, and all must lock alike.
  if (id < 0 && Contains(CauseOfFailure(), "locking flag values don't match"))
    id = H5Fopen(path.c_str(), H5F_ACC_RDONLY, given);
  Handle file(id);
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
