#include "Core/BlockIO/OpenFiles.h"

#include "Core/Base/Error.h"

namespace sluice {

void RequireUnchanged(const FileHeader& file, const FileIdentity& now) {
  if (now != file.Identity)
    throw IoError(file.Path,
                  ": the file changed while it was being read. Reload it once it is complete.");
}

OpenFiles::Handle OpenFiles::Take(const std::string& path, Index offset) {
  {
    const std::lock_guard lock(Lock);
    auto best = Idle.end();
    for (auto handle = Idle.begin(); handle != Idle.end(); ++handle)
      if (handle->Path == path && (best == Idle.end() || handle->Next == offset))
        best = handle;
    if (best != Idle.end()) {
      Handle handle = std::move(*best);
      Idle.erase(best);
      return handle;
    }
  }
  return {path, OpenByteStore(path)};
}

void OpenFiles::Read(const FileHeader& file, Index offset, std::byte* data, Index size) {
  Handle handle = Take(file.Path, offset);
  RequireUnchanged(file, handle.Source->Read(offset, data, size));
  handle.Next = offset + size;
  constexpr std::size_t mostOpen = 64;
  const std::lock_guard lock(Lock);
  Idle.push_back(std::move(handle));
  if (Idle.size() > mostOpen)
    Idle.pop_front();
}

void OpenFiles::CloseAll() {
  const std::lock_guard lock(Lock);
  Idle.clear();
}

} // namespace sluice
