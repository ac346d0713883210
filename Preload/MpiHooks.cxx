// MPI's start, and the MPI-IO by which PnetCDF and parallel HDF5 write and read their files.

#include "InSitu/Watch/Environment.h"
#include "Preload/MpiCounts.h"
#include "Preload/Process.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cstring>

namespace sluice::preload {
namespace {

int StartMpi(int* count, char*** arguments, int wanted, int* given) {
  const bool threads = std::getenv(ThreadsVariable) != nullptr;
  int level = 0;
  int result = 0;
  {
    const Inside inside;
#if defined(OMPI_MAJOR_VERSION) && OMPI_MAJOR_VERSION >= 6
    // In 6.0.0rc2, its "fast boxes" in shared memory lose messages that several threads send.
    if (threads)
      setenv("OMPI_MCA_btl_sm_fbox_max", "0", 0);
#endif
    result = SLUICE_REAL(PMPI_Init_thread)(count, arguments, threads ? MPI_THREAD_MULTIPLE : wanted,
                                           &level);
  }
  if (given)
    *given = std::min(wanted, level);
  if (result == MPI_SUCCESS)
    Process::Get().JoinMpi();
  return result;
}

/// A real handle of a deferred file. Only writes pass it by.
struct Handle {
  FileRef File;
  /// It is the one by which all the file's ranks made it. PnetCDF has another for independent
  /// calls.
  bool IsFirst;
  /// The view: nothing if we cannot follow it.
  Offset Start = 0;
  Offset Unit = 1;
  std::optional<FlatType> Tile = FlatType::Of(MPI_BYTE);
};

class Handles {
public:
  static Handles& Get() {
    static auto* handles = new Handles;
    return *handles;
  }

  void Set(MPI_File file, std::shared_ptr<Handle> handle) {
    const std::lock_guard lock(Lock);
    if (handle)
      All[file] = std::move(handle);
    else
      All.erase(file);
  }

  std::shared_ptr<Handle> Find(MPI_File file) {
    const std::lock_guard lock(Lock);
    const auto found = All.find(file);
    return Inside::Now() || found == All.end() || found->second->File->IsClosed() ? nullptr
                                                                                  : found->second;
  }

