#include "Core/Parallel/Rendezvous.h"
#include "Testing/Core/Support.h"

#include <random>
#include <thread>

namespace sluice::test {
namespace {

TEST(CollectiveRendezvous, AllRanksGetOneVerdictWhoeverIsLateOrAbsent) {
  const Communicator ranks(MPI_COMM_WORLD);
  std::minstd_rand random(ranks.Rank() + 1);
  for (int round = 0; round < 300; ++round) {
    // Patience runs out about when the others come, and leaves messages for later rounds.
    std::this_thread::sleep_for(std::chrono::microseconds(random() % 3000));
    const bool absent = random() % 10 == 0;
    const bool met =
        !absent && Rendezvous(MPI_COMM_WORLD, round, 1e-6 * static_cast<double>(random() % 4000)) ==
                       Meeting::Met;
    EXPECT_EQ(ranks.Agree(met), met);
  }
  EXPECT_EQ(Rendezvous(MPI_COMM_WORLD, 1, 60), Meeting::Met);
  EXPECT_EQ(Rendezvous(MPI_COMM_WORLD, ranks.Rank() == ranks.Size() - 1 ? 2 : 3, 60),
            ranks.Size() == 1 ? Meeting::Met : Meeting::OtherPurposes);
}

} // namespace
} // namespace sluice::test
