#include "Core/Cache/ColumnReads.h"
#include "Core/Jobs/CellSizes.h"

namespace sluice {
namespace {

/// A part of a place's column, and where the heights that it has are stored.
struct ColumnPart {
  Index Place;
  FaceMesh::Id Heights;
  double Area;
};

/// Those of the places of a box, where the heights are on the other kind.
std::vector<ColumnPart> CornerParts(const FaceMesh& mesh, const std::vector<double>& faceAreas,
                                    const Box& box, bool onCells) {
  std::vector<ColumnPart> parts;
  for (Index face = onCells ? box.Lo[0] : 0; face < (onCells ? box.Hi[0] : mesh.FaceCount());
       ++face)
    for (const FaceMesh::Id node : mesh.CornersOf(face))
      if (onCells || (node >= box.Lo[0] && node < box.Hi[0]))
        parts.push_back({onCells ? face : node, onCells ? node : static_cast<FaceMesh::Id>(face),
                         faceAreas[face] / static_cast<double>(mesh.CornersOf(face).Count())});
  return parts;
}

} // namespace

std::vector<double> CellSizes::OnMesh(const Box& box, const std::vector<WeightedStep>& steps,
                                      bool onCells) const {
  const FaceMesh& mesh = *Data.Grid.Mesh;
  const auto areasOf = [&](bool faces) -> const std::vector<double>& {
    return MeshAreas[faces].empty() ? MeshAreas[faces] = mesh.Areas(faces) : MeshAreas[faces];
  };
  const bool byHeights = Along[2] && Data.Heights;
  Box own = box;
  own.Hi[0] = std::min(box.Hi[0], mesh.CountOf(onCells));
  std::vector<ColumnPart> parts;
  if (byHeights && Data.Heights->OnCells != onCells)
    parts = CornerParts(mesh, areasOf(true), own, onCells);
  else
    for (Index place = own.Lo[0]; place < own.Hi[0]; ++place)
      parts.push_back({place, static_cast<FaceMesh::Id>(place), areasOf(onCells)[place]});
  PlaceList places;
  for (const ColumnPart& part : parts)
    places.push_back(part.Heights);
  SortPlaces(places);

  const double length = mesh.Geographic ? Data.Grid.Figure.MeanRadius() : Metres[0].value_or(1);
  const double factor =
      length * length * (Along[2] ? Metres[2].value_or(1) / Data.Grid.Axes[2].Scale : 1);
  const Box columns{{0, 0, box.Lo[2]}, {static_cast<Index>(places.size()), 1, box.Hi[2] + 1}};
  std::vector<double> faces(byHeights ? columns.Count() : 0);
  std::vector<double> sizes(box.Count());
  for (const auto& [step, weight] :
       byHeights&& Data.Grid.Heights->Move ? steps : std::vector<WeightedStep>(1)) {
    if (byHeights)
      ReadColumns(
          *Cache, step,
          {{&*Data.FaceHeights, &places, View::Dense(columns, faces.data(), Precision::Double)}});
    for (const ColumnPart& part : parts) {
      const Index slot = SlotOf(places, part.Heights);
      for (Index k = box.Lo[2]; k < box.Hi[2]; ++k) {
        const double thickness = byHeights ? faces[columns.PlaceOf({slot, 0, k + 1})] -
                                                 faces[columns.PlaceOf({slot, 0, k})]
                                 : Along[2] ? Spans[2][k][1] - Spans[2][k][0]
                                            : 1;
        sizes[box.PlaceOf({part.Place, 0, k})] +=
            weight * factor * part.Area * std::fmax(std::abs(thickness), 0);
      }
    }
  }
  return sizes;
}

} // namespace sluice
