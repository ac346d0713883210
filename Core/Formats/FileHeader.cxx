#include "Core/Formats/FileHeader.h"

#include "Core/Base/Strings.h"

#include <filesystem>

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

std::vector<double> Attributes::NumbersOf(const std::string& name) const {
  const auto first = NumberOf(name);
  if (!first)
    return {};
  const std::vector<double>& all = Find(name)->Numbers;
  return all.empty() ? std::vector{*first} : all;
}

void Attributes::SetDefault(const std::string& name, const std::string& text) {
  if (TextOf(name).empty())
    Set(name, text);
}

int Variable::PlaceOf(const std::string& dimension) const {
  const auto found = std::find(Dimensions.begin(), Dimensions.end(), dimension);
  return found == Dimensions.end() ? -1 : static_cast<int>(found - Dimensions.begin());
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
  if (StartsWith(name, "/") || StartsWith(name, "./") || Contains(name, "../"))
    return Find(
        (std::filesystem::path("/" + by.Group()) / name).lexically_normal().string().substr(1));
  for (std::string group = by.Group();; group = GroupAbove(group)) {
    if (const Variable* found = Find(group + name); found || group.empty())
      return found;
  }
}

bool FileHeader::IsCurrent() const {
  if (IsUrl(Path))
    return true;
  return Identify(Path) == Identity && (Name == Path || Identify(Name) == NameIdentity) &&
         AllOf(Linked, [](const auto& linked) {
           return IsUrl(linked.first) || Identify(linked.first) == linked.second;
         });
}

const Variable* FileHeader::Find(const std::string& name) const {
  for (const Variable& variable : Variables)
    if (variable.Name == name)
      return &variable;
  return nullptr;
}

} // namespace sluice
