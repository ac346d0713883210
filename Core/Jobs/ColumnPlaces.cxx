#include "Core/Jobs/ColumnPlaces.h"

#include "Core/Base/Error.h"

namespace sluice {

std::vector<FieldView> ColumnPlaces::Prepare(const DataSet& data, Index step, const Box& box) {
  const Box whole = data.Grid.Extent();
  // The neighbours, and the two that those are judged by.
  constexpr Index reach = 3;
  Extent = box.Empty() ? Box()
                       : Intersect({{box.Lo[0] - reach, box.Lo[1] - reach, 0},
                                    {box.Hi[0] + reach, box.Hi[1] + reach, 1}},
                                   whole);
  Awaited = Join(Extent.Lo) + Join(Extent.Hi);
  for (const Field& field : data.LonLat)
    for (const Slice& slice : data.SlicesOf(field, step))
      Awaited += Text(' ', slice.SourceId(), ' ', Join(slice.Start));
  const bool held = Awaited == std::exchange(Held, "");
  std::vector<FieldView> places;
  for (std::size_t which = 0; which < 2; ++which) {
    std::vector<double>& degrees = Degrees[which];
    degrees.resize(Extent.Count());
    if (data.Grid.Curvilinear)
      places.push_back({&data.LonLat[which],
                        View::Dense(held ? Box() : Extent, degrees.data(), Precision::Double)});
    else
      ForEachIndex(Extent, [&, next = degrees.begin()](const Index3& point) mutable {
        *next++ = data.Grid.Axes[which].Points[point[which]];
      });
  }
  return places;
}

void ColumnPlaces::Confirm(const DataSet& data) {
  Held = std::move(Awaited);
  if (data.Grid.Curvilinear)
    data.TidyLonLat(Extent, Degrees);
}

Vector3 ColumnPlaces::At(Index i, Index j, double z) const {
  const Index at = std::clamp(i, Extent.Lo[0], Extent.Hi[0] - 1) - Extent.Lo[0] +
                   Extent.Size(0) * (std::clamp(j, Extent.Lo[1], Extent.Hi[1] - 1) - Extent.Lo[1]);
  return {Degrees[0][at], Degrees[1][at], z};
}

void ColumnPlaces::Shape(const DataSet& data, Piece& piece) const {
  const Box& box = piece.Extent;
  const Geometry& grid = data.Grid;
  Vector3* points = piece.Points->Data<Vector3>();
  const Index layer = box.Size(0) * box.Size(1);
  std::array<std::vector<double>, 2> valid{{{data.ValidColumn[0]}, {data.ValidColumn[1]}}};
  data.TidyLonLat({{}, {1, 1, 1}}, valid);
  const Vector3 hidden{valid[0][0], valid[1][0], 0};
  // Before the heights are lost in the points.
  if ((grid.Curvilinear || grid.Heights) && !box.Empty())
    HideBadCells(data, piece);
  Index at = 0;
  ForEachIndex({box.Lo, {box.Hi[0], box.Hi[1], std::min(box.Hi[2], box.Lo[2] + 1)}},
               [&](const Index3& point) {
                 Vector3 column = At(point[0], point[1]);
                 column = std::isfinite(column[0] + column[1]) ? column : hidden;
                 const Vector3 up = grid.Sphere ? Globe::Up(column[0], column[1]) : Vector3();
                 column = grid.Cylindrical ? grid.Place(column) : column;
                 for (Index k = 0; k < box.Size(2); ++k) {
                   double z = grid.Heights ? points[at + k * layer][2]
                                           : grid.Axes[2].Points[box.Lo[2] + k];
                   z = std::isnan(z) ? 0 : z;
                   points[at + k * layer] = grid.Sphere
                                                ? (grid.Sphere->Base + grid.Sphere->PerZ * z) * up
                                                : Vector3{column[0], column[1], z};
                 }
                 ++at;
               });
  if ((grid.Sphere || grid.Cylindrical) && !box.Empty())
    RotateVectors(data, piece);
}

void ColumnPlaces::HideBadCells(const DataSet& data, Piece& piece) const {
  const Box& box = piece.Extent;
  const auto cells = [&](int axis) { return std::max<Index>(1, box.Size(axis) - 1); };
  std::uint8_t* flags = nullptr;
  for (Index j = 0; j < cells(1); ++j)
    for (Index i = 0; i < cells(0); ++i) {
      const Vector3 first = At(box.Lo[0] + i, box.Lo[1] + j);
      bool bad = false;
      for (Index corner = 0; corner < 4; ++corner) {
        const Vector3 other = At(box.Lo[0] + i + corner % 2, box.Lo[1] + j + corner / 2);
        const Index3 lowest{std::min(box.Lo[0] + i + corner % 2, box.Hi[0] - 1),
                            std::min(box.Lo[1] + j + corner / 2, box.Hi[1] - 1), box.Lo[2]};
        const double z = data.Heights ? piece.Points->Data<Vector3>()[box.PlaceOf(lowest)][2] : 0;
        bad = bad || !std::isfinite(other[0] + other[1] + z) ||
              (data.Grid.Curvilinear && !data.Grid.Sphere && std::abs(other[0] - first[0]) > 180);
      }
      if (bad && !flags) {
        flags = piece.Add({GhostArrayName, true, NumberType::UInt8}).Data<std::uint8_t>();
        std::fill_n(flags, piece.CellCount(), 0);
      }
      for (Index k = 0; bad && k < cells(2); ++k)
        flags[i + cells(0) * (j + cells(1) * k)] = HiddenCell;
    }
}

std::array<Vector3, 3> ColumnPlaces::Directions(const DataSet& data, Index i, Index j) const {
  const Vector3 here = At(i, j);
  if (!data.Grid.Curvilinear || data.VectorIsTurned)
    return data.Grid.BasisAt(here);
  const auto across = [&](const Vector3& from, const Vector3& to) {
    const Vector3 chord = Globe::Up(to[0], to[1]) - Globe::Up(from[0], from[1]);
    const Vector3 up = Globe::Up(here[0], here[1]);
    const Vector3 level = chord - Dot(chord, up) * up;
    return 1 / std::hypot(level[0], level[1], level[2]) * level;
  };
  return {across(At(i - 1, j), At(i + 1, j)), across(At(i, j - 1), At(i, j + 1)),
          Globe::Up(here[0], here[1])};
}

void ColumnPlaces::RotateVectors(const DataSet& data, Piece& piece) const {
  const Box& box = piece.Extent;
  const DataArray* vectors = piece.Find(VectorName);
  const double upward = data.Grid.Sphere ? data.UpwardFactor() : 1;
  const Index layer = box.Size(0) * box.Size(1);
  for (Index column = 0; vectors && column < layer; ++column) {
    const Index i = box.Lo[0] + column % box.Size(0);
    const Index j = box.Lo[1] + column / box.Size(0);
    const std::array<Vector3, 3> basis = Directions(data, i, j);
    const auto rotate = [&](auto* values) {
      for (auto* v = values + 3 * column; v < values + 3 * box.Count(); v += 3 * layer) {
        const Vector3 rotated = v[0] * basis[0] + v[1] * basis[1] + v[2] * upward * basis[2];
        std::copy(rotated.begin(), rotated.end(), v);
      }
    };
    if (vectors->Type == NumberType::Float32)
      rotate(vectors->Data<float>());
    else
      rotate(vectors->Data<double>());
  }
}

} // namespace sluice
