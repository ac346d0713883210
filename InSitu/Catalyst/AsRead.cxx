#include "InSitu/Catalyst/AsRead.h"

#include "Core/Base/Strings.h"
#include "Core/Catalog/VectorSearch.h"
#include "Core/Output/CfLayout.h"

namespace sluice::insitu {
namespace {

/// A field and one of its components.
using Component = std::pair<std::size_t, int>;

/// A component with no field is zero.
void AddAlias(const std::string& name, const std::vector<std::optional<Component>>& from,
              Snapshot& data) {
  ArrayDescriptor form = data.Form.Fields[from[0]->first];
  if (IsIn(name, NamesOf(data.Form.Fields)) || AnyOf(from, [&](const auto& component) {
        return component && data.Form.Fields[component->first].Type != form.Type;
      }))
    return;
  form.Name = name;
  form.Components = static_cast<int>(from.size());
  data.Form.Fields.push_back(form);
  for (Part& part : data.Parts) {
    Array alias;
    for (const auto& component : from)
      alias.Components.push_back(component ? part.Fields[component->first][component->second]
                                           : ZerosOn(part.Places(form.OnCells), form.Type));
    part.Fields.push_back(alias);
  }
}

} // namespace

Snapshot AsRead(const Snapshot& given, const ReaderChoice& choice) {
  // The reader shows one grid. With fields on both, that of the cells must be named.
  const bool onCells = given.Form.IsAllOnCells() || Contains(choice.Grid, "x_cell");
  std::vector<std::string> names;
  for (const ArrayDescriptor& field : given.Form.Fields)
    if (field.OnCells == onCells)
      names.push_back(field.Name);
  Snapshot data = given.Select(names);
  std::map<std::string, Component> columns;
  std::vector<Quantity> quantities;
  for (std::size_t i = 0; i < data.Form.Fields.size(); ++i)
    for (int c = 0; c < data.Form.Fields[i].Components; ++c) {
      const ArrayDescriptor& field = data.Form.Fields[i];
      quantities.push_back({field.Name + SuffixOfComponent(c, field.Components), field.Units});
      columns[quantities.back().Name] = {i, c};
    }
  const auto isUsed = [&](const std::string& name) {
    return choice.Arrays.empty() || IsIn(name, choice.Arrays);
  };
  for (const auto& [name, component] : columns)
    if (isUsed(name))
      AddAlias(name, {component}, data);
  std::vector<std::optional<Component>> vector;
  for (const std::string& name : FindVector(quantities, {}).Components)
    vector.push_back(name.empty() ? std::nullopt : std::optional(columns[name]));
  if (vector[0] && isUsed("Vectors"))
    AddAlias("Vectors", vector, data);
  return data;
}

} // namespace sluice::insitu
