#include "Core/Jobs/FileFieldSource.h"
#include "Core/Jobs/PathlineJob.h"
#include "Core/Model/Hierarchy.h"
#include "Testing/Core/Series.h"

namespace sluice::test {
namespace {

TEST(CollectivePathlines, AFlowThatGrowsInTimeMovesParticlesByItsIntegralEitherWay) {
  const Communicator ranks(MPI_COMM_WORLD);
  const FormulaFile input(ranks, {Evenly(0, 40, 41), Evenly(0, 20, 21), {0}, Evenly(0, 4, 5)},
                          {{"u", [](double, double, double, double t) { return t; }},
                           {"v", [](double, double, double, double) { return -1; }}});
  std::vector<Vector3> seeds;
  for (int i = 0; i < 25; ++i)
    seeds.push_back({8 + 0.9 * i, 5 + 0.4 * i, 0});
  for (const auto& [start, end] : {Range{0.5, 3.75}, Range{4, 1}}) {
    FileFieldSource field(input.Files, FieldRequest());
    const Piece lines = PathlineJob(ranks, field, nullptr, {start, end}, {},
                                    SpreadSeeds(ranks, {seeds}), SeedCoordinates::Grid)
                            .Finish(ranks);
    EXPECT_EQ(ranks.Sum(lines.CellCount()), 25);
    const auto* offsets = lines.Cells[0].Offsets.Data<std::int64_t>();
    const auto* times = lines.Find("Time")->Data<double>();
    for (Index line = 0; line < lines.CellCount(); ++line) {
      const Vector3& seed = seeds[lines.Find("SeedIds", true)->Data<int>()[line]];
      EXPECT_NEAR(times[offsets[line + 1] - 1], end, 1e-12);
      for (Index i = offsets[line]; i < offsets[line + 1]; ++i) {
        const Vector3& point = lines.Points->Data<Vector3>()[i];
        EXPECT_NEAR(point[0], seed[0] + (times[i] * times[i] - start * start) / 2, 1e-9);
        EXPECT_NEAR(point[1], seed[1] - (times[i] - start), 1e-9);
      }
    }
  }
}

TEST(CollectiveFtle, ASaddleHasItsRateOfStrainEverywhere) {
  const Communicator ranks(MPI_COMM_WORLD);
  const FormulaFile input(ranks, {Evenly(-4, 4, 17), Evenly(-4, 4, 17), {0}, Evenly(0, 2, 3)},
                          {{"u", [](double x, double, double, double) { return 0.5 * x; }},
                           {"v", [](double, double y, double, double) { return -0.5 * y; }}});
  FileFieldSource field(input.Files, FieldRequest());
  const Index3 shape{9, 4, 1};
  const Piece lattice =
      ComputeFtle(ranks, field, ScheduleSteps(ranks, field, {}), {}, {shape, {-1, 1, -3, 3, 0, -1}},
                  shape, SlabsOf({{}, shape}, ranks.Size())[ranks.Rank()]);
  EXPECT_GE(ranks.Sum(lattice.PointCount()), 36);
  EXPECT_EQ(lattice.Spacing, (Vector3{0.25, 2, 1}));
  for (Index i = 0; i < lattice.PointCount(); ++i)
    EXPECT_NEAR(lattice.Find("FTLE")->Data<double>()[i], 0.5, 1e-5);
}

} // namespace
} // namespace sluice::test
