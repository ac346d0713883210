#include "Preload/Process.h"

#include "Core/Base/Error.h"
#include "Core/Base/Strings.h"
#include "InSitu/Watch/Environment.h"
#include "Preload/Termination.h"

#include <sysexits.h>
#include <unistd.h>

namespace sluice::preload {
namespace {

/// Null until this library's constructor has run, since other libraries' may run first.
Process* Only = nullptr;
/// A child of vfork shares our memory, and must leave it alone.
pid_t Owner = 0;

Watcher* LoadWatcher() {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&Say), &library);
  void* module =
      dlopen((GroupsIn(library.dli_fname) + "libsluice.so").c_str(), RTLD_NOW | RTLD_LOCAL);
  const auto make =
      reinterpret_cast<NewWatcher>(module ? dlsym(module, "SluiceNewWatcher") : nullptr);
  if (!make)
    Say(Text("The analyses cannot be loaded, and are switched off: ", dlerror()));
  return make ? make() : nullptr;
}

} // namespace

Process::Process() {
  if (const char* text = std::getenv(QueueVariable)) {
    std::istringstream words(text);
    Offset ram = 0;
    Offset disk = 0;
    std::string folder;
    std::getline((words >> ram >> disk).ignore(), folder, '\0');
    Deferred.emplace(ram, disk, folder, Books);
  }
}

Process& Process::Get() {
  if (Only)
    return *Only;
  const Inside inside;
  Only = new Process;
  Owner = getpid();
  pthread_atfork(
      [] { WithFiles([](Files& files) { files.DrainAll("the program started another"); }); },
      nullptr,
      [] {
        // The child has none of our threads, so the parent's files stay the parent's.
        Only = new Process;
        Owner = getpid();
        ForgetTermination();
      });
  // This is before the C library's own handler, and so runs after all others and all destructors.
  on_exit(
      [](int status, void*) {
        if (const int ending = Only->End(status); ending != status) {
          std::fflush(nullptr);
          SLUICE_REAL(_exit)(ending);
        }
      },
      nullptr);
  return *Only;
}

/// The threads that the analyses and MPI start are not the program's.
SLUICE_HOOK(int, pthread_create,
            (pthread_t * thread, const pthread_attr_t* how, void* (*work)(void*), void* argument)) {
  const auto create = SLUICE_REAL(pthread_create);
  if (!Inside::Now())
    return create(thread, how, work, argument);
  using Call = std::pair<void* (*)(void*), void*>;
  const auto within = [](void* given) {
    const Call call = *std::unique_ptr<Call>(static_cast<Call*>(given));
    const Inside inside;
    return call.first(call.second);
  };
  auto* call = new Call(work, argument);
  const int failure = create(thread, how, within, call);
  if (failure != 0)
    delete call;
  return failure;
}

[[gnu::constructor]] static void Start() {
  // The analyses must end before any exit handler ends HDF5, and exit starts with these
  // destructors.
  static thread_local const struct First {
    ~First() { Process::Get().EndAnalyses(); }
  } first;
  Process::Get();
}

Files* Process::FilesToHook() {
  return Only && Only->Deferred && !Inside::Now() ? &*Only->Deferred : nullptr;
}

Watcher* Process::WatcherToFeed() {
  if (!Only || Inside::Now() || !std::getenv(TextVariable))
    return nullptr;
  const Inside inside;
  std::call_once(Only->Loading, [] { Only->Analyses = LoadWatcher(); });
  return Only->Analyses;
}

std::shared_ptr<WatchedFile> Process::Watch(const char* path, MPI_Comm ranks, bool isNew) {
  Watcher* watcher = WatcherToFeed();
  const Inside inside;
  return watcher ? watcher->Open(path, ranks, isNew) : nullptr;
}

void Process::JoinMpi() {
  WatcherToFeed();
  if (Files* files = FilesToHook()) {
    const Inside inside;
    files->Prefault();
  }
  // MPI_Finalize deletes these attributes first, and in reverse: HDF5 has closed its files by then.
  const auto leave = [](MPI_Comm, int, void*, void*) {
    Only->LeaveMpi();
    return MPI_SUCCESS;
  };
  int key = 0;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, leave, &key, nullptr);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
  MPI_Comm_free_keyval(&key);
}

void Process::LeaveMpi() {
  const Inside inside;
  if (Deferred)
    Deferred->Finish([](const DeferredFile& file) { return file.IsShared(); });
  Report(true);
  // A launcher kills the others as soon as one rank fails, so none may while any is writing.
  MPI_Request all = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_COMM_WORLD, &all);
  SleepOn(all);
}

void Process::Report(bool everywhere) {
  const Inside inside;
  if (Deferred)
    Deferred->AwaitQueue();
  const auto whole = HoldTermination();
  const Ledger::Totals totals = Books.Take(everywhere);
  if (Analyses && !Analyses->Finish(totals, everywhere))
    Books.Fail("");
  Ledger::Print(totals);
}

void Process::EndAnalyses() {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  // If no process has written anything that they follow, the analyses are to say so.
  if (IsFirstProcess() && started == 0 && TokenIsThere(false))
    WatcherToFeed();
  if (Analyses && getpid() == Owner && started == ended)
    Report(false);
}

int Process::End(int status) {
  if (getpid() != Owner)
    return status;
  const Inside inside;
  if (Deferred)
    Deferred->Finish([&](const DeferredFile& file) {
      const bool whole = status == 0 && !file.IsShared();
      if (!whole)
        Say(Text(file.Where.Path, " was never closed. What it got is in ", file.CurrentPath(),
                 "."));
      return whole;
    });
  Ledger::Print(Books.Take(false));
  return status == 0 && Books.HasFailed() ? EX_IOERR : status;
}

} // namespace sluice::preload
