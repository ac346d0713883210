#include "Core/Catalog/FileHeader.h"

#include "Core/Base/Strings.h"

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
  return LeadingNumber(TextOf(name));
}

Index Variable::ChunkCount() const {
  Index count = 1;
  for (std::size_t d = 0; d < Shape.size(); ++d)
    count *= ChunksAlong(d);
  return count;
}

Index Variable::Count() const {
  Index count = 1;
  for (const Index size : Shape)
    if (__builtin_mul_overflow(count, size, &count))
      return std::numeric_limits<Index>::max();
  return count;
}

const Variable* FileHeader::Resolve(const std::string& name, const Variable& by) const {
  if (name.empty())
    return nullptr;
  if (StartsWith(name, "/"))
    return Find(name.substr(1));
  for (std::string group = by.Group();; group = GroupAbove(group)) {
    if (const Variable* found = Find(group + name); found || group.empty())
      return found;
  }
}

const Variable* FileHeader::Find(const std::string& name) const {
  for (const Variable& variable : Variables)
    if (variable.Name == name)
      return &variable;
  return nullptr;
}

} // namespace sluice
