#include "Bridge/Repartition.h"

#include "Bridge/Arrays.h"

#include <vtkDataSetAttributes.h>
#include <vtkExtentTranslator.h>
#include <vtkImageData.h>
#include <vtkRectilinearGrid.h>

#include <cstring>
#include <numeric>

namespace sluice {
std::vector<Move> Repartition::MovesFrom(const std::vector<int>& holders, bool onCells) const {
  std::vector<Move> moves;
  for (const auto& [piece, box] : Grid.Owners(onCells)) {
    const int from = holders[piece];
    const bool sends = from == Ranks.Rank();
    for (int to = sends ? 0 : Ranks.Rank(); to < (sends ? Ranks.Size() : Ranks.Rank() + 1); ++to)
      moves.push_back({from, to, Intersect(box, Grid.PlacesOf(Wanted[to], onCells))});
  }
  return moves;
}

vtkSmartPointer<vtkDataSet> Repartition::Copy(const std::vector<int>& holders,
                                              const Piece& piece) const {
  Piece copy = Piece::OfGrid(Grid.Cut(Wanted[Ranks.Rank()]));
  const auto bring = [&](const ArrayDescriptor& form, const DataArray* from) {
    const Box wanted = Grid.PlacesOf(copy.Extent, form.OnCells);
    const Box held = Grid.PlacesOf(piece.Extent, form.OnCells);
    const Index bytes = form.Components * SizeOf(form.Type);
    DataArray source;
    DataArray array;
    Ranks.RunCollectively([&] {
      array = DataArray::Zeros(form, wanted.Count());
      // A piece has flags only if it hides something.
      source = from ? from->As(form.Type) : DataArray::Zeros(form, held.Count());
    });
    Shuffle(Ranks, MovesFrom(holders, form.OnCells), held, {{source.Data<std::byte>(), bytes}},
            [&](const std::vector<std::byte*>& planes, Index at, const Index3& first, Index count) {
              std::memcpy(array.Data<std::byte>() + wanted.PlaceOf(first) * bytes,
                          planes[0] + at * bytes, count * bytes);
            });
    return array;
  };
  if (Grid.Kind == MeshKind::Structured)
    copy.Points =
        bring({"Points", false, Grid.PointType, 3}, piece.Points ? &*piece.Points : nullptr);
  for (const ArrayDescriptor& form : Grid.Arrays)
    copy.Arrays.push_back(bring(form, piece.Find(form.Name, form.OnCells)));
  auto result = NewGrid(DataTypeOf(Grid.Kind));
  SetPiece(copy, result);
  ClearDuplicateFlags(result);
  return result;
}

std::vector<Box> UsualPieces(const Box& whole, int count) {
  std::vector<Box> pieces;
  vtkNew<vtkExtentTranslator> cutter;
  for (int piece = 0; piece < count; ++piece) {
    std::array<int, 6> extent = ExtentOf(Box());
    if (!whole.Empty())
      cutter->PieceToExtentThreadSafe(piece, count, 0, ExtentOf(whole).data(), extent.data(),
                                      vtkExtentTranslator::BLOCK_MODE, 0);
    pieces.push_back(BoxOf(extent.data()));
  }
  return pieces;
}

vtkSmartPointer<vtkDataSet> WithGhosts(const Communicator& ranks, vtkDataSet* piece, int levels) {
  const GridSurvey grid = Survey(ranks, PieceOf(piece));
  Repartition repartition{ranks, grid, {}};
  for (const Box& own : grid.Own)
    repartition.Wanted.push_back(Grow(own, levels, grid.Extent));
  std::vector<int> holders(ranks.Size());
  std::iota(holders.begin(), holders.end(), 0);
  auto result = repartition.Copy(holders, PieceOf(piece));
  if (const Box& own = grid.Own[ranks.Rank()]; !own.Empty())
    result->GenerateGhostArray(ExtentOf(own).data());
  return result;
}

} // namespace sluice
