#include "InSitu/Data/Snapshot.h"

#include "Core/Base/Error.h"
#include "Core/Base/Strings.h"

namespace sluice::insitu {

Vector3 MeshForm::SpacingOn(int level) const {
  Vector3 spacing = Spacing;
  for (int axis = 0; axis < Dimensions; ++axis)
    spacing[axis] /= std::pow(Refinement, level);
  return spacing;
}

std::size_t MeshForm::Find(const std::string& field) const {
  for (std::size_t i = 0; i < Fields.size(); ++i)
    if (Fields[i].Name == field)
      return i;
  throw InputError("The step has no field \"", field, "\".");
}

Array Array::Interleaved(const Box& extent, void* data, NumberType type, int components) {
  Array array;
  for (int c = 0; c < components; ++c)
    array.Components.push_back(View::Dense(extent, data, type, components, c));
  return array;
}

Index Array::Bytes() const {
  return *this ? Width() * Components[0].Extent.Count() * SizeOf(Components[0].Type) : 0;
}

bool Array::HasInterleavedRows() const {
  const View& first = Components[0];
  const Index size = SizeOf(first.Type);
  bool follows = first.Strides[0] == Width() * size;
  for (int c = 1; c < Width(); ++c)
    follows = follows && Components[c].Data == first.Data + c * size &&
              Components[c].Strides == first.Strides;
  return follows;
}

void Array::CopyTo(const Array& other) const {
  const auto asOne = [](const Array& array) {
    View all = array[0];
    all.Extent.Lo[0] *= array.Width();
    all.Extent.Hi[0] *= array.Width();
    all.Strides[0] = SizeOf(all.Type);
    return all;
  };
  if (*this && HasInterleavedRows() && other.HasInterleavedRows())
    return Copy(asOne(*this), asOne(other));
  for (int c = 0; c < Width(); ++c)
    Copy(Components[c], other[c]);
}

const std::uint8_t* Part::Ghosts(bool onCells) const {
  const Array& flags = Mesh[onCells ? GhostCells : GhostPoints];
  return flags ? reinterpret_cast<const std::uint8_t*>(flags[0].Data) : nullptr;
}

Snapshot Snapshot::Select(const std::vector<std::string>& fields) const {
  Snapshot some = *this;
  for (auto field = static_cast<Index>(Form.Fields.size()); field-- > 0;)
    if (!IsIn(Form.Fields[field].Name, fields)) {
      some.Form.Fields.erase(some.Form.Fields.begin() + field);
      for (Part& part : some.Parts)
        part.Fields.erase(part.Fields.begin() + field);
    }
  for (Snapshot& other : some.Others)
    other = other.Select(fields);
  return some;
}

std::vector<const Snapshot*> Snapshot::Channels() const {
  std::vector<const Snapshot*> all{this};
  for (const Snapshot& other : Others)
    all.push_back(&other);
  return all;
}

Snapshot Snapshot::OnChannel(const std::string& name) const {
  std::vector<std::string> names;
  for (const Snapshot* each : Channels()) {
    if (each->Channel == name || (name.empty() && Others.empty()))
      return {Step, Time, each->Form, each->Parts, each->Channel};
    names.push_back('"' + each->Channel + '"');
  }
  throw InputError("The step has no channel \"", name, "\". Set `channel` to one of: ", Join(names),
                   ".");
}

View ZerosOn(const Box& extent, NumberType type) {
  static double zero = 0;
  return {extent, reinterpret_cast<std::byte*>(&zero), type, {}};
}

Array Scratch::New(const Box& extent, NumberType type, int components) {
  const Buffer& memory = Memory.emplace_back(extent.Count() * components * SizeOf(type));
  return Array::Interleaved(extent, memory.Data(), type, components);
}

Array Scratch::Interleave(const Array& array) {
  if (array.IsInterleaved())
    return array;
  Array copy = New(array[0].Extent, array[0].Type, array.Width());
  array.CopyTo(copy);
  return copy;
}

Index Scratch::Bytes() const {
  std::size_t bytes = 0;
  for (const Buffer& each : Memory)
    bytes += each.Size();
  return static_cast<Index>(bytes);
}

} // namespace sluice::insitu
