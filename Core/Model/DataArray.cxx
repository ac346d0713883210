#include "Core/Model/DataArray.h"

#include "Core/Base/ArrayMemory.h"
#include "Core/Base/Strings.h"
#include "Core/Model/BlockSource.h"

namespace sluice {

DataArray DataArray::New(const ArrayDescriptor& descriptor, Index tuples) {
  const Index bytes = tuples * descriptor.Components * SizeOf(descriptor.Type);
  return {descriptor, tuples, {AllocateArray(bytes + Block::Padding), FreeArray}, bytes};
}

DataArray DataArray::Zeros(const ArrayDescriptor& descriptor, Index tuples) {
  DataArray array = New(descriptor, tuples);
  std::fill_n(array.Data<std::byte>(), array.Bytes, std::byte{});
  return array;
}

DataArray DataArray::Borrow(const ArrayDescriptor& descriptor, const void* values, Index tuples) {
  return {descriptor,
          tuples,
          {std::shared_ptr<void>(), const_cast<void*>(values)},
          tuples * descriptor.Components * SizeOf(descriptor.Type)};
}

DataArray DataArray::OfTexts(const std::string& name, const std::vector<std::string>& texts) {
  const auto all = std::make_shared<std::string>();
  for (const std::string& text : texts)
    all->append(text, 0, text.find('\0')).push_back('\0');
  return {{name, false, NumberType::Text},
          static_cast<Index>(texts.size()),
          {all, all->data()},
          static_cast<Index>(all->size())};
}

std::vector<std::string> DataArray::Texts() const {
  std::vector<std::string> texts;
  for (Index at = 0; Type == NumberType::Text && at < Bytes;
       at += static_cast<Index>(texts.back().size()) + 1)
    texts.emplace_back(Data<char>() + at);
  return texts;
}

DataArray DataArray::As(NumberType type) const {
  if (type == Type)
    return *this;
  DataArray copy = New({Name, OnCells, type, Components, Units}, Tuples);
  copy.Roles = Roles;
  const Box all{{}, {Tuples * Components, 1, 1}};
  Copy(View::Dense(all, Data(), Type), View::Dense(all, copy.Data(), type));
  return copy;
}

bool IsQuantityName(const std::string& name) {
  return !IsOneOf(name, {GhostArrayName, "vtkValidPointMask"}) && !StartsWith(name, "vtkOriginal");
}

} // namespace sluice
