#include "Core/Cache/FieldReads.h"

#include "Core/Base/ArrayMemory.h"
#include "Core/Parallel/Threads.h"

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

/// The parts of `view`, each moved by whole periods to where `input` has its values.
std::vector<View> WithinPeriod(const View& view, const Box& period, const Field& input) {
  std::vector<View> parts{view};
  for (int axis = 0; axis < 3; ++axis) {
    const Index length = period.Size(axis);
    // Of the two faces where the ends meet, a model may store either.
    const Index first = period.Lo[axis] - (input.Beyond[axis] > 0 ? input.Terms[0][axis] : 0);
    for (View rest : length > 0 ? std::exchange(parts, {}) : std::vector<View>())
      while (!rest.Extent.Empty()) {
        const Index shift = FloorDiv(rest.Extent.Lo[axis] - first, length) * length;
        View& part = parts.emplace_back(rest);
        Box after = rest.Extent;
        after.Lo[axis] = part.Extent.Hi[axis] = std::min(after.Hi[axis], first + length + shift);
        part.Extent.Lo[axis] -= shift;
        part.Extent.Hi[axis] -= shift;
        rest = rest.Cut(after);
      }
  }
  return parts;
}

} // namespace

FieldReads::FieldReads(const DataSet& data, const std::vector<const Field*>& fields, Index step,
                       const std::optional<Box>& within)
    : Data(&data), Step(step), Fields(fields) {
  const std::vector<const Field*> stored = StoredFieldsOf(fields);
  // A derivation may need its inputs' neighbours.
  const std::optional<Box> around = NeedNeighbours(fields) ? std::nullopt
                                    : within && stored != fields
                                        ? Grow(*within, 2, data.Grid.Extent())
                                        : within;
  for (const Field* field : stored) {
    if (!FirstRequest.try_emplace(field, All.size()).second)
      continue;
    for (std::size_t term = 0; term < field->Terms.size(); ++term)
      for (Index slot = 0; slot < SlotsOf(*field); ++slot)
        All.push_back({data.SlicesOf(field->TermAt(term, slot), step, around), {}});
  }
  const auto request = [&](const std::vector<Mask>& masks) {
    for (const Mask& mask : masks)
      if (MaskRequests.try_emplace(KeyOf(mask), All.size()).second)
        All.push_back({data.SlicesOf(mask, step, around), {}});
  };
  for (const Field* field : stored) {
    request(field->Masks);
    std::for_each(field->Walls.begin(), field->Walls.end(), request);
  }
}

View FieldReads::Allocate(const Box& box, Precision type) {
  // Many small arrays share slabs, since those are recycled and have huge pages.
  constexpr std::size_t slab = 8 * MiB;
  constexpr Index line = 64;
  const auto bytes = static_cast<std::size_t>(CeilDiv(box.Count() * SizeOf(type), line) * line);
  if (bytes > FreeBytes) {
    FreeBytes = TakenBytes >= slab / 4 && bytes <= slab / 8 ? slab : bytes;
    Free = static_cast<std::byte*>(Memory.emplace_back(AllocateArray(FreeBytes), FreeArray).get());
  }
  TakenBytes += bytes;
  FreeBytes -= bytes;
  return View::Dense(box, std::exchange(Free, Free + bytes), type);
}

View FieldReads::Allocate(std::size_t request, const Box& box, Precision type) {
  return All[request].Targets.emplace_back(Allocate(box, type));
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
  if (Fields[field]->Derived)
    AddDerived(*Fields[field], target);
  else
    AddStored(*Fields[field], target);
}

int FieldReads::AddDerived(const Field& field, const View& target) {
  const Derivation& by = *field.Derived;
  const Box& box = target.Extent;
  auto [place, isNew] = LastComputation.try_emplace({&by, box.Lo, box.Hi});
  if (!isNew) {
    const std::vector<View>& outputs = Computations[place->second].Outputs;
    isNew = field.Output < outputs.size() && outputs[field.Output].Data;
  }
  if (isNew) {
    Computation computation{&by, box, 0, {}, {}};
    const Index3 origin = by.OriginAt(Step);
    for (std::size_t i = 0; i < by.Inputs.size(); ++i) {
      const Field& input = by.Inputs[i];
      View values = computation.Inputs.emplace_back(Allocate(by.InputBox(i, box), by.InputType));
      values.Extent = {values.Extent.Lo - origin, values.Extent.Hi - origin};
      for (const View& part : WithinPeriod(values, by.Period, input))
        if (input.Derived)
          computation.Depth = std::max(computation.Depth, AddDerived(input, part) + 1);
        else
          AddStored(input, part);
    }
    place->second = Computations.size();
    Computations.push_back(std::move(computation));
  }
  std::vector<View>& outputs = Computations[place->second].Outputs;
  outputs.resize(std::max(outputs.size(), field.Output + 1));
  outputs[field.Output] = target;
  return Computations[place->second].Depth;
}

void FieldReads::AddStored(const Field& own, const View& target) {
  const std::size_t first = FirstRequest.at(&own);
  if (own.Stored.Of)
    All[first].Targets.push_back(target);
  else
    Fill(target, 1);
  const std::size_t parts = own.Terms.size() * SlotsOf(own);
  if (parts == 1 && own.Masks.empty() && own.Walls.empty())
    return;
  Composite& composite = Composites.emplace_back(Composite{&own, {target}});
  for (std::size_t part = 1; part < parts; ++part)
    composite.Parts.push_back(Allocate(first + part, target.Extent, own.Type));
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
  const Field& field = *composite.Of;
  const View& target = composite.Parts[0];
  const Box& box = target.Extent;
  std::vector<double> sums(box.Size(0));
  std::vector<int> counts(box.Size(0));
  ForEachRow(box, [&](const Index3& start) {
    const Box row{start, {box.Hi[0], start[1] + 1, start[2] + 1}};
    // On the grid's rim a term may have no point, and the others stand in for it.
    for (std::size_t part = 0; part < composite.Parts.size(); part += SlotsOf(field))
      for (const Slice& slice : All[FirstRequest.at(&field) + part].Slices)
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

void FieldReads::Complete(const Composite& composite) const {
  const Field& field = *composite.Of;
  const Index slots = SlotsOf(field);
  for (std::size_t term = 0; term < field.Terms.size(); ++term) {
    const View& values = composite.Parts[term * slots];
    for (Index slot = 1; slot < slots; ++slot)
      FillInvalid(composite.Parts[term * slots + slot], values);
    // With no mask of the cells, one beside a closed face may be land itself. On a mesh,
    // only the floor is closed so.
    if (!field.Walls.empty())
      ApplyMasks(field.Walls[term], values, field.Masks.empty() && !Data->Grid.Mesh ? NAN : 0);
  }
  if (field.Terms.size() > 1)
    Average(composite);
  ApplyMasks(field.Masks, composite.Parts[0], NAN);
}

void FieldReads::Finish(int threads) const {
  ParallelForEach(threads, Composites.size(), [&](std::size_t i) { Complete(Composites[i]); });
  std::map<int, std::vector<const Computation*>> byDepth;
  for (const Computation& computation : Computations)
    byDepth[computation.Depth].push_back(&computation);
  for (const auto& entry : byDepth)
    ParallelForEach(threads, entry.second.size(), [&](std::size_t i) {
      const Computation& own = *entry.second[i];
      own.By->Compute(own.Extent, Step, own.Inputs, own.Outputs);
    });
}

} // namespace sluice
