#include "Core/Parallel/Communicator.h"

#include "Core/Base/Activity.h"
#include "Core/Base/Bytes.h"
#include "Core/Base/Error.h"
#include "Core/Parallel/DeferredFailure.h"

#include <xxhash.h>

#include <cstdint>

namespace sluice {
namespace {

/// The first letter carries the error's type to the other ranks.
std::string Attempt(const std::function<void()>& work) {
  try {
    work();
    return "";
  } catch (const Aborted&) {
    return "A";
  } catch (const InputError& error) {
    return Text('I', error.what());
  } catch (const IoError& error) {
    return Text('O', error.what());
  } catch (const BudgetError& error) {
    return Text('B', error.what());
  } catch (const std::bad_alloc&) {
    return "BOut of memory. Ask for less output, lower MemoryBudget, or use more nodes.";
  } catch (const std::exception& error) {
    return Text('E', error.what());
  }
}

[[noreturn]] void Rethrow(const std::string& failure) {
  const std::string message = failure.substr(1);
  switch (failure[0]) {
  case 'A':
    throw Aborted();
  case 'I':
    throw InputError(message);
  case 'O':
    throw IoError(message);
  case 'B':
    throw BudgetError(message);
  default:
    throw Error(message);
  }
}

/// MPI counts in `int`, so more bytes than this go as several messages.
constexpr std::size_t LargestPart = 1 << 30;

template <typename Post>
void InParts(std::size_t size, Post post) {
  for (std::size_t at = 0; at < size; at += LargestPart)
    post(at, static_cast<int>(std::min(LargestPart, size - at)));
}

/// A rank may start on a tree while others still exchange messages of their own.
constexpr int TreeTag = 21'323;

/// A letter on its way. If it is long, only its size travels with the others.
struct Envelope {
  int From;
  int To;
  std::uint64_t Size;
  std::string Bytes;

