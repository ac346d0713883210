#include "Core/Base/Activity.h"
#include "Core/Planning/Advice.h"

#include <gmock/gmock.h>

#include <numeric>

namespace sluice::test {
namespace {

TEST(Activities, KeepWhatWasDoneWhenHoweverLongTheRunGets) {
  Activities run;
  run.Extend(100, true, false);
  run.Extend(300, true, true);
  run.Extend(700, false, false);
  run.Extend(1000, false, true);
  const auto until = [&](const Activities::Slots& slots, double seconds) {
    return std::accumulate(slots.begin(), &slots.at(seconds / run.SlotSeconds) + 1, 0.0);
  };
  EXPECT_NEAR(until(run.Read, 500), 300, 1e-3);
  EXPECT_NEAR(until(run.Read, 1000), 300, 1e-3);
  EXPECT_EQ(until(run.Compute, 90), 0);
  EXPECT_NEAR(until(run.Compute, 500), 200, 1e-3);
  EXPECT_NEAR(until(run.Compute, 1000), 500, 1e-3);
  EXPECT_EQ(run.OnlyRead, 100);
  EXPECT_EQ(run.Idle, 400);
}

TEST(Advice, SaysWhyMoreThanTheDataWasRead) {
  using testing::HasSubstr;
  RunFacts run{{true, 100}, {{"source_bytes", 400}, {"batches", 4}}};
  EXPECT_THAT(Advise(run), HasSubstr("4 batches"));
  run.Totals = {{"source_bytes", 400}, {"overviews", 1}};
  EXPECT_THAT(Advise(run), HasSubstr("Show Overview"));
  run.TracedOnDemand = false;
  EXPECT_EQ(Advise(run), "");
  run.ReadsPart = true;
  EXPECT_THAT(Advise(run), HasSubstr("4 times as much as Bounds and Stride select"));
}

TEST(Advice, NamesTheSettingThatEndedLines) {
  RunFacts run{{}, {{"ended_invalid", 0}, {"ended_out_of_domain", 1}, {"ended_out_of_time", 7}}};
  EXPECT_THAT(ExplainEndings(run),
              testing::ElementsAre("7 lines reached Maximum Time", "1 line left the domain"));
  run.Pathlines = true;
  EXPECT_EQ(ExplainEndings(run)[0], "7 lines reached End Time");
}

TEST(Advice, IsGivenOnlyWhereTheRunPointsToIt) {
  using testing::HasSubstr;
  RunFacts run{{false, 100}, {{"seconds", 10}, {"predicted_seconds", 2}}, 4};
  EXPECT_EQ(Advise(run), "");
  run.IdleShare = 0.7;
  EXPECT_THAT(Advise(run), HasSubstr("idle 70%"));
  run.ReadShare = 0.6;
  EXPECT_THAT(Advise(run), HasSubstr("sluice calibrate"));
  run.TracedOnDemand = true;
  run.Totals["source_fetches"] = 1;
  EXPECT_THAT(Advise(run), HasSubstr("sluice pack"));
  run.Totals["seconds"] = 1;
  EXPECT_EQ(Advise(run), "");
  run.Totals["source_bytes"] = 250;
  EXPECT_THAT(Advise(run), HasSubstr("2.5 times"));
  run.Nodes = 2;
  EXPECT_EQ(Advise(run), "");
  run.Totals["advised_compartment_size"] = 2;
  EXPECT_THAT(Advise(run), HasSubstr("compartments of 2"));
}

} // namespace
} // namespace sluice::test
