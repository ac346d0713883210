#include "Filters/PatchInput.h"

#include "Bridge/Pieces.h"
#include "Core/Base/Error.h"
#include "Core/Model/CommonIndices.h"
#include "Core/Parallel/Values.h"

#include <vtkCompositeDataSet.h>
#include <vtkDataSetAttributes.h>
#include <vtkImageData.h>

namespace sluice {
namespace {

Placing PlacingOf(vtkImageData* image) {
  const Box own = OwnExtent(image);
  Placing placing{};
  for (int axis = 0; axis < 3; ++axis) {
    const double spacing = image->GetSpacing()[axis];
    placing[0][axis] = image->GetOrigin()[axis] + static_cast<double>(own.Lo[axis]) * spacing;
    placing[1][axis] = own.Size(axis) > 1 ? spacing : 0;
  }
  return placing;
}

} // namespace

View PatchInput::ViewOf(const Piece& piece, const std::string& name, bool onCells) {
  const DataArray* array = piece.Find(name, onCells);
  if (!array || array->Components != 1 || array->Type == NumberType::Text)
    throw InputError("The input has no ", onCells ? "cell" : "point", " array \"", name,
                     "\" of one component. Choose one with ContourBy.");
  const auto placesOf = [&](const Box& points) { return onCells ? CellsOf(points) : points; };
  return Kept.emplace_back(piece.Visible(*array))
      .Component(placesOf(piece.Extent))
      .Cut(placesOf(piece.Own));
}

PatchInput::PatchInput(const Communicator& ranks, vtkDataObject* data, const std::string& name,
                       bool onCells) {
  std::vector<Placing> placings;
  ranks.RunCollectively([&] {
    for (vtkDataSet* piece : vtkCompositeDataSet::GetDataSets(data)) {
      if (piece->GetNumberOfPoints() == 0 || (AsGrid(piece) && OwnExtent(piece).Empty()))
        continue;
      if (!AsGrid(piece))
        throw InputError("The input is a ", piece->GetClassName(),
                         ", and boxes are counted on a grid. Apply Resample To Image first.");
      Values.push_back(ViewOf(PieceOf(piece), name, onCells));
      if (auto* image = vtkImageData::SafeDownCast(piece); image && piece != data)
        placings.push_back(PlacingOf(image));
    }
  });
  const Index blocks = ranks.Sum(data->IsA("vtkDataSet") ? 0 : static_cast<Index>(Values.size()));
  if (blocks > 1 && !ranks.Agree(placings.size() == Values.size()))
    throw InputError("The input has several blocks that are not image data, so their places among "
                     "each other are not known. Apply Resample To Image first.");
  const CommonIndices indices(AllGatherValues(ranks, placings), "Apply Resample To Image first.");
  std::vector<Patch> patches;
  ranks.RunCollectively([&] {
    for (View& values : Values) {
      Patch patch{0, values.Extent};
      if (!placings.empty()) {
        std::tie(patch.Level, patch.Extent.Lo) = indices.Find(placings[patches.size()]);
        patch.Extent.Hi = patch.Extent.Lo - (values.Extent.Lo - values.Extent.Hi);
      }
      values.Extent = patches.emplace_back(patch).Extent;
    }
  });
  Grid = GatherPatches(ranks, patches, indices.Refinement, onCells);
}

} // namespace sluice
