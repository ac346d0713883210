// HDF5's calls that make, write, flush and close a file. Its Fortran calls these too.

#include "Preload/Hdf5Watch.h"
#include "Preload/Process.h"

namespace sluice::preload {
namespace {

#define SLUICE_HDF5 Library::Of(__builtin_return_address(0), "H5get_libversion")

// HDF5's macros for these would call our own HDF5, if we had one.
constexpr unsigned ForWriting = 0x1;
constexpr unsigned Exclusive = 0x4;
constexpr unsigned WithReaders = 0x20;

/// The ranks that a file is opened by; null for a process alone.
class RanksOfAccess {
public:
  RanksOfAccess(Library hdf5, hid_t access) {
    using Get = herr_t (*)(hid_t, MPI_Comm*, MPI_Info*);
    const auto get = reinterpret_cast<Get>(hdf5.Find("H5Pget_fapl_mpio"));
    if (Inside::Now() || !get || access == H5P_DEFAULT)
      return;
    const Inside inside;
    const hid_t driver = SLUICE_IN(hdf5, H5Pget_driver)(access);
    // HDF5 2 has the driver's number in a variable, where older ones have a function.
    const auto init = reinterpret_cast<hid_t (*)()>(hdf5.Find("H5FD_mpio_init"));
    const auto* number = static_cast<const hid_t*>(hdf5.Find("H5FD_MPIO_id_g"));
    int started = 0;
    MPI_Initialized(&started);
    if (started != 0 && (init ? driver == init() : number && driver == *number))
      get(access, &Ranks, nullptr);
  }
  RanksOfAccess(const RanksOfAccess&) = delete;
  ~RanksOfAccess() {
    if (Ranks != MPI_COMM_NULL)
      MPI_Comm_free(&Ranks);
  }

  MPI_Comm Ranks = MPI_COMM_NULL;
};

struct Hdf5File {
  void* Calls;
  hid_t Id;
  std::string Name;
  bool IsShared;
  std::shared_ptr<WatchedFile> Watched;
  /// h5py writes a dataset before it gives it a name. These are copies of the last such one's.
  hid_t Nameless = -1;
  std::vector<std::pair<Written, std::vector<std::byte>>> Early = {};
  /// Its own identifier is closed, but HDF5 keeps it open for its datasets and groups.
  bool Lingers = false;
};

/// The name by which an object's file was opened; empty on failure.
std::string FileNameOf(Library hdf5, hid_t object) {
  std::array<char, PATH_MAX> name{};
  return SLUICE_IN(hdf5, H5Fget_name)(object, name.data(), name.size()) < 0 ? "" : name.data();
}

/// The files that the analyses watch. A thread-safe HDF5 may be called from any thread.
class Hdf5Files {
public:
  static Hdf5Files& Get() {
    static auto* files = new Hdf5Files;
    return *files;
  }

  std::recursive_mutex Lock;
  std::vector<Hdf5File> All;

  /// Each copy of HDF5 has identifiers of its own.
  static void* Mark(Library hdf5) { return hdf5.Find("H5get_libversion"); }

