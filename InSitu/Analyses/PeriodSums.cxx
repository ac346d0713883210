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

/// `samples` has the values, and those of a partner if there is one.
void Accumulate(const std::array<const View*, 2>& samples, const Sample& when,
                const ArrayStatistics& sums) {
  constexpr Index most = 1024;
  std::array<std::array<double, most>, 2> rows;
  const Box& box = samples[0]->Extent;
  std::vector<Sample> sample{when};
  ForEachRow(box, [&](Index3 at) {
    for (Index count = 0; at[0] < box.Hi[0]; at[0] += count) {
      count = std::min(most, box.Hi[0] - at[0]);
      const auto dense = [&](int which, NumberType type) -> const void* {
        const View& values = *samples[which];
        if (type == values.Type && values.Strides[0] == SizeOf(type))
          return values.At(at);
        Copy(values, View::Dense({at, at - Index3{-count, -1, -1}}, rows[which].data(), type));
        return rows[which].data();
      };
      sample[0].Values = dense(0, sums.Of.Type);
      sample[0].Partner = sums.Partner ? dense(1, sums.Partner->Type) : nullptr;
      sums.AddPart(sample, 0, box.PlaceOf(at), count);
    }
  });
}

} // namespace

PeriodSums::PeriodSums(const Snapshot& data, AccumulationRule rule)
    : Rule(std::move(rule)), Fingerprint(FingerprintOfAll(data)), Forms(data.Form.Fields),
      Series(OperandsOf(Forms, Rule)) {
  Mesh = Packing(data.Select({})).ToBuffer();
  for (const Part& part : data.Parts)
    for (const Operands& fields : Series)
      for (int c = 0; c < fields.first.Components; ++c)
        Sums.push_back(SumsFor(fields, part.Places(fields.first.OnCells).Count()));
}

ArrayStatistics PeriodSums::SumsFor(const Operands& fields, Index count) const {
  const auto oneComponent = [](ArrayDescriptor field) {
    field.Type = NumberTypeOf(PrecisionFor(field.Type));
    field.Components = 1;
    return field;
  };
  ArrayStatistics sums(oneComponent(fields.first), count, Rule,
                       fields.second ? std::optional(oneComponent(*fields.second)) : std::nullopt);
  // Adding nothing sets them to zero, which a checkpoint may need before the first sample.
  sums.Add({});
  return sums;
}

std::size_t PeriodSums::FirstComponentOf(const ArrayDescriptor& field) const {
  std::size_t first = 0;
  for (auto form = Forms.begin(); form != Forms.end() && form->Name != field.Name; ++form)
    first += form->Components;
  return first;
}

void PeriodSums::AddAll(const std::vector<View>& components, const Sample& when) const {
  auto sums = Sums.begin();
  for (const View* part = components.data(); sums != Sums.end(); part += FirstComponentOf({}))
    for (const auto& [field, partner] : Series)
      for (int c = 0; c < field.Components; ++c)
        Accumulate({part + FirstComponentOf(field) + c,
                    part + FirstComponentOf(partner.value_or(field)) + c},
                   when, *sums++);
}

bool PeriodSums::Fits(const Snapshot& data) const {
  return FingerprintOfAll(data) == Fingerprint;
}

void PeriodSums::Add(const Snapshot& data, double elapsed) {
  AddAll(ComponentsOf(data), {nullptr, 1, 0, elapsed});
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

void PeriodSums::Release(std::size_t number, double weight, double elapsed) {
  if (auto held = Held.extract(number)) {
    Spare = std::move(held.mapped());
    AddAll(Spare.Values, {nullptr, weight, 0, elapsed});
  }
}

Snapshot PeriodSums::State() {
  Snapshot state = Unpack(Mesh.Data());
  const std::size_t width = Sums.size() / std::max<std::size_t>(1, state.Parts.size());
  std::size_t component = 0;
  for (const Operands& fields : Series) {
    const ArrayDescriptor& field = fields.first;
    const auto add = [&](NumberType type, const std::function<std::byte*(std::size_t)>& memoryOf) {
      state.Form.Fields.push_back({field.Name, field.OnCells, type, 1, field.Units});
      for (std::size_t i = 0; i < state.Parts.size(); ++i)
        state.Parts[i].Fields.push_back(
            Array::Interleaved(state.Parts[i].Places(field.OnCells), memoryOf(i), type, 1));
    };
    const std::vector<Plane> sizes = SumsFor(fields, 0).State();
    for (int c = 0; c < field.Components; ++c, ++component) {
      // Only the size of the numbers matters to a checkpoint.
      for (std::size_t sum = 0; sum < sizes.size(); ++sum)
        if (sizes[sum].Bytes > 0)
          add(sizes[sum].Bytes == 4 ? NumberType::Int32 : NumberType::Int64,
              [&](std::size_t part) { return Sums[part * width + component].State()[sum].Data; });
      for (auto held = Held.begin(); held != Held.end() && !fields.second; ++held)
        add(field.Type, [&](std::size_t part) {
          return held->second.Values[part * FirstComponentOf({}) + component].Data;
        });
    }
  }
  return state;
}

Snapshot PeriodSums::Results(std::vector<DataArray>& values) {
  Snapshot results = Unpack(Mesh.Data());
  for (const Operands& fields : Series)
    for (const DataArray& result : SumsFor(fields, 0).Finish())
      results.Form.Fields.emplace_back(result).Components = fields.first.Components;
  auto sums = Sums.begin();
  for (Part& part : results.Parts)
    for (const auto& [field, partner] : Series)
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
