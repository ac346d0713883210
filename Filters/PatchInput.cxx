#include "Filters/PatchInput.h"

#include "Core/Base/Error.h"
#include "Core/Parallel/Values.h"
#include "Executive/GridPieces.h"
#include "Readers/Arrays.h"

#include <vtkCompositeDataSet.h>
#include <vtkDataSetAttributes.h>
#include <vtkImageData.h>

namespace sluice {
namespace {

/// Where a block of image data lies: its first own point, and its spacing; 0 along a flat axis.
using Placing = std::array<Vector3, 2>;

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

/// Blocks of a composite number their points as they like, so their places must tell the indices.
class CommonIndices {
public:
  explicit CommonIndices(const std::vector<std::vector<Placing>>& ranks) {
    for (const std::vector<Placing>& blocks : ranks)
      for (const auto& [first, spacing] : blocks)
        for (int axis = 0; axis < 3; ++axis) {
          Origin[axis] = std::min(Origin[axis], first[axis]);
          Coarsest[axis] = std::max(Coarsest[axis], spacing[axis]);
        }
    for (const std::vector<Placing>& blocks : ranks)
      for (const Placing& block : blocks)
        if (const Index ratio = RatioOf(block); ratio > 1)
          Refinement = Refinement == 1 ? ratio : CommonBase(Refinement, ratio);
  }

  /// The level, and the index of the first own point.
  std::pair<int, Index3> Find(const Placing& block) const {
    int level = 0;
    for (Index ratio = RatioOf(block); ratio > 1; ratio /= Refinement)
      ++level;
    Index3 first{};
    for (int axis = 0; axis < 3; ++axis)
      if (block[1][axis] > 0)
        first[axis] = Whole((block[0][axis] - Origin[axis]) / block[1][axis]);
    return {level, first};
  }

  Index Refinement = 1;

private:
  static void Require(bool fits) {
    if (!fits)
      throw InputError("The input's blocks do not lie on one grid and its refinements. Apply "
                       "Resample To Image first.");
  }

  static Index Whole(double number) {
    Require(std::abs(number - std::round(number)) < 0.01 && number < 0x1p40);
    return std::llround(number);
  }

  /// The largest number of which both are powers.
  static Index CommonBase(Index a, Index b) {
    Require(std::max(a, b) % std::min(a, b) == 0);
    return a == b ? a : CommonBase(std::max(a, b) / std::min(a, b), std::min(a, b));
  }

  Index RatioOf(const Placing& block) const {
    Index ratio = 0;
    for (int axis = 0; axis < 3; ++axis)
      if (const double spacing = block[1][axis]; spacing != 0) {
        const Index along = Whole(Coarsest[axis] / spacing);
        Require(along > 0 && (ratio == 0 || ratio == along));
        ratio = along;
      }
    return ratio;
  }

  Vector3 Origin{INFINITY, INFINITY, INFINITY};
  Vector3 Coarsest{};
};

} // namespace

Samples PatchInput::SamplesOf(vtkDataSet* piece, const std::string& name, bool onCells) {
  vtkDataSetAttributes* arrays =
      piece->GetAttributes(onCells ? vtkDataObject::CELL : vtkDataObject::POINT);
  vtkDataArray* array = arrays->GetArray(name.c_str());
  if (!array || array->GetNumberOfComponents() != 1)
    throw InputError("The input has no ", onCells ? "cell" : "point", " array \"", name,
                     "\" of one component. Choose one with ContourBy.");
  vtkSmartPointer<vtkDataArray>& reals = Kept.emplace_back(AsReals(array));
  const std::uint8_t* flags = FlagsOf(arrays);
  const int hidden =
      onCells ? int{vtkDataSetAttributes::HIDDENCELL} : int{vtkDataSetAttributes::HIDDENPOINT};
  for (Index i = 0; flags && i < array->GetNumberOfTuples(); ++i) {
    if ((flags[i] & hidden) == 0)
      continue;
    if (reals == array) {
      reals = vtkSmartPointer<vtkDataArray>::Take(array->NewInstance());
      reals->DeepCopy(array);
    }
    reals->SetComponent(i, 0, NAN);
  }
  const auto placesOf = [&](const Box& points) { return onCells ? CellsOf(points) : points; };
  return Samples::Dense(placesOf(HeldExtent(piece)), reals->GetVoidPointer(0),
                        reals->GetDataType() == VTK_FLOAT ? NumberType::Float32
                                                          : NumberType::Float64)
      .Cut(placesOf(OwnExtent(piece)));
}

PatchInput::PatchInput(const Communicator& ranks, vtkDataObject* data, const std::string& name,
                       bool onCells) {
  std::vector<Placing> placings;
  ranks.Together([&] {
    for (vtkDataSet* piece : vtkCompositeDataSet::GetDataSets(data)) {
      if (piece->GetNumberOfPoints() == 0 || (AsGrid(piece) && OwnExtent(piece).Empty()))
        continue;
      if (!AsGrid(piece))
        throw InputError("The input is a ", piece->GetClassName(),
                         ", and boxes are counted on a grid. Apply Resample To Image first.");
      Values.push_back(SamplesOf(piece, name, onCells));
      if (auto* image = vtkImageData::SafeDownCast(piece); image && piece != data)
        placings.push_back(PlacingOf(image));
    }
  });
  const Index blocks = ranks.Sum(data->IsA("vtkDataSet") ? 0 : static_cast<Index>(Values.size()));
  if (blocks > 1 && !ranks.Agree(placings.size() == Values.size()))
    throw InputError("The input has several blocks that are not image data, so their places among "
                     "each other are not known. Apply Resample To Image first.");
  const CommonIndices indices(AllGatherValues(ranks, placings));
  std::vector<Patch> patches;
  ranks.Together([&] {
    for (Samples& values : Values) {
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
