#include "Core/Analysis/BoxCounting.h"
#include "Core/Jobs/Contour.h"
#include "Core/Jobs/ReadPiece.h"
#include "Testing/Core/Series.h"

namespace sluice::test {
namespace {

using Triangle = std::array<Vector3, 3>;

std::vector<Triangle> TrianglesOf(const Piece& surface) {
  const DataArray corners = surface.Cells.at(0).Connectivity.As(NumberType::Int32);
  std::vector<Triangle> triangles(surface.CellCount());
  for (Index i = 0; i < corners.Tuples; ++i)
    triangles[i / 3][i % 3] = surface.Points->Data<Vector3>()[corners.Data<std::int32_t>()[i]];
  std::sort(triangles.begin(), triangles.end());
  return triangles;
}

/// Each side of a triangle is that of one other, the other way round.
bool IsClosed(const std::vector<Triangle>& triangles) {
  std::map<std::pair<Vector3, Vector3>, int> balance;
  for (const Triangle& triangle : triangles)
    for (int i = 0; i < 3; ++i) {
      ++balance[{triangle[i], triangle[(i + 1) % 3]}];
      --balance[{triangle[(i + 1) % 3], triangle[i]}];
    }
  return std::all_of(balance.begin(), balance.end(),
                     [](const auto& side) { return side.second == 0; });
}

Piece GridOf(const Index3& shape, const std::function<double(const Index3&)>& valueAt) {
  MeshDescriptor mesh{MeshKind::Rectilinear, {{}, shape}};
  for (int axis = 0; axis < 3; ++axis)
    mesh.Axes[axis] =
        Evenly(0, static_cast<double>(shape[axis] - 1), static_cast<int>(shape[axis]));
  Piece grid = Piece::OfGrid(mesh);
  auto* value = grid.Add({"a"}).Data<double>();
  ForEachIndex(grid.Extent, [&](const Index3& at) { *value++ = valueAt(at); });
  return grid;
}

TEST(Isosurface, EveryCaseOfACellGivesAClosedSurfaceAroundItsHighCorners) {
  for (int corners = 1; corners < 256; ++corners) {
    const Piece grid = GridOf({4, 4, 4}, [&](const Index3& at) {
      const bool inner =
          std::all_of(at.begin(), at.end(), [](Index i) { return i == 1 || i == 2; });
      return inner ? corners >> Dot(at - Index3{1, 1, 1}, Index3{1, 2, 4}) & 1 : 0;
    });
    const std::vector<Triangle> triangles = TrianglesOf(Contour(grid, grid.Extent, {"a", {0.5}}));
    EXPECT_GE(triangles.size(), 8) << corners;
    EXPECT_TRUE(IsClosed(triangles)) << corners;
  }
}

TEST(Isosurface, IsolinesLieOnTheirLevelsAndKeepOffInvalidValues) {
  const Piece grid = GridOf({70, 9, 1}, [](const Index3& at) {
    return at[1] > 5 ? NAN : static_cast<double>(at[0] + 2 * at[1]);
  });
  const Piece lines = Contour(grid, grid.Extent, {"a", {20.5, 66.25}});
  ASSERT_GT(lines.PointCount(), 20);
  for (Index i = 0; i < lines.PointCount(); ++i) {
    const Vector3& point = lines.Points->Data<Vector3>()[i];
    EXPECT_NEAR(point[0] + 2 * point[1], lines.Find("a")->Data<double>()[i], 1e-12);
    EXPECT_LE(point[1], 5);
  }
}

TEST(Isosurface, ASphereReadInSlabsIsTheWholeOneWithItsNormals) {
  const std::vector<double> axis = Evenly(-1, 1, 48);
  const FormulaFile input(
      {}, {axis, axis, axis, {0}},
      {{"r", [](double x, double y, double z, double) { return std::hypot(x, y, z); }}}, MiB);
  const std::shared_ptr<GridSource> files = MakeFileGrid(input.Files.Cache());
  const Box whole = files->Data().Grid.Extent();
  const ContourSettings settings{"r", {0.8}};
  int slabs = 0;
  const Piece sphere = ContourInSlabs(*files, 0, 0, 1, settings, [&](double) { ++slabs; });
  EXPECT_GT(slabs, 1);
  EXPECT_TRUE(TrianglesOf(sphere) ==
              TrianglesOf(Contour(ReadPiece(*files, {{0}, whole, MiB}), whole, settings)));
  EXPECT_TRUE(IsClosed(TrianglesOf(sphere)));
  for (Index i = 0; i < sphere.PointCount(); ++i) {
    const Vector3& point = sphere.Points->Data<Vector3>()[i];
    EXPECT_NEAR(std::hypot(point[0], point[1], point[2]), 0.8, 1e-3);
    for (int a = 0; a < 3; ++a)
      EXPECT_NEAR(sphere.Find("Normals")->Data<float>()[3 * i + a], -point[a] / 0.8, 5e-3);
  }
}

TEST(CollectiveBoxCounting, APlaneHasTheDimensionTwoHoweverItIsCut) {
  const Communicator ranks(MPI_COMM_WORLD);
  const Piece grid = GridOf({33, 33, 33}, [](const Index3& at) { return at[1]; });
  const Box mine = SlabsOf(grid.Extent, ranks.Size())[ranks.Rank()];
  const std::vector<BoxCount> counts =
      CountBoxes(ranks, GatherPatches(ranks, {{0, mine}}, 1, false),
                 std::vector{grid.Arrays[0].Component(grid.Extent).Cut(mine)}, {{10.5, 99}});
  ASSERT_EQ(counts.size(), 2);
  ASSERT_GE(counts[0].Counts.size(), 3);
  for (std::size_t size = 0; size < counts[0].Counts.size(); ++size)
    EXPECT_EQ(counts[0].Counts[size], 1024 >> 2 * size);
  EXPECT_NEAR(counts[0].Dimension, 2, 1e-12);
  EXPECT_TRUE(std::isnan(counts[1].Dimension));
}

} // namespace
} // namespace sluice::test
