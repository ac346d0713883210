#include "Core/Advection/Seeds.h"
#include "Core/Formats/FileList.h"
#include "Core/Parallel/Communicator.h"
#include "Testing/Core/Support.h"
#include "sluice/BlockIO.h"

namespace sluice::test {
namespace {

TEST(Limits, TooManyFilesAreRefusedBeforeAnyIsLookedFor) {
  EXPECT_THAT(MessageOf([] { ListFiles({1'000'001, "a.nc"}); }), HasSubstr("1000000 is the most"));
}

TEST(Limits, TheTrailsOfAllThreadsShareOneLimitAndGiveItBack) {
  for (int run = 0; run < 2; ++run) {
    std::array<Arena, 2> arenas{{{1, 10 * MiB}, {1, 10 * MiB}}};
    for (int i = 0; i < 10; ++i)
      arenas[i % 2].Allocate(0, MiB);
    EXPECT_THAT(MessageOf([&] { arenas[0].Allocate(0, MiB); }), HasSubstr("over 10 MiB"));
  }
}

constexpr std::size_t PastInt = (std::size_t{1} << 31) + 12'345;

/// No power of two is its period, so bytes that are misplaced by one show.
std::string Pattern(std::size_t size) {
  std::string bytes(size, '\0');
  for (std::size_t i = 0; i < size; ++i)
    bytes[i] = static_cast<char>(i % 251);
  return bytes;
}

TEST(Huge, Messages) {
  const Communicator ranks(MPI_COMM_WORLD);
  const std::string large = Pattern(PastInt);
  const bool last = ranks.Rank() == ranks.Size() - 1;
  const std::string small = "small";
  EXPECT_TRUE(ranks.AllGather(last ? large : small).back() == large);
  if (const auto parts = ranks.Gather(last ? large : small); ranks.Rank() == 0) {
    EXPECT_TRUE(parts.front() == small && parts.back() == large);
  }
  EXPECT_TRUE(ranks.Broadcast(last ? large : small, ranks.Size() - 1) == large);
  EXPECT_TRUE(ranks.Merge(last ? large : "", [](std::string& own, const std::string& next) {
    own += next;
  }) == (ranks.Rank() == 0 ? large : ""));
}

TEST(Huge, BlocksAreWrittenFromOneRankAndReadOnAnother) {
  const Communicator ranks(MPI_COMM_WORLD);
  const TempFolder folder;
  const Sizes shape{1291, 1291, 1291};
  const std::string large = Pattern(shape[0] * shape[1] * shape[2]);
  for (const char* name : {"f.nc", "f.h5"}) {
    const BlockPlace whole{ranks.Broadcast(folder / name), "a", {0, 0, 0}, shape};
    BlockWriter writer(MPI_COMM_WORLD);
    writer.Define(whole.File, {"a", NumberType::Int8, shape});
    if (ranks.Rank() == 0)
      writer.Add(whole, reinterpret_cast<const std::int8_t*>(large.data()));
    writer.Write();
    std::string back(ranks.Rank() == 1 ? large.size() : 0, '\0');
    BlockReader reader(MPI_COMM_WORLD);
    if (!back.empty())
      reader.Add(whole, reinterpret_cast<std::int8_t*>(back.data()));
    reader.Read();
    EXPECT_TRUE(back.empty() || back == large) << name;
  }
}

} // namespace
} // namespace sluice::test
