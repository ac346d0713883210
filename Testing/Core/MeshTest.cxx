#include "Core/Advection/Meshes/MeshQueries.h"
#include "Testing/Core/Support.h"

namespace sluice::test {
namespace {

constexpr std::array<std::pair<int, int>, 6> SolidTypes{
    {{10, 4}, {12, 8}, {13, 6}, {14, 5}, {15, 10}, {16, 12}}};

/// A block of all of `cells`, in `memory`.
const MeshBlock& BlockOf(const CellSet& cells, const MeshLayout& layout, Buffer& memory) {
  MeshBlock::Build(cells, layout,
                   [&](std::size_t bytes) { return (memory = Buffer(bytes)).Data(); });
  return *reinterpret_cast<const MeshBlock*>(memory.Data());
}

TEST(Mesh, InCellsOfAnyCornersAPointThatIsFoundIsTheMeanOfThem) {
  Index found = 0;
  EXPECT_TRUE(rc::check([&] {
    CellSet cells;
    cells.AddPoints(12);
    const auto anywhere = [](Index most) {
      return Vector3{static_cast<double>(Pick(0, most)), static_cast<double>(Pick(0, most)),
                     static_cast<double>(Pick(0, most))};
    };
    // So few places make many cells flat, twisted or inside out.
    for (Vector3& point : cells.Points)
      point = anywhere(3);
    for (Index left = Pick(1, 20); left > 0; --left) {
      const auto [type, count] = SolidTypes[Pick(0, 5)];
      std::vector<CellSet::Id> corners(count);
      for (CellSet::Id& corner : corners)
        corner = static_cast<CellSet::Id>(Pick(0, 11));
      RC_ASSERT(cells.AddVtkCell(type, static_cast<std::uint8_t>(Pick(0, 2)), corners));
    }
    const MeshLayout layout(Communicator(), cells);
    Buffer memory;
    const MeshBlock& block = BlockOf(cells, layout, memory);
    for (int tries = 0; tries < 20; ++tries) {
      const Vector3 point = 0.125 * anywhere(24);
      MeshCell cell;
      Vector3 at{};
      if (!FindMeshCell(block, layout, point, cell, at))
        continue;
      ++found;
      Vector3 mean{};
      for (int i = 0; i < CornerCountOf(cell.Shape); ++i)
        mean = mean + cell.WeightsAt(at)[i] * cell.Corner(i);
      RC_ASSERT(Norm(mean - point) < 1e-6);
    }
  }));
  EXPECT_GT(found, 100);
}

TEST(Mesh, AThinGapBetweenBlocksIsBridgedAndTheirOutsideIsNot) {
  CellSet cells;
  const Box corners{{}, {2, 2, 2}};
  for (const double start : {0.0, 1.02}) {
    const CellSet::Id first = cells.AddPoints(8);
    ForEachIndex(corners, [&](const Index3& at) {
      cells.Points[first + corners.PlaceOf(at)] = {start + static_cast<double>(at[0]),
                                                   static_cast<double>(at[1]),
                                                   static_cast<double>(at[2])};
    });
    cells.AddGridCell(first, corners.Strides(), CellSet::Finest);
  }
  const MeshLayout layout(Communicator(), cells);
  Buffer memory;
  const MeshBlock& block = BlockOf(cells, layout, memory);
  MeshCell cell;
  Vector3 at{};
  ASSERT_TRUE(FindMeshCell(block, layout, {1.015, 0.5, 0.25}, cell, at));
  EXPECT_LT(Norm(at - Vector3{-0.005, 0.5, 0.25}), 1e-12);
  EXPECT_FALSE(FindMeshCell(block, layout, {-0.005, 0.5, 0.5}, cell, at));
  EXPECT_FALSE(FindMeshCell(block, layout, {1.015, 1.04, 0.5}, cell, at));
}

} // namespace
} // namespace sluice::test
