// The C library's calls that name a file, or start a program that may.

#include "Preload/Process.h"

#include <dirent.h>
#include <fcntl.h>

namespace sluice::preload {
namespace {

using AnyCall = Word (*)(Word, ...);

#define SLUICE_NEXT(name) SLUICE_REAL_AS(AnyCall, name)

const char* AsText(Word argument) {
  return reinterpret_cast<const char*>(argument); // NOLINT(performance-no-int-to-ptr)
}

/// A path as the real call is to get it.
class Resolved {
public:
  Resolved(Word base, Word path, Use use) : Given(path) {
    if (Files* files = Process::FilesToHook()) {
      const Inside inside;
      const int before = errno;
      Other = files->Resolve(static_cast<int>(base), AsText(path), use);
      errno = before;
    }
  }

  Word Path() const { return Other.empty() ? Given : reinterpret_cast<Word>(Other.c_str()); }
  bool Is(const DeferredFile& file) const { return Other == file.CurrentPath(); }

private:
  Word Given;
  std::string Other;
};

/// The descriptor by which a library makes its file is the one whose writes are deferred.
Word Opened(const Resolved& path, Word flags, Word result) {
  const auto descriptor = static_cast<int>(result);
  Files* files = Process::FilesToHook();
  Creation* creation = files ? Creation::Current() : nullptr;
  if (creation && creation->FollowsDescriptor && descriptor >= 0 && (flags & O_CREAT) != 0 &&
      !creation->Adopted && !creation->File->IsShared() && path.Is(*creation->File)) {
    const Inside inside;
    if ((creation->Adopted = files->Track(descriptor, creation->File)))
      creation->File->Begin();
  }
  return result;
}

dirent* NextEntry(DIR* folder) {
  dirent* entry = nullptr;
  for (bool shown = false; !shown && (entry = SLUICE_REAL(readdir)(folder));) {
    const int before = errno;
    shown = true;
    Process::WithFiles([&](Files&) { shown = Files::Disguise(dirfd(folder), entry->d_name); });
    errno = before;
  }
  return entry;
}

#define SLUICE_WORDS (Word a, Word b, Word c, Word d, Word e, Word f)

// By where their paths are among the arguments.
#define SLUICE_FIRST(name, use)                                                                    \
  SLUICE_HOOK(Word, name, SLUICE_WORDS) {                                                          \
    return SLUICE_NEXT(name)(Resolved(AT_FDCWD, a, use).Path(), b, c, d, e, f);                    \
  }
#define SLUICE_SECOND(name, base, use)                                                             \
  SLUICE_HOOK(Word, name, SLUICE_WORDS) {                                                          \
    return SLUICE_NEXT(name)(a, Resolved(base, b, use).Path(), c, d, e, f);                        \
  }
#define SLUICE_BOTH(name)                                                                          \
  SLUICE_HOOK(Word, name, SLUICE_WORDS) {                                                          \
    return SLUICE_NEXT(name)(Resolved(AT_FDCWD, a, Use::Remove).Path(),                            \
                             Resolved(AT_FDCWD, b, Use::Remove).Path(), c, d, e, f);               \
  }
#define SLUICE_BOTH_AT(name)                                                                       \
  SLUICE_HOOK(Word, name, SLUICE_WORDS) {                                                          \
    return SLUICE_NEXT(name)(a, Resolved(a, b, Use::Remove).Path(), c,                             \
                             Resolved(c, d, Use::Remove).Path(), e, f);                            \
  }
#define SLUICE_OPEN(name)                                                                          \
  SLUICE_HOOK(Word, name, SLUICE_WORDS) {                                                          \
    const Resolved path(AT_FDCWD, a, Use::Open);                                                   \
    return Opened(path, b, SLUICE_NEXT(name)(path.Path(), b, c, d, e, f));                         \
  }
#define SLUICE_AFTER(name, call)                                                                   \
  SLUICE_HOOK(Word, name, SLUICE_WORDS) {                                                          \
    Process::WithFiles([&](Files& files) { files.call; });                                         \
    return SLUICE_NEXT(name)(a, b, c, d, e, f);                                                    \
  }
#define SLUICE_LISTS(name, folder)                                                                 \
  SLUICE_AFTER(name, AwaitClosed(folder, "the program listed a folder"))
#define SLUICE_STARTS(name) SLUICE_AFTER(name, DrainAll("the program started another"))

} // namespace

// clang-format off
SLUICE_OPEN(open) SLUICE_OPEN(open64) SLUICE_OPEN(__open_2) SLUICE_OPEN(__open64_2)
SLUICE_FIRST(fopen, Use::Open) SLUICE_FIRST(fopen64, Use::Open)
SLUICE_FIRST(freopen, Use::Open) SLUICE_FIRST(freopen64, Use::Open)
SLUICE_FIRST(creat, Use::Open) SLUICE_FIRST(creat64, Use::Open)
SLUICE_FIRST(truncate, Use::Open) SLUICE_FIRST(truncate64, Use::Open)
SLUICE_SECOND(openat, a, Use::Open) SLUICE_SECOND(openat64, a, Use::Open)
SLUICE_SECOND(__openat_2, a, Use::Open) SLUICE_SECOND(__openat64_2, a, Use::Open)

SLUICE_FIRST(stat, Use::Look) SLUICE_FIRST(stat64, Use::Look)
SLUICE_FIRST(lstat, Use::Look) SLUICE_FIRST(lstat64, Use::Look)
SLUICE_FIRST(access, Use::Look) SLUICE_FIRST(euidaccess, Use::Look)
SLUICE_FIRST(chmod, Use::Look) SLUICE_FIRST(chown, Use::Look)
SLUICE_FIRST(utime, Use::Look) SLUICE_FIRST(utimes, Use::Look)
SLUICE_SECOND(fstatat, a, Use::Look) SLUICE_SECOND(fstatat64, a, Use::Look)
SLUICE_SECOND(statx, a, Use::Look) SLUICE_SECOND(faccessat, a, Use::Look)
SLUICE_SECOND(fchmodat, a, Use::Look) SLUICE_SECOND(utimensat, a, Use::Look)
// As programs that were built for an older C library call them.
SLUICE_SECOND(__xstat, AT_FDCWD, Use::Look) SLUICE_SECOND(__xstat64, AT_FDCWD, Use::Look)
SLUICE_SECOND(__lxstat, AT_FDCWD, Use::Look) SLUICE_SECOND(__lxstat64, AT_FDCWD, Use::Look)

SLUICE_FIRST(unlink, Use::Remove) SLUICE_FIRST(remove, Use::Remove) SLUICE_FIRST(rmdir, Use::Remove)
SLUICE_SECOND(unlinkat, a, Use::Remove)
SLUICE_BOTH(rename) SLUICE_BOTH(link)
SLUICE_BOTH_AT(renameat) SLUICE_BOTH_AT(renameat2) SLUICE_BOTH_AT(linkat)

SLUICE_LISTS(opendir, AsText(a))
SLUICE_LISTS(scandir, AsText(a))
SLUICE_LISTS(scandir64, AsText(a))
SLUICE_LISTS(fdopendir, nullptr) SLUICE_LISTS(glob, nullptr) SLUICE_LISTS(glob64, nullptr)

SLUICE_STARTS(system) SLUICE_STARTS(popen) SLUICE_STARTS(posix_spawn) SLUICE_STARTS(posix_spawnp)
SLUICE_AFTER(execve, AwaitQueue()) SLUICE_AFTER(execv, AwaitQueue())
SLUICE_AFTER(execvp, AwaitQueue()) SLUICE_AFTER(execvpe, AwaitQueue())
SLUICE_AFTER(sync, SyncUnshared())
    // clang-format on

    SLUICE_HOOKS(dirent*, readdir, readdir64, (DIR * folder), NextEntry(folder))

        SLUICE_HOOK(void, _exit, (int status)) {
  if (!Inside::Now())
    Process::Get().EndAnalyses();
  SLUICE_NEXT(_exit)(Inside::Now() ? status : Process::Get().End(status));
}

} // namespace sluice::preload
