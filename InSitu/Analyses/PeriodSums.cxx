#include "InSitu/Analyses/PeriodSums.h"

#include "Core/Base/Bytes.h"
#include "InSitu/Data/Packing.h"
#include "InSitu/Output/Checkpoints.h"

namespace sluice::insitu {
namespace {

std::string FingerprintOfAll(const Snapshot& data) {
  std::string all = ToBytes(data.Form);
  for (const Part& part : data.Parts)
    all += FingerprintOf(part);
  return all;
}

std::vector<View> ComponentsOf(const Snapshot& data) {
  std::vector<View> all;
  for (const Part& part : data.Parts)
    for (const Array& array : part.Fields)
      all.insert(all.end(), array.Components.begin(), array.Components.end());
  return all;
}

/// For one component of a field.
ArrayStatistics SumsFor(ArrayDescriptor field, Index count, const AccumulationRule& rule) {
  field.Type = NumberTypeOf(PrecisionFor(field.Type));
  field.Components = 1;
  ArrayStatistics sums(std::move(field), count, rule);
  // Adding nothing sets them to zero, which a checkpoint may need before the first sample.
  sums.Add({});
  return sums;
}

void Accumulate(const View& samples, double weight, const ArrayStatistics& sums) {
  constexpr Index most = 1024;
  std::array<double, most> row;
  const Box& box = samples.Extent;
  const NumberType type = sums.Of.Type;
  const bool asItIs = type == samples.Type && samples.Strides[0] == SizeOf(type);
  std::vector<Sample> sample(1);
  ForEachRow(box, [&](Index3 at) {
    for (Index count = 0; at[0] < box.Hi[0]; at[0] += count) {
      count = std::min(most, box.Hi[0] - at[0]);
      if (!asItIs)
        Copy(samples, View::Dense({at, at - Index3{-count, -1, -1}}, row.data(), type));
      sample[0] = {asItIs ? static_cast<void*>(samples.At(at)) : row.data(), weight};
      sums.AddPart(sample, 0, box.PlaceOf(at), count);
    }
  });
}

} // namespace

PeriodSums::PeriodSums(const Snapshot& data, AccumulationRule rule)
    : Rule(std::move(rule)), Fingerprint(FingerprintOfAll(data)), Forms(data.Form.Fields) {
  Mesh = Packing(data.Select({})).ToBuffer();
  for (const Part& part : data.Parts)
    for (const ArrayDescriptor& field : Forms)
      for (int c = 0; c < field.Components; ++c)
        Sums.push_back(SumsFor(field, part.Places(field.OnCells).Count(), Rule));
}

bool PeriodSums::Fits(const Snapshot& data) const {
  return FingerprintOfAll(data) == Fingerprint;
}

void PeriodSums::Add(const Snapshot& data) {
  auto sums = Sums.begin();
  for (const View& component : ComponentsOf(data))
    Accumulate(component, 1, *sums++);
}

Index PeriodSums::Hold(std::size_t number, const Snapshot& data) {
  StepCopy& copy = Held[number] = std::exchange(Spare, {});
  const std::vector<View> components = ComponentsOf(data);
  for (std::size_t i = 0; i < components.size(); ++i) {
    if (i == copy.Values.size())
      copy.Values.push_back(copy.Memory.New(components[i].Extent, components[i].Type, 1)[0]);
    Copy(components[i], copy.Values[i]);
  }
  return copy.Memory.Bytes();
}

void PeriodSums::Release(std::size_t number, double weight) {
  if (auto held = Held.extract(number)) {
    Spare = std::move(held.mapped());
    for (std::size_t i = 0; i < Sums.size(); ++i)
      Accumulate(Spare.Values[i], weight, Sums[i]);
  }
}

Snapshot PeriodSums::State() {
  Snapshot state = Unpack(Mesh.Data());
  std::size_t width = 0;
  for (const ArrayDescriptor& field : Forms)
    width += field.Components;
  std::size_t component = 0;
  for (const ArrayDescriptor& field : Forms) {
    const auto add = [&](NumberType type, const std::function<std::byte*(std::size_t)>& memoryOf) {
      state.Form.Fields.push_back({field.Name, field.OnCells, type, 1, field.Units});
      for (std::size_t i = 0; i < state.Parts.size(); ++i)
        state.Parts[i].Fields.push_back(Array::Interleaved(
            state.Parts[i].Places(field.OnCells), memoryOf(i * width + component), type, 1));
    };
    const std::vector<Plane> sizes = SumsFor(field, 0, Rule).State();
    for (int c = 0; c < field.Components; ++c, ++component) {
      // Only the size of the numbers matters to a checkpoint.
      for (std::size_t sum = 0; sum < sizes.size(); ++sum)
        if (sizes[sum].Bytes > 0)
          add(sizes[sum].Bytes == 4 ? NumberType::Int32 : NumberType::Int64,
              [&](std::size_t i) { return Sums[i].State()[sum].Data; });
      for (const auto& held : Held)
        add(field.Type, [&](std::size_t i) { return held.second.Values[i].Data; });
    }
  }
  return state;
}

Snapshot PeriodSums::Results(std::vector<DataArray>& values) {
  Snapshot results = Unpack(Mesh.Data());
  for (const ArrayDescriptor& field : Forms)
    for (const DataArray& result : SumsFor(field, 0, Rule).Finish())
      results.Form.Fields.emplace_back(result).Components = field.Components;
  auto sums = Sums.begin();
  for (Part& part : results.Parts)
    for (const ArrayDescriptor& field : Forms)
      for (std::size_t c = 0, first = part.Fields.size(); static_cast<int>(c) < field.Components;
           ++c) {
        const std::vector<DataArray> own = sums++->Finish();
        part.Fields.resize(first + own.size());
        for (std::size_t i = 0; i < own.size(); ++i)
          part.Fields[first + i].Components.push_back(
              values.emplace_back(own[i]).Component(part.Places(field.OnCells)));
      }
  return results;
}

} // namespace sluice::insitu
