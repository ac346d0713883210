#include "Core/Parallel/Communicator.h"

#include "Core/Base/Activity.h"
#include "Core/Base/Error.h"

#include <climits>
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

std::vector<std::string> Communicator::Collect(const std::string& mine, bool everywhere) const {
  if (RankCount == 1)
    return {mine};
  const Doing waiting(Activity::Idle);
  const std::uint64_t size = mine.size();
  std::vector<std::uint64_t> sizes(RankCount);
  MPI_Allgather(&size, 1, MPI_UINT64_T, sizes.data(), 1, MPI_UINT64_T, *Comm);
  std::vector<int> counts;
  std::vector<int> offsets;
  std::uint64_t total = 0;
  for (const std::uint64_t each : sizes) {
    counts.push_back(static_cast<int>(each));
    offsets.push_back(static_cast<int>(total));
    total += each;
  }
  if (total > INT_MAX)
    return CollectOneByOne(mine, sizes, everywhere);
  const bool receives = everywhere || MyRank == 0;
  std::string all(receives ? total : 0, '\0');
  if (everywhere)
    MPI_Allgatherv(mine.data(), counts[MyRank], MPI_BYTE, all.data(), counts.data(), offsets.data(),
                   MPI_BYTE, *Comm);
  else
    MPI_Gatherv(mine.data(), counts[MyRank], MPI_BYTE, all.data(), counts.data(), offsets.data(),
                MPI_BYTE, 0, *Comm);
  std::vector<std::string> parts;
  for (int rank = 0; receives && rank < RankCount; ++rank)
    parts.push_back(all.substr(offsets[rank], counts[rank]));
  return parts;
}

std::vector<std::string> Communicator::CollectOneByOne(const std::string& mine,
                                                       const std::vector<std::uint64_t>& sizes,
                                                       bool everywhere) const {
  std::vector<std::string> parts;
  RunCollectively([&] {
    for (int rank = 0; (everywhere || MyRank == 0) && rank < RankCount; ++rank)
      parts.push_back(rank == MyRank ? mine : std::string(sizes[rank], '\0'));
  });
  for (int rank = everywhere ? 0 : 1; rank < RankCount; ++rank)
    InParts(sizes[rank], [&](std::size_t at, int count) {
      if (everywhere)
        MPI_Bcast(&parts[rank][at], count, MPI_BYTE, rank, *Comm);
      else if (MyRank == 0)
        MPI_Recv(&parts[rank][at], count, MPI_BYTE, rank, 0, *Comm, MPI_STATUS_IGNORE);
      else if (MyRank == rank)
        MPI_Send(&mine[at], count, MPI_BYTE, 0, 0, *Comm);
    });
  return parts;
}

std::vector<std::string> Communicator::AllToAll(const std::vector<std::string>& theirs) const {
  if (RankCount == 1)
    return theirs;
  const Doing waiting(Activity::Idle);
  std::vector<std::uint64_t> sizes;
  sizes.reserve(RankCount);
  for (const std::string& bytes : theirs)
    sizes.push_back(bytes.size());
  MPI_Alltoall(MPI_IN_PLACE, 1, MPI_UINT64_T, sizes.data(), 1, MPI_UINT64_T, *Comm);
  std::vector<std::string> mine;
  RunCollectively([&] {
    for (const std::uint64_t size : sizes)
      mine.emplace_back(size, '\0');
  });
  std::vector<MPI_Request> requests;
  for (int rank = 0; rank < RankCount; ++rank) {
    InParts(mine[rank].size(), [&](std::size_t at, int count) {
      MPI_Irecv(&mine[rank][at], count, MPI_BYTE, rank, 0, *Comm, &requests.emplace_back());
    });
    InParts(theirs[rank].size(), [&](std::size_t at, int count) {
      MPI_Isend(&theirs[rank][at], count, MPI_BYTE, rank, 0, *Comm, &requests.emplace_back());
    });
  }
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  return mine;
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
  if (!found)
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

void Communicator::RunCollectively(const std::function<void()>& work) const {
  const std::string failure = Attempt(work);
  int first = failure.empty() ? RankCount : MyRank;
  Reduce(&first, 1, MPI_INT, MPI_MIN);
  if (first < RankCount)
    Rethrow(Broadcast(failure, first));
}

} // namespace sluice
