#include "Core/Base/Bytes.h"
#include "Core/BlockIO/NewFiles.h"
#include "Core/Catalog/Catalog.h"
#include "Core/Catalog/Scan.h"
#include "Core/Parallel/Values.h"
#include "Testing/Core/Support.h"

#include <random>

namespace sluice::test {
namespace {

/// One day of 40 variables, each with a kilobyte of text that does not compress.
FileHeader PlanOfDay(int day) {
  FileHeader plan;
  Variable& time =
      plan.Variables.emplace_back(Variable{"time", {"time"}, {1}, NumberType::Float64});
  time.Values = {0};
  time.Attrs.Set("units", Text("days since ", 1700 + day, "-01-01"));
  std::minstd_rand random(1);
  for (int number = 0; number < 40; ++number) {
    Variable& variable = plan.Variables.emplace_back(
        Variable{Text('a', number), {"time", "y", "x"}, {1, 2, 2}, NumberType::Float32});
    std::string text(1000, ' ');
    std::generate(text.begin(), text.end(), [&] { return static_cast<char>('a' + random() % 26); });
    variable.Attrs.Set("description", text);
    variable.Attrs.Set("add_offset", std::vector<double>{1.0 * day});
    variable.Values.assign(4, 0);
  }
  return plan;
}

TEST(HeaderList, GivesBackEachHeaderWhateverItsKind) {
  std::vector<FileHeader> plain;
  std::array<HeaderList, 2> halves;
  for (int day = 0; day < 90; ++day) {
    FileHeader& header = plain.emplace_back(PlanOfDay(day));
    header.Variables[1].Name = Text("kind", day % 37);
    halves[day / 50].Add(header);
  }
  halves[0].Append(halves[1]);
  const HeaderRef held = halves[0][0];
  ASSERT_EQ(halves[0].size(), plain.size());
  for (const HeaderRef& header : halves[0])
    EXPECT_TRUE(ToBytes(*header) == ToBytes(plain.at(header->Number)));
  EXPECT_EQ(halves[0][0], held);
}

TEST(CollectiveHeaders, NoRankHoldsThoseOfALongSeries) {
  const Communicator ranks(MPI_COMM_WORLD);
  const TempFolder own;
  const std::string folder = ranks.Broadcast(own / "");
  constexpr int days = 160;
  ranks.RunCollectively([&] {
    for (int day = ranks.Rank(); day < days; day += ranks.Size())
      CreateNetCdf("day", Text(folder, day, ".nc"), PlanOfDay(day), false);
  });
  const HeaderList files = ScanSeries({folder}, ranks, nullptr);
  const std::size_t one = ToBytes(*files[0]).size();
  EXPECT_LT(ToBytes(files).size(), one + days * one / 50);

  const DataSet data = Catalog(files).Select({});
  ASSERT_EQ(data.Times.size(), days);
  EXPECT_EQ(data.GetField("a0").Stored.Of->Placed, data.GetField("a39").Stored.Of->Placed);
  EXPECT_EQ(data.GetField("a0").Stored.Of->Forms.size(), 1);
  std::vector<std::weak_ptr<const FileHeader>> seen;
  for (int day = 0; day < days; ++day) {
    const Slice slice = data.SlicesOf(data.GetField("a7"), day).at(0);
    EXPECT_EQ(slice.File->Name, Text(folder, day, ".nc"));
    EXPECT_EQ(slice.Decode.Offset, day);
    seen.emplace_back(slice.File);
  }
  EXPECT_GT(
      std::count_if(seen.begin(), seen.end(), [](const auto& each) { return each.expired(); }),
      days * 2 / 3);
  ranks.Agree(true);
}

} // namespace
} // namespace sluice::test
