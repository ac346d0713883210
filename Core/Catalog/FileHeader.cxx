#include "Core/Catalog/FileHeader.h"

#include "Core/Base/Strings.h"

#include <charconv>
#include <limits>

namespace sluice {

const Attribute* Attributes::Find(const std::string& name) const {
  const auto found = Items.find(name);
  return found == Items.end() ? nullptr : &found->second;
}

std::string Attributes::TextOf(const std::string& name) const {
  const Attribute* attribute = Find(name);
  return attribute ? Trim(attribute->Text) : "";
}

std::optional<double> Attributes::NumberOf(const std::string& name) const {
  if (const Attribute* attribute = Find(name); attribute && !attribute->Numbers.empty())
    return attribute->Numbers.front();
  const std::string text = TextOf(name);
  double value = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), value).ec == std::errc())
    return value;
  return std::nullopt;
}

Index Variable::Count() const {
  Index count = 1;
  for (const Index size : Shape)
    if (__builtin_mul_overflow(count, size, &count))
      return std::numeric_limits<Index>::max();
  return count;
}

const Variable* FileHeader::Find(const std::string& name) const {
  for (const Variable& variable : Variables)
    if (variable.Name == name)
      return &variable;
  return nullptr;
}

} // namespace sluice
