#include "Core/BlockIO/OpenFiles.h"

#include "Core/Base/Error.h"

namespace sluice {

namespace {
constexpr std::size_t MostOpen = 64;
}

OpenFiles::Handle OpenFiles::Take(const FileHeader& file, Index offset) {
  {
    const std::lock_guard lock(Lock);
    auto best = Idle.end();
    for (auto handle = Idle.begin(); handle != Idle.end(); ++handle)
      if (handle->Path == file.Path &&
          (!IsUrl(file.Path) || handle->Source->Identity() == file.Identity) &&
          (best == Idle.end() || handle->Next == offset))
        best = handle;
    if (best != Idle.end()) {
      Handle handle = std::move(*best);
      Idle.erase(best);
      return handle;
    }
  }
  return {file.Path, OpenByteStore(file.Path, file.Downloads, file.Identity)};
}

void OpenFiles::Read(const FileHeader& file, Index offset, std::byte* data, Index size) {
  Handle handle = Take(file, offset);
  const std::size_t count = handle.Source->ReadSome(offset, data, size);
  RequireUnchanged(file.Path, file.Identity, handle.Source->Identity());
  if (static_cast<Index>(count) < size)
    handle.Source->Read(offset, data, size);
  handle.Next = offset + size;
  const std::lock_guard lock(Lock);
  Idle.push_back(std::move(handle));
  if (Idle.size() > MostOpen)
    Idle.pop_front();
}

std::shared_ptr<ChunkReader> OpenFiles::ChunksOf(const HeaderRef& file) {
  const std::lock_guard lock(Lock);
  if (const auto found = FindIf(Readers, [&](const auto& each) { return each.first == file; });
      found != Readers.end())
    Readers.splice(Readers.begin(), Readers, found);
  else
    Readers.emplace_front(file, OpenChunkReader(*file));
  if (Readers.size() > MostOpen)
    Readers.pop_back();
  return Readers.front().second;
}

void OpenFiles::CloseAll() {
  const std::lock_guard lock(Lock);
  Idle.clear();
  Readers.clear();
}

} // namespace sluice
