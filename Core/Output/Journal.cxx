#include "Core/Output/Journal.h"

#include "Core/Base/Error.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstring>

namespace sluice {
namespace {
/// The format's name and version. The layout follows, and then the marks.
constexpr std::string_view JournalHead = "sluice journal 1";
} // namespace

void Journal::Lock(const std::string& output) {
  Held = File::TryOpen(Path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (!Held.IsOpen()) {
    const std::string cause = std::generic_category().message(errno);
    throw IoError(output, ": cannot write there: ", cause, ".");
  }
  // Some parallel file systems have no locks.
  if (flock(Held.Descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    Held = File();
    throw IoError(output, ": another job is writing this. Wait for it, or name another output.");
  }
}

std::vector<Journal::Mark> Journal::ReadWords(std::size_t count) const {
  std::vector<Mark> words(count);
  std::string bytes(JournalHead.size() + count * sizeof(Mark), '\0');
  if (const File file = File::TryOpen(Path, O_RDONLY); file.IsOpen())
    file.ReadSome(0, bytes.data(), bytes.size());
  else if (const int cause = errno; cause != ENOENT)
    throw IoError(Path, ": cannot read which steps are finished: ",
                  std::generic_category().message(cause), ".");
  if (bytes.compare(0, JournalHead.size(), JournalHead) == 0)
    std::memcpy(words.data(), &bytes[JournalHead.size()], count * sizeof(Mark));
  return words;
}

std::vector<Journal::Mark> Journal::Read(std::size_t count) const {
  const std::vector<Mark> words = ReadWords(count + 1);
  return {words.begin() + 1, words.end()};
}

Journal::Mark Journal::Layout() const {
  return ReadWords(1)[0];
}

void Journal::Begin(Mark layout, const std::vector<Mark>& marks) const {
  std::string bytes(JournalHead);
  bytes.append(reinterpret_cast<const char*>(&layout), sizeof layout);
  bytes.append(reinterpret_cast<const char*>(marks.data()), marks.size() * sizeof(Mark));
  // In place, since the lock is on this file.
  Held.Write(0, bytes.data(), bytes.size());
  Held.Resize(static_cast<std::int64_t>(bytes.size()));
  Held.Sync();
}

void Journal::Set(std::size_t step, Mark mark) const {
  File(Path, O_WRONLY).Write(JournalHead.size() + (step + 1) * sizeof mark, &mark, sizeof mark);
}

void Journal::Remove() const {
  if (Held.IsOpen())
    unlink(Path.c_str());
}

void Journal::RemoveIfUnused() const {
  if (Identify(Path).Size == 0)
    Remove();
}

} // namespace sluice