  /// Files that the analyses must read afterwards, and their deferred selves if they have any.
  std::map<MPI_File, std::pair<std::shared_ptr<WatchedFile>, FileRef>> Unseen;

private:
  std::mutex Lock;
  std::map<MPI_File, std::shared_ptr<Handle>> All;
};

template <typename Real, typename Count>
int WriteThrough(Real real, bool together, MPI_File file, MPI_Offset offset, const void* data,
                 Count count, MPI_Datatype type, MPI_Status* status) {
  const std::shared_ptr<Handle> handle = Handles::Get().Find(file);
  if (!handle)
    return real(file, offset, data, count, type, status);
  const Inside inside;
  const std::optional<FlatType> flat = FlatType::Of(type);
  MPI_Count size = 0;
  if (type != MPI_DATATYPE_NULL)
    GetTypeSize(type, &size);
  const Offset bytes = size * count;
  std::optional<Write> write;
  if (flat && handle->Tile && count >= 0 && offset >= 0) {
    std::optional<Runs> inMemory = flat->Place(0, 0, bytes);
    std::optional<Runs> inFile = handle->Tile->Place(handle->Start, offset * handle->Unit, bytes);
    if (inMemory && inFile)
      write = {data, std::move(*inMemory), std::move(*inFile)};
  }
  const Write* given = write ? &*write : nullptr;
  if (!(together && handle->IsFirst ? handle->File->DeferCollectively(given, bytes)
                                    : handle->File->Defer(given, bytes)))
    return real(file, offset, data, count, type, status);
  if (status != MPI_STATUS_IGNORE)
    SetStatusElements(status, MPI_BYTE, bytes);
  return MPI_SUCCESS;
}

/// Collective: whether a new file is made by a library whose own calls we do not see, as when it is
/// linked statically. That has removed or emptied any older file by now.
bool IsMadeUnseen(MPI_Comm ranks, const char* path, int mode) {
  if (!path || ranks == MPI_COMM_NULL || Creation::IsUnderWay() || (mode & MPI_MODE_CREATE) == 0 ||
      (mode & (MPI_MODE_DELETE_ON_CLOSE | MPI_MODE_SEQUENTIAL)) != 0 ||
      !(Process::FilesToHook() || Process::WatcherToFeed()))
    return false;
  // PnetCDF opens its file again, in the same mode, for independent calls.
  if (Files* files = Process::FilesToHook(); files && files->FindOpen(path))
    return false;
  int rank = 0;
  MPI_Comm_rank(ranks, &rank);
  struct stat old {};
  int isNew = rank == 0 && (stat(path, &old) != 0 || old.st_size == 0);
  MPI_Bcast(&isNew, 1, MPI_INT, 0, ranks);
  return isNew != 0;
}

int OpenHandle(MPI_Comm ranks, const char* path, int mode, MPI_Info info, MPI_File* file) {
  Files* files = path ? Process::FilesToHook() : nullptr;
  if (!files)
    return PMPI_File_open(ranks, path, mode, info, file);
  Creation* creation = Creation::Current();
  const Inside inside;
  const FileRef known = files->FindOpen(path);
  const std::string other =
      known ? known->CurrentPath() : files->Resolve(AT_FDCWD, path, Use::Open);
  const int result = PMPI_File_open(ranks, other.empty() ? path : other.c_str(), mode, info, file);
  if (result != MPI_SUCCESS || !known)
    return result;
  const bool first =
      creation && creation->File == known && !creation->Adopted && (mode & MPI_MODE_CREATE) != 0;
  int size = 0;
  MPI_Comm_size(ranks, &size);
  if (first) {
    creation->Adopted = true;
    known->Begin();
  } else if (size > 1) {
    // Else some ranks might defer a collective write that others make.
    known->GoDirect("the file was opened a second time");
  }
  Handles::Get().Set(*file, std::make_shared<Handle>(Handle{known, first}));
  return result;
}

/// For a call that the real library must do on the whole file.
void Before(MPI_File file, const char* reason, bool staysDirect) {
  if (const std::shared_ptr<Handle> handle = Handles::Get().Find(file)) {
    const Inside inside;
    if (staysDirect)
      handle->File->GoDirect(reason);
    else
      handle->File->Drain(reason);
  }
}

} // namespace

// Open MPI's Fortran calls the second of each.
#define SLUICE_AND_PROFILED(name, ...) SLUICE_HOOKS(int, name, P##name, __VA_ARGS__)

SLUICE_AND_PROFILED(MPI_Init, (int* count, char*** arguments),
                    StartMpi(count, arguments, MPI_THREAD_SINGLE, nullptr))
SLUICE_AND_PROFILED(MPI_Init_thread, (int* count, char*** arguments, int wanted, int* given),
                    StartMpi(count, arguments, wanted, given))

namespace {

/// Files that this rank has closed are still owed to the user.
int Abort(MPI_Comm ranks, int code) {
  if (const Files* files = Process::FilesToHook())
    files->AwaitQueue();
  const Inside inside;
  return SLUICE_REAL(PMPI_Abort)(ranks, code);
}

} // namespace

SLUICE_AND_PROFILED(MPI_Abort, (MPI_Comm ranks, int code), Abort(ranks, code))

SLUICE_HOOK(int, MPI_File_open,
            (MPI_Comm ranks, const char* path, int mode, MPI_Info info, MPI_File* file)) {
  if (!IsMadeUnseen(ranks, path, mode))
    return OpenHandle(ranks, path, mode, info, file);
  Creation creation(path, ranks, (mode & MPI_MODE_EXCL) != 0);
  const int result = OpenHandle(ranks, path, mode, info, file);
  creation.Succeeded = result == MPI_SUCCESS;
  if (auto watched = creation.Succeeded ? Process::Watch(path, ranks, true) : nullptr)
    Handles::Get().Unseen[*file] = {std::move(watched), creation.File};
  return result;
}

SLUICE_HOOK(int, MPI_File_close, (MPI_File * file)) {
  if (!file || Inside::Now())
    return PMPI_File_close(file);
  const std::shared_ptr<Handle> handle = Handles::Get().Find(*file);
  const auto unseen = Handles::Get().Unseen.extract(*file);
  Handles::Get().Set(*file, nullptr);
  const Inside inside;
  const int result = PMPI_File_close(file);
  if (handle && handle->IsFirst)
    CloseUnlessBeingMade(handle->File);
  if (unseen) {
    const auto& [watched, deferred] = unseen.mapped();
    if (deferred)
      deferred->Drain("the analyses had to read a file whose library is linked statically");
    watched->ReadBack();
  }
  return result;
}

SLUICE_HOOK(int, MPI_File_set_view,
            (MPI_File file, MPI_Offset start, MPI_Datatype unit, MPI_Datatype tile,
             const char* form, MPI_Info info)) {
  const std::shared_ptr<Handle> handle = Handles::Get().Find(file);
  const Inside inside;
  const int result = PMPI_File_set_view(file, start, unit, tile, form, info);
  if (handle && result == MPI_SUCCESS) {
    MPI_Count size = 0;
    GetTypeSize(unit, &size);
    handle->Start = start;
    handle->Unit = size;
    handle->Tile =
        start >= 0 && strcasecmp(form, "native") == 0 ? FlatType::Of(tile) : std::nullopt;
  }
  return result;
}

// PnetCDF calls write_all on ranks with nothing to write, while the others call write_at_all. We do
// not follow the file pointer, and so know no offset for it.
#define SLUICE_WRITES(ending, Count)                                                               \
  SLUICE_HOOK(int, MPI_File_write_at##ending,                                                      \
              (MPI_File file, MPI_Offset offset, const void* data, Count count, MPI_Datatype type, \
               MPI_Status* status)) {                                                              \
    return WriteThrough(PMPI_File_write_at##ending, false, file, offset, data, count, type,        \
                        status);                                                                   \
  }                                                                                                \
  SLUICE_HOOK(int, MPI_File_write_at_all##ending,                                                  \
              (MPI_File file, MPI_Offset offset, const void* data, Count count, MPI_Datatype type, \
               MPI_Status* status)) {                                                              \
    return WriteThrough(PMPI_File_write_at_all##ending, true, file, offset, data, count, type,     \
                        status);                                                                   \
  }                                                                                                \
  SLUICE_HOOK(                                                                                     \
      int, MPI_File_write_all##ending,                                                             \
      (MPI_File file, const void* data, Count count, MPI_Datatype type, MPI_Status* status)) {     \
    const auto real = [](MPI_File same, MPI_Offset, auto... rest) {                                \
      return PMPI_File_write_all##ending(same, rest...);                                           \
    };                                                                                             \
    return WriteThrough(real, true, file, count == 0 ? 0 : -1, data, count, type, status);         \
  }
SLUICE_WRITES(, int)
#if MPI_VERSION >= 4
SLUICE_WRITES(_c, MPI_Count)
#endif

SLUICE_HOOK(int, MPI_File_set_size, (MPI_File file, MPI_Offset size)) {
  const std::shared_ptr<Handle> handle = Handles::Get().Find(file);
  if (!handle || !handle->IsFirst || size < 0) {
    Before(file, "the program resized a file", false);
    return PMPI_File_set_size(file, size);
  }
  const Inside inside;
  handle->File->Resize(size);
  return MPI_SUCCESS;
}

SLUICE_HOOK(int, MPI_File_get_size, (MPI_File file, MPI_Offset* size)) {
  const std::shared_ptr<Handle> handle = Handles::Get().Find(file);
  const Inside inside;
  const Offset end = handle ? handle->File->End() : 0;
  const int result = PMPI_File_get_size(file, size);
  if (result == MPI_SUCCESS)
    *size = std::max<MPI_Offset>(*size, end);
  return result;
}

SLUICE_HOOK(int, MPI_File_sync, (MPI_File file)) {
  const std::shared_ptr<Handle> handle = Handles::Get().Find(file);
  const Inside inside;
  const bool failed = handle && handle->File->Sync(handle->IsFirst) != 0;
  const int result = PMPI_File_sync(file);
  return failed ? MPI_ERR_IO : result;
}

#define SLUICE_FILE_CALL(name, reason, staysDirect)                                                \
  SLUICE_HOOK(int, MPI_File_##name, (MPI_File file, Word a, Word b, Word c, Word d, Word e)) {     \
    static void* const real = dlsym(RTLD_NEXT, "MPI_File_" #name);                                 \
    Before(file, reason, staysDirect);                                                             \
    return reinterpret_cast<int (*)(MPI_File, ...)>(real)(file, a, b, c, d, e);                    \
  }
#define SLUICE_READS(name)                                                                         \
  SLUICE_FILE_CALL(name, "the library read back what it had written", false)
#define SLUICE_PASSES(name)                                                                        \
  SLUICE_FILE_CALL(name, "the library made a call that we do not defer", false)
// These go on after they return.
#define SLUICE_LASTS(name)                                                                         \
  SLUICE_FILE_CALL(name, "the library made a call that we do not defer", true)

// clang-format off
#define SLUICE_TRANSFERS(c) \
  SLUICE_READS(read##c) SLUICE_READS(read_all##c) SLUICE_READS(read_at##c) \
  SLUICE_READS(read_at_all##c) SLUICE_READS(read_shared##c) SLUICE_READS(read_ordered##c) \
  SLUICE_PASSES(write##c) SLUICE_PASSES(write_shared##c) SLUICE_PASSES(write_ordered##c) \
  SLUICE_LASTS(iread##c) SLUICE_LASTS(iread_all##c) SLUICE_LASTS(iread_at##c) \
  SLUICE_LASTS(iread_at_all##c) SLUICE_LASTS(iread_shared##c) SLUICE_LASTS(read_all_begin##c) \
  SLUICE_LASTS(read_at_all_begin##c) SLUICE_LASTS(read_ordered_begin##c) \
  SLUICE_LASTS(iwrite##c) SLUICE_LASTS(iwrite_all##c) SLUICE_LASTS(iwrite_at##c) \
  SLUICE_LASTS(iwrite_at_all##c) SLUICE_LASTS(iwrite_shared##c) SLUICE_LASTS(write_all_begin##c) \
  SLUICE_LASTS(write_at_all_begin##c) SLUICE_LASTS(write_ordered_begin##c)
SLUICE_TRANSFERS()
#if MPI_VERSION >= 4
SLUICE_TRANSFERS(_c)
#endif
SLUICE_PASSES(preallocate) SLUICE_PASSES(seek) SLUICE_PASSES(seek_shared) SLUICE_LASTS(set_atomicity)
// clang-format on

} // namespace sluice::preload
