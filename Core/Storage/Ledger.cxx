#include "Core/Storage/Ledger.h"

#include "Core/Base/Error.h"
#include "Core/Base/EventLog.h"
#include "Core/Base/Strings.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <limits>
#include <thread>

namespace sluice {
namespace {

/// The total, and its complement to show damage.
using Record = std::array<std::int64_t, 2>;

struct Item {
  std::string Path;
  FileIdentity Identity;
  bool IsDraft;
};

std::vector<Item> List(const std::string& folder) {
  std::vector<Item> items;
  std::error_code error;
  for (std::filesystem::directory_iterator next(folder, error), end; !error && next != end;
       next.increment(error)) {
    const std::string path = next->path();
    const Item item{path, Identify(path), EndsWith(path, Ledger::DraftSuffix)};
    if (item.Identity.Size >= 0 && (item.IsDraft || EndsWith(path, Ledger::EntrySuffix)))
      items.push_back(item);
  }
  return items;
}

/// A draft's writer holds a lock on it, which goes when the writer dies.
bool IsAbandoned(const std::string& draft) {
  const File file = File::TryOpen(draft, O_RDONLY | O_NONBLOCK);
  return file.IsOpen() && flock(file.Descriptor(), LOCK_EX | LOCK_NB) == 0;
}

} // namespace

Ledger::Ledger(std::string folder)
    : Folder(std::move(folder)), TotalFile(Folder + "/ledger", O_RDWR | O_CREAT | O_NOFOLLOW) {
  // A suspended job that holds the lock must not hang this one.
  constexpr double patienceSeconds = 10;
  for (const Stopwatch waited; flock(TotalFile.Descriptor(), LOCK_EX | LOCK_NB) != 0;) {
    if ((errno != EWOULDBLOCK && errno != EINTR) || waited.Seconds() > patienceSeconds)
      throw IoError(TotalFile.Path(), ": cannot lock the cache's ledger.");
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
  Record record{};
  if (TotalFile.ReadSome(0, record.data(), sizeof record) == sizeof record &&
      record[0] == ~record[1] && record[0] >= 0)
    Total = record[0];
  else
    Shrink(std::numeric_limits<std::int64_t>::max());
}

bool Ledger::Reserve(std::int64_t size, std::int64_t capacity) {
  capacity -= sizeof(Record);
  if (size > capacity)
    return false;
  // Freeing a tenth at a time makes recounts rare.
  if (Total > capacity - size)
    Shrink(std::min(capacity - size, capacity / 10 * 9));
  if (Total > capacity - size)
    return false;
  Total += size;
  Save();
  return true;
}

void Ledger::Shrink(std::int64_t size) {
  std::vector<Item> items = List(Folder);
  std::sort(items.begin(), items.end(), [](const Item& a, const Item& b) {
    return std::pair(!a.IsDraft, a.Identity.ModifiedNs) <
           std::pair(!b.IsDraft, b.Identity.ModifiedNs);
  });
  Total = 0;
  for (const Item& item : items)
    Total += item.Identity.Size;
  for (const Item& item : items)
    if ((item.IsDraft ? IsAbandoned(item.Path) : Total > size) && unlink(item.Path.c_str()) == 0)
      Total -= item.Identity.Size;
  Save();
}

StoreStatus Ledger::Count(const std::string& folder) {
  StoreStatus status;
  for (const Item& item : List(folder)) {
    status.Entries += item.IsDraft ? 0 : 1;
    status.Bytes += item.Identity.Size;
  }
  return status;
}

void Ledger::Save() const {
  const Record record{Total, ~Total};
  TotalFile.Write(0, record.data(), sizeof record);
}

} // namespace sluice
