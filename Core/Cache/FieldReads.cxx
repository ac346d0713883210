#include "Core/Cache/FieldReads.h"
#include "Core/Catalog/Projection.h"

namespace sluice {
namespace {

Box LayersOf(const Mask& mask, const Box& box) {
  return mask.Flat ? ColumnsOf(box) : box;
}

/// The mask's numbers on a layer of the grid that mean water: above the first, up to the second.
Range WetRange(const Mask& mask, const AxisSubset& layers, Index layer) {
  if (mask.Meaning == Mask::Rule::ZeroOnLand)
    return {mask.Tolerance, INFINITY};
  if (mask.Meaning == Mask::Rule::OneOnLand)
    return {-INFINITY, 0.5};
  const Index stored = std::clamp<Index>(layers.First + layer * layers.Stride + mask.LevelShift, 0,
                                         static_cast<Index>(mask.Levels->size()) - 1);
  const auto level = static_cast<double>((*mask.Levels)[stored]);
  return mask.Meaning == Mask::Rule::BottomLevel ? Range{level + 0.5, INFINITY}
                                                 : Range{-1, level + 1.5};
}

/// Sets a row's values to `land` where the mask is not within `wet`, or is NaN.
template <typename Value>
void MaskRow(const float* mask, Index count, const Range& wet, bool magnitude, std::byte* values,
             Index stride, double land) {
  const auto low = static_cast<float>(wet[0]);
  const auto high = static_cast<float>(wet[1]);
  for (Index i = 0; i < count; ++i) {
    const float number = magnitude ? std::abs(mask[i]) : mask[i];
    auto& value = *reinterpret_cast<Value*>(values + i * stride);
    value = number > low && number <= high ? value : static_cast<Value>(land);
  }
}

void FillInvalid(const View& from, const View& to) {
  ForEachIndex(to.Extent, [&](const Index3& point) {
    if (!std::isnan(to.ValueAt(point)))
      return;
    if (to.Type == NumberType::Float32)
      *reinterpret_cast<float*>(to.At(point)) = static_cast<float>(from.ValueAt(point));
    else
      *reinterpret_cast<double*>(to.At(point)) = from.ValueAt(point);
  });
}

Index SlotsOf(const Field& field) {
  return field.Stored.Of ? field.Stored.Of->Slots : 1;
}

} // namespace

FieldReads::FieldReads(const DataSet& data, const std::vector<const Field*>& fields, Index step,
                       const std::optional<Box>& within)
    : Data(&data), Fields(fields) {
  for (const Field* field : fields) {
    FirstRequest.push_back(All.size());
    for (std::size_t term = 0; term < field->Terms.size(); ++term)
      for (Index slot = 0; slot < SlotsOf(*field); ++slot)
        All.push_back({data.SlicesOf(field->TermAt(term, slot), step, within), {}});
  }
  const auto request = [&](const std::vector<Mask>& masks) {
    for (const Mask& mask : masks)
      if (MaskRequests.try_emplace(KeyOf(mask), All.size()).second)
        All.push_back({data.SlicesOf(mask, step, within), {}});
  };
  for (const Field* field : fields) {
    request(field->Masks);
    std::for_each(field->Walls.begin(), field->Walls.end(), request);
  }
}

View FieldReads::Allocate(std::size_t request, const Box& box, Precision type) {
  Memory.push_back(std::make_shared<Buffer>(box.Count() * SizeOf(type)));
  return All[request].Targets.emplace_back(View::Dense(box, Memory.back()->Data(), type));
}

void FieldReads::AddMasks(const std::vector<Mask>& masks, const Box& box) {
  for (const Mask& mask : masks) {
    const std::size_t request = MaskRequests.at(KeyOf(mask));
    const Box layers = LayersOf(mask, box);
    if (const auto [place, isNew] = MaskValues.try_emplace({request, layers.Lo, layers.Hi}); isNew)
      place->second = Allocate(request, layers, Precision::Single);
  }
}

void FieldReads::Add(std::size_t field, const View& target) {
  if (target.Extent.Empty())
    return;
  const Field& own = *Fields[field];
  if (!own.Stored.Of)
    return Data->Map->FillLonLat(Data->Grid.Axes, &own - Data->LonLat.data(), target);
  All[FirstRequest[field]].Targets.push_back(target);
  const std::size_t parts = own.Terms.size() * SlotsOf(own);
  if (parts == 1 && own.Masks.empty() && own.Walls.empty())
    return;
  Composite& composite = Composites.emplace_back(Composite{field, {target}});
  for (std::size_t part = 1; part < parts; ++part)
    composite.Parts.push_back(Allocate(FirstRequest[field] + part, target.Extent, own.Type));
  AddMasks(own.Masks, target.Extent);
  for (const std::vector<Mask>& masks : own.Walls)
    AddMasks(masks, target.Extent);
}

void FieldReads::ApplyMasks(const std::vector<Mask>& masks, const View& values, double land) const {
  for (const Mask& mask : masks) {
    const std::size_t request = MaskRequests.at(KeyOf(mask));
    const Box layers = LayersOf(mask, values.Extent);
    const View& numbers = MaskValues.at({request, layers.Lo, layers.Hi});
    // Past the grid's rim it has no slice, and says nothing.
    for (const Slice& slice : All[request].Slices) {
      Box box = Intersect(layers, slice.Extent);
      if (mask.Flat && !box.Empty()) {
        box.Lo[2] = values.Extent.Lo[2];
        box.Hi[2] = values.Extent.Hi[2];
      }
      ForEachRow(box, [&](const Index3& first) {
        const Range wet = WetRange(mask, Data->Subsets[2], first[2]);
        (values.Type == NumberType::Float32
             ? MaskRow<float>
             : MaskRow<double>)(reinterpret_cast<const float*>(
                                    numbers.At({first[0], first[1], mask.Flat ? 0 : first[2]})),
                                box.Size(0), wet, mask.Meaning == Mask::Rule::ZeroOnLand,
                                values.At(first), values.Strides[0], land);
      });
    }
  }
}

void FieldReads::Average(const Composite& composite) const {
  const Field& field = *Fields[composite.Field];
  const View& target = composite.Parts[0];
  const Box& box = target.Extent;
  std::vector<double> sums(box.Size(0));
  std::vector<int> counts(box.Size(0));
  ForEachRow(box, [&](const Index3& start) {
    const Box row{start, {box.Hi[0], start[1] + 1, start[2] + 1}};
    // On the grid's rim a term may have no point, and the others stand in for it.
    for (std::size_t part = 0; part < composite.Parts.size(); part += SlotsOf(field))
      for (const Slice& slice : All[FirstRequest[composite.Field] + part].Slices)
        ForEachIndex(Intersect(row, slice.Extent), [&](const Index3& point) {
          sums[point[0] - start[0]] += composite.Parts[part].ValueAt(point);
          ++counts[point[0] - start[0]];
        });
    for (std::size_t i = 0; i < sums.size(); ++i) {
      sums[i] /= std::exchange(counts[i], 0);
      sums[i] = field.Type == Precision::Single ? static_cast<float>(sums[i]) : sums[i];
    }
    Copy(View::Dense(row, sums.data(), Precision::Double), target);
    std::fill(sums.begin(), sums.end(), 0);
  });
}

void FieldReads::Finish() const {
  for (const Composite& composite : Composites) {
    const Field& field = *Fields[composite.Field];
    const Index slots = SlotsOf(field);
    for (std::size_t term = 0; term < field.Terms.size(); ++term) {
      const View& values = composite.Parts[term * slots];
      for (Index slot = 1; slot < slots; ++slot)
        FillInvalid(composite.Parts[term * slots + slot], values);
      // With no mask of the cells, one beside a closed face may be land itself.
      if (!field.Walls.empty())
        ApplyMasks(field.Walls[term], values, field.Masks.empty() ? NAN : 0);
    }
    if (field.Terms.size() > 1)
      Average(composite);
    ApplyMasks(field.Masks, composite.Parts[0], NAN);
  }
}

} // namespace sluice
