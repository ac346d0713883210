// The calls by which serial HDF5 writes and reads its file.

#include "Preload/Process.h"

#include <sys/stat.h>
#include <unistd.h>

namespace sluice::preload {
namespace {

FileRef FileOf(int descriptor, bool forget = false) {
  Files* files = Process::FilesToHook();
  return files ? files->Tracked(descriptor, forget) : nullptr;
}

bool DeferAt(DeferredFile& file, const void* data, std::size_t size, Offset start) {
  const Inside inside;
  const auto bytes = static_cast<Offset>(size);
  const Write write{data, {{0, bytes}}, {{start, bytes}}};
  return start >= 0 && file.Defer(&write, bytes);
}

ssize_t WriteAt(int descriptor, const void* data, std::size_t size, off_t start) {
  const FileRef file = FileOf(descriptor);
  return file && DeferAt(*file, data, size, start)
             ? static_cast<ssize_t>(size)
             : SLUICE_REAL(pwrite)(descriptor, data, size, start);
}

/// Before a call that sees the bytes from `start` on.
void DrainBeforeReading(int descriptor, const std::function<Offset()>& start, const char* reason) {
  if (const FileRef file = FileOf(descriptor)) {
    const Inside inside;
    if (!file->IsClearFrom(start()))
      file->Drain(reason);
  }
}

constexpr const char* ReadBack = "the library read back what it had written";
constexpr const char* Measured = "the program asked for a file's size";

Offset AllOfIt() {
  return 0;
}

ssize_t ReadAt(int descriptor, void* data, std::size_t size, off_t start) {
  DrainBeforeReading(
      descriptor, [start] { return start; }, ReadBack);
  return SLUICE_REAL(pread)(descriptor, data, size, start);
}

int ResizeTo(int descriptor, off_t size) {
  const FileRef file = size < 0 ? nullptr : FileOf(descriptor);
  if (!file)
    return SLUICE_REAL(ftruncate)(descriptor, size);
  const Inside inside;
  file->Resize(size);
  return 0;
}

off_t Seek(int descriptor, off_t offset, int whence) {
  if (whence != SEEK_SET && whence != SEEK_CUR)
    DrainBeforeReading(descriptor, AllOfIt, Measured);
  return SLUICE_REAL(lseek)(descriptor, offset, whence);
}

int SyncBy(int descriptor, int (*real)(int)) {
  if (const FileRef file = FileOf(descriptor)) {
    const Inside inside;
    if ((errno = file->Sync()) != 0)
      return -1;
  }
  return real(descriptor);
}

} // namespace

#define SLUICE_AND_64(Result, name, ...) SLUICE_HOOKS(Result, name, name##64, __VA_ARGS__)

SLUICE_AND_64(ssize_t, pwrite, (int file, const void* data, std::size_t size, off_t start),
              WriteAt(file, data, size, start))
SLUICE_AND_64(ssize_t, pread, (int file, void* data, std::size_t size, off_t start),
              ReadAt(file, data, size, start))
SLUICE_AND_64(int, ftruncate, (int file, off_t size), ResizeTo(file, size))
SLUICE_AND_64(off_t, lseek, (int file, off_t offset, int whence), Seek(file, offset, whence))
SLUICE_AND_64(int, fstat, (int file, struct stat* status),
              (DrainBeforeReading(file, AllOfIt, Measured), SLUICE_REAL(fstat)(file, status)))

SLUICE_HOOK(ssize_t, write, (int descriptor, const void* data, std::size_t size)) {
  const FileRef file = FileOf(descriptor);
  if (!file || !DeferAt(*file, data, size, Seek(descriptor, 0, SEEK_CUR)))
    return SLUICE_REAL(write)(descriptor, data, size);
  Seek(descriptor, static_cast<off_t>(size), SEEK_CUR);
  return static_cast<ssize_t>(size);
}

SLUICE_HOOK(ssize_t, read, (int descriptor, void* data, std::size_t size)) {
  DrainBeforeReading(
      descriptor, [descriptor] { return Seek(descriptor, 0, SEEK_CUR); }, ReadBack);
  return SLUICE_REAL(read)(descriptor, data, size);
}

SLUICE_HOOK(int, fsync, (int descriptor)) {
  return SyncBy(descriptor, SLUICE_REAL(fsync));
}

SLUICE_HOOK(int, fdatasync, (int descriptor)) {
  return SyncBy(descriptor, SLUICE_REAL(fdatasync));
}

SLUICE_HOOK(int, close, (int descriptor)) {
  const FileRef file = FileOf(descriptor, true);
  const int result = SLUICE_REAL(close)(descriptor);
  if (file) {
    const Inside inside;
    CloseUnlessBeingMade(file);
  }
  return result;
}

} // namespace sluice::preload