  /// The one that an object is in; null if that is not watched.
  Hdf5File* Holding(Library hdf5, hid_t object) {
    const std::string name = All.empty() ? "" : FileNameOf(hdf5, object);
    const auto found = std::find_if(All.rbegin(), All.rend(), [&](const Hdf5File& file) {
      return file.Name == name && file.Calls == Mark(hdf5);
    });
    return found == All.rend() ? nullptr : &*found;
  }
};

void Watch(Library hdf5, hid_t id, const char* path, MPI_Comm ranks, bool isNew) {
  Watcher* watcher = id < 0 ? nullptr : Process::WatcherToFeed();
  const Inside inside;
  const std::lock_guard lock(Hdf5Files::Get().Lock);
  int size = 1;
  if (ranks != MPI_COMM_NULL)
    MPI_Comm_size(ranks, &size);
  if (auto watched = watcher ? watcher->Open(path, ranks, isNew) : nullptr)
    Hdf5Files::Get().All.push_back({Hdf5Files::Mark(hdf5), id, path, size > 1, std::move(watched)});
}

/// After a call that all the ranks of an object's file make.
void MeetAt(Library hdf5, hid_t object) {
  if (Inside::Now())
    return;
  const Inside inside;
  const std::lock_guard lock(Hdf5Files::Get().Lock);
  if (const Hdf5File* file = Hdf5Files::Get().Holding(hdf5, object); file && file->IsShared)
    file->Watched->Meet();
}

/// What a file can be written through.
constexpr unsigned WritableObjects = H5F_OBJ_FILE | H5F_OBJ_DATASET | H5F_OBJ_GROUP;

bool HasOpenObjects(Library hdf5, const std::string& file) {
  std::vector<hid_t> ids(
      std::max<ssize_t>(0, SLUICE_IN(hdf5, H5Fget_obj_count)(H5F_OBJ_ALL, WritableObjects)));
  if (!ids.empty())
    SLUICE_IN(hdf5, H5Fget_obj_ids)(H5F_OBJ_ALL, WritableObjects, ids.size(), ids.data());
  return AnyOf(ids, [&](hid_t id) { return FileNameOf(hdf5, id) == file; });
}

/// Gives up a reference to any identifier by `release`, and closes the files that end with it.
int Release(Library hdf5, hid_t id, int (*release)(hid_t)) {
  if (Inside::Now())
    return release(id);
  const auto forEachFile = [&](const auto& visit) {
    const Inside inside;
    const std::lock_guard lock(Hdf5Files::Get().Lock);
    std::vector<Hdf5File>& files = Hdf5Files::Get().All;
    for (auto file = files.begin(); file != files.end();)
      file = file->Calls == Hdf5Files::Mark(hdf5) && visit(*file) ? files.erase(file) : file + 1;
  };
  bool alone = true;
  forEachFile([&](const Hdf5File& file) {
    if (file.Id == id && !file.Lingers)
      alone = SLUICE_IN(hdf5, H5Fget_obj_count)(id, WritableObjects) <= 1;
    return false;
  });
  const int result = release(id);
  // Any call of ours would clear the error that the program is about to ask for.
  if (result < 0)
    return result;
  forEachFile([&](Hdf5File& file) {
    const bool released = !file.Lingers && file.Id == id && SLUICE_IN(hdf5, H5Iis_valid)(id) <= 0;
    file.Lingers = file.Lingers || released;
    const bool ends = (released && alone) || (file.Lingers && !HasOpenObjects(hdf5, file.Name));
    if (ends)
      file.Watched->Close();
    return ends;
  });
  return result;
}

bool IsCollective(Library hdf5, hid_t transfer) {
  const auto get = reinterpret_cast<herr_t (*)(hid_t, int*)>(hdf5.Find("H5Pget_dxpl_mpio"));
  int mode = 0;
  return transfer != H5P_DEFAULT && get && get(transfer, &mode) >= 0 &&
         mode == H5FD_MPIO_COLLECTIVE;
}

/// If the file that has `object` is watched, calls `visit` with the watcher, that file and the
/// object's name, under an Inside and the lock.
template <typename Visit>
void IfWatched(Library hdf5, hid_t object, Visit visit) {
  Watcher* watcher = Process::WatcherToFeed();
  if (!watcher)
    return;
  const Inside inside;
  const std::lock_guard lock(Hdf5Files::Get().Lock);
  if (Hdf5File* file = Hdf5Files::Get().Holding(hdf5, object))
    visit(*watcher, *file, NameOfDataset(hdf5, object));
}

void AfterWrite(Library hdf5, const DatasetWrite& write, hid_t transfer) {
  IfWatched(hdf5, write.Dataset, [&](Watcher& watcher, Hdf5File& file, const std::string& name) {
    if (!name.empty() && !watcher.Wants(name))
      return;
    std::vector<std::byte> copy;
    std::optional<Written> written = Describe(hdf5, write, name.empty(), copy);
    if (name.empty()) {
      if (std::exchange(file.Nameless, write.Dataset) != write.Dataset)
        file.Early.clear();
      if (written)
        file.Early.emplace_back(std::move(*written), std::move(copy));
      return;
    }
    if (written)
      file.Watched->Add(*written);
    else
      watcher.Miss(name, "its type is not one of plain numbers");
    if (!file.IsShared || IsCollective(hdf5, transfer))
      file.Watched->Meet();
    else
      file.Watched->Keep();
  });
}

void AfterNaming(Library hdf5, hid_t object) {
  IfWatched(hdf5, object, [&](Watcher& watcher, Hdf5File& file, const std::string& name) {
    auto early = std::exchange(file.Early, {});
    if (file.Nameless == object && watcher.Wants(name))
      for (auto& [written, values] : early) {
        written.About.Name = name;
        file.Watched->Add(written);
      }
    file.Watched->Meet();
  });
}

/// `id` is the attribute or its object.
herr_t AfterAttribute(Library hdf5, hid_t id, herr_t result) {
  if (result >= 0)
    IfWatched(hdf5, id, [&](Watcher& watcher, Hdf5File& file, const std::string& name) {
      if (!name.empty() && watcher.Wants(name))
        file.Watched->SetAttributes(name, DecodingAttributesAt(hdf5, id));
    });
  return result;
}

} // namespace

SLUICE_HOOK(herr_t, H5Awrite, (hid_t attribute, hid_t type, const void* data)) {
  const Library hdf5 = SLUICE_HDF5;
  return AfterAttribute(hdf5, attribute, SLUICE_IN(hdf5, H5Awrite)(attribute, type, data));
}

// h5py writes an attribute under another name first.
SLUICE_HOOK(herr_t, H5Arename, (hid_t object, const char* from, const char* to)) {
  const Library hdf5 = SLUICE_HDF5;
  return AfterAttribute(hdf5, object, SLUICE_IN(hdf5, H5Arename)(object, from, to));
}

SLUICE_HOOK(herr_t, H5Olink,
            (hid_t object, hid_t group, const char* name, hid_t creation, hid_t access)) {
  const Library hdf5 = SLUICE_HDF5;
  const herr_t result = SLUICE_IN(hdf5, H5Olink)(object, group, name, creation, access);
  if (result >= 0)
    AfterNaming(hdf5, object);
  return result;
}

SLUICE_HOOK(hid_t, H5Fcreate, (const char* path, unsigned flags, hid_t properties, hid_t access)) {
  const Library hdf5 = SLUICE_HDF5;
  const RanksOfAccess opening(hdf5, access);
  hid_t file = -1;
  {
    // With no flag, HDF5 takes it for exclusive.
    Creation creation((flags & WithReaders) != 0 ? nullptr : path, opening.Ranks,
                      (flags & Exclusive) != 0 || flags == 0);
    creation.FollowsDescriptor = true;
    file = SLUICE_IN(hdf5, H5Fcreate)(path, flags, properties, access);
    creation.Succeeded = file >= 0;
  }
  Watch(hdf5, file, path, opening.Ranks, true);
  return file;
}

SLUICE_HOOK(hid_t, H5Fopen, (const char* path, unsigned flags, hid_t access)) {
  const Library hdf5 = SLUICE_HDF5;
  const hid_t file = SLUICE_IN(hdf5, H5Fopen)(path, flags, access);
  if (file >= 0 && (flags & ForWriting) != 0) {
    const RanksOfAccess opening(hdf5, access);
    NoteReopening(opening.Ranks);
    Watch(hdf5, file, path, opening.Ranks, false);
  }
  return file;
}

SLUICE_HOOK(herr_t, H5Dwrite,
            (hid_t dataset, hid_t type, hid_t inMemory, hid_t inFile, hid_t transfer,
             const void* data)) {
  const Library hdf5 = SLUICE_HDF5;
  const herr_t result = SLUICE_IN(hdf5, H5Dwrite)(dataset, type, inMemory, inFile, transfer, data);
  // Any call of ours would clear the error that the program is about to ask for.
  if (result >= 0)
    AfterWrite(hdf5, {dataset, type, inMemory, inFile, data}, transfer);
  return result;
}

SLUICE_HOOK(herr_t, H5Dset_extent, (hid_t dataset, const hsize_t* sizes)) {
  const Library hdf5 = SLUICE_HDF5;
  const herr_t result = SLUICE_IN(hdf5, H5Dset_extent)(dataset, sizes);
  if (result >= 0)
    MeetAt(hdf5, dataset);
  return result;
}

namespace {

/// Serial HDF5 flushes only to the system, so no sync reaches us from below.
herr_t AfterFlush(herr_t result) {
  Files* files = Process::FilesToHook();
  const Inside inside;
  return files && files->SyncUnshared() != 0 ? -1 : result;
}

} // namespace

SLUICE_HOOK(herr_t, H5Fflush, (hid_t object, H5F_scope_t scope)) {
  const Library hdf5 = SLUICE_HDF5;
  const herr_t result = SLUICE_IN(hdf5, H5Fflush)(object, scope);
  if (result >= 0)
    MeetAt(hdf5, object);
  return AfterFlush(result);
}

#define SLUICE_FLUSHES(name)                                                                       \
  SLUICE_HOOK(herr_t, name, (hid_t object)) {                                                      \
    return AfterFlush(SLUICE_IN(SLUICE_HDF5, name)(object));                                       \
  }
SLUICE_FLUSHES(H5Dflush)
SLUICE_FLUSHES(H5Gflush)
SLUICE_FLUSHES(H5Oflush)

// Readers in other processes now rely on the order and the time of each write.
SLUICE_HOOK(herr_t, H5Fstart_swmr_write, (hid_t file)) {
  const Library hdf5 = SLUICE_HDF5;
  const herr_t result = SLUICE_IN(hdf5, H5Fstart_swmr_write)(file);
  Process::WithFiles([&](Files& files) {
    if (const FileRef deferred =
            result < 0 ? nullptr : files.FindOpen(FileNameOf(hdf5, file).c_str())) {
      deferred->GoDirect("the file is read while it is written");
      deferred->Publish();
    }
  });
  return result;
}

#define SLUICE_RELEASES(name)                                                                      \
  SLUICE_HOOK(int, name, (hid_t id)) {                                                             \
    const Library hdf5 = SLUICE_HDF5;                                                              \
    return Release(hdf5, id, SLUICE_IN(hdf5, name));                                               \
  }
SLUICE_RELEASES(H5Fclose)
SLUICE_RELEASES(H5Dclose)
SLUICE_RELEASES(H5Gclose)
SLUICE_RELEASES(H5Oclose)
// As h5py closes a file.
SLUICE_RELEASES(H5Idec_ref)

} // namespace sluice::preload