  template <typename Archive>
  void serialize(Archive& archive) {
    archive(From, To, Size, Bytes);
  }
};

} // namespace

Communicator::Communicator(MPI_Comm comm) {
  MPI_Comm_rank(comm, &MyRank);
  MPI_Comm_size(comm, &RankCount);
  if (RankCount == 1)
    return;
  Comm = std::shared_ptr<MPI_Comm>(new MPI_Comm(MPI_COMM_NULL), [](MPI_Comm* handle) {
    int finalized = 0;
    MPI_Finalized(&finalized);
    if (!finalized)
      MPI_Comm_free(handle);
    delete handle;
  });
  const Doing waiting(Activity::Idle);
  MPI_Comm_dup(comm, Comm.get());
}

std::string Communicator::Pass(const std::string& bytes, int to, int from) const {
  std::vector<MPI_Request> sends;
  // The last part is the first that is not full.
  for (std::size_t at = 0; at <= bytes.size(); at += LargestPart)
    MPI_Isend(bytes.data() + at, static_cast<int>(std::min(LargestPart, bytes.size() - at)),
              MPI_BYTE, to, TreeTag, *Comm, &sends.emplace_back());
  std::string came;
  for (int count = LargestPart; from != MPI_PROC_NULL && count == LargestPart;) {
    MPI_Status status;
    MPI_Probe(from, TreeTag, *Comm, &status);
    MPI_Get_count(&status, MPI_BYTE, &count);
    came.resize(came.size() + count);
    MPI_Recv(&came[came.size() - count], count, MPI_BYTE, from, TreeTag, *Comm, MPI_STATUS_IGNORE);
  }
  MPI_Waitall(static_cast<int>(sends.size()), sends.data(), MPI_STATUSES_IGNORE);
  return came;
}

std::string Communicator::Broadcast(std::string mine, int from) const {
  if (RankCount == 1)
    return mine;
  const Doing waiting(Activity::Idle);
  // Short bytes go down a binomial tree with their size, which saves a second broadcast.
  const bool encloses = MyRank == from && mine.size() <= LongestShared;
  std::string head = ToBytes(std::uint64_t{mine.size()}, encloses ? mine : std::string());
  const int place = (MyRank - from + RankCount) % RankCount;
  int reach = 1;
  while (reach < RankCount && (place & reach) == 0)
    reach *= 2;
  if (place > 0)
    head = Pass("", MPI_PROC_NULL, (MyRank - reach + RankCount) % RankCount);
  for (reach /= 2; reach > 0; reach /= 2)
    if (place + reach < RankCount)
      Pass(head, (MyRank + reach) % RankCount, MPI_PROC_NULL);
  std::uint64_t size = 0;
  std::string enclosed;
  FromBytes(head, size, enclosed);
  if (size <= LongestShared)
    return enclosed;
  RunCollectively([&] { mine.resize(size); });
  InParts(size,
          [&](std::size_t at, int count) { MPI_Bcast(&mine[at], count, MPI_BYTE, from, *Comm); });
  return mine;
}

std::string
Communicator::Merge(std::string mine,
                    const std::function<void(std::string&, const std::string&)>& merge) const {
  if (RankCount == 1)
    return mine;
  const Doing waiting(Activity::Idle);
  DeferredFailure failure;
  int reach = 1;
  for (; reach < RankCount && MyRank % (2 * reach) == 0; reach *= 2)
    if (MyRank + reach < RankCount) {
      const std::string theirs = Pass("", MPI_PROC_NULL, MyRank + reach);
      failure.Guard([&] { merge(mine, theirs); });
    }
  if (MyRank > 0)
    Pass(std::exchange(mine, ""), MyRank - reach, MPI_PROC_NULL);
  RunCollectively([&] { failure.Rethrow(); });
  return mine;
}

Letters Communicator::Route(Letters mine) const {
  if (RankCount == 1)
    return mine;
  const Doing waiting(Activity::Idle);
  Letters came;
  if (auto own = mine.extract(MyRank))
    came.insert(std::move(own));
  std::vector<Envelope> held;
  for (auto& [to, bytes] : mine)
    held.push_back(
        {MyRank, to, bytes.size(), bytes.size() > LongestShared ? "" : std::exchange(bytes, "")});
  for (int reach = 1; reach < RankCount; reach *= 2) {
    const auto first = std::partition(held.begin(), held.end(), [&](const Envelope& each) {
      return (((each.To - MyRank + RankCount) % RankCount) & reach) == 0;
    });
    std::vector<Envelope> moving(std::make_move_iterator(first),
                                 std::make_move_iterator(held.end()));
    held.erase(first, held.end());
    FromBytes(Pass(ToBytes(moving), (MyRank + reach) % RankCount,
                   (MyRank - reach + RankCount) % RankCount),
              moving);
    std::move(moving.begin(), moving.end(), std::back_inserter(held));
  }
  RunCollectively([&] {
    for (Envelope& each : held)
      (came[each.From] = std::move(each.Bytes)).resize(each.Size);
  });
  std::vector<MPI_Request> requests;
  for (const Envelope& each : held)
    InParts(each.Size > LongestShared ? each.Size : 0, [&](std::size_t at, int count) {
      MPI_Irecv(&came[each.From][at], count, MPI_BYTE, each.From, TreeTag, *Comm,
                &requests.emplace_back());
    });
  for (const auto& letter : mine)
    InParts(letter.second.size(), [&](std::size_t at, int count) {
      MPI_Isend(&letter.second[at], count, MPI_BYTE, letter.first, TreeTag, *Comm,
                &requests.emplace_back());
    });
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  return came;
}

std::vector<std::string> Communicator::Gather(std::string mine) const {
  Letters letters;
  letters[0] = std::move(mine);
  std::vector<std::string> all;
  for (auto& each : Route(std::move(letters)))
    all.push_back(std::move(each.second));
  return all;
}

std::vector<std::string> Communicator::AllGather(const std::string& mine) const {
  std::vector<std::string> all = Gather(mine);
  if (RankCount == 1)
    return all;
  std::string bytes;
  RunOnFirstRank([&] { bytes = ToBytes(std::exchange(all, {})); });
  bytes = Broadcast(std::move(bytes));
  RunCollectively([&] { FromBytes(bytes, all); });
  return all;
}

bool IsComplete(MPI_Request& request) {
  int done = 0;
  MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  return done != 0;
}

std::optional<Message> Communicator::TryReceive(int from, int tag) const {
  int found = 0;
  int size = 0;
  MPI_Status status;
  MPI_Iprobe(from, tag, *Comm, &found, &status);
  if (!found || status.MPI_TAG == TreeTag)
    return std::nullopt;
  MPI_Get_count(&status, MPI_BYTE, &size);
  Message message{status.MPI_SOURCE, status.MPI_TAG, std::string(size, '\0')};
  MPI_Recv(message.Bytes.data(), size, MPI_BYTE, message.From, message.Tag, *Comm,
           MPI_STATUS_IGNORE);
  return message;
}

void Communicator::Reduce(void* values, int count, MPI_Datatype type, MPI_Op operation) const {
  if (RankCount == 1)
    return;
  const Doing waiting(Activity::Idle);
  MPI_Allreduce(MPI_IN_PLACE, values, count, type, operation, *Comm);
}

std::int64_t Communicator::Sum(std::int64_t mine) const {
  Reduce(&mine, 1, MPI_INT64_T, MPI_SUM);
  return mine;
}

void Communicator::SumEach(std::vector<std::int64_t>& mine) const {
  Reduce(mine.data(), static_cast<int>(mine.size()), MPI_INT64_T, MPI_SUM);
}

std::vector<std::int64_t> Communicator::SumEachBefore(const std::vector<std::int64_t>& mine) const {
  std::vector<std::int64_t> sums(mine.size());
  if (RankCount == 1)
    return sums;
  const Doing waiting(Activity::Idle);
  MPI_Exscan(mine.data(), sums.data(), static_cast<int>(mine.size()), MPI_INT64_T, MPI_SUM, *Comm);
  return MyRank == 0 ? std::vector<std::int64_t>(mine.size()) : sums;
}

double Communicator::Least(double mine) const {
  Reduce(&mine, 1, MPI_DOUBLE, MPI_MIN);
  return mine;
}

Communicator Communicator::Split(int colour) const {
  if (RankCount == 1)
    return {};
  MPI_Comm part = MPI_COMM_NULL;
  MPI_Comm_split(*Comm, colour, MyRank, &part);
  Communicator group(part);
  MPI_Comm_free(&part);
  return group;
}

Communicator Communicator::SplitBy(const std::string& key) const {
  // Different keys may have one colour.
  for (Communicator group = Split(static_cast<int>(XXH32(key.data(), key.size(), 0) / 2));;) {
    const bool isFirst = group.Broadcast(key) == key;
    if (group.Agree(isFirst))
      return group;
    group = group.Split(isFirst ? 0 : 1);
  }
}

Communicator Communicator::Node() const {
  if (RankCount == 1)
    return {};
  MPI_Comm shared = MPI_COMM_NULL;
  MPI_Comm_split_type(*Comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &shared);
  Communicator node(shared);
  MPI_Comm_free(&shared);
  return node;
}

void Communicator::RunCollectively(const std::function<void()>& work) const {
  const std::string failure = Attempt(work);
  int first = failure.empty() ? RankCount : MyRank;
  Reduce(&first, 1, MPI_INT, MPI_MIN);
  if (first < RankCount)
    Rethrow(Broadcast(failure, first));
}

} // namespace sluice
