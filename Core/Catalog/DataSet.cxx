#include "Core/Catalog/DataSet.h"

#include "Core/Base/Error.h"

namespace sluice {
namespace {

std::string ListFields(const DataSet& data) {
  std::vector<std::string> names;
  for (const Field& field : data.Fields)
    names.push_back(field.Name);
  return Join(names);
}

} // namespace

const Field& DataSet::GetField(const std::string& name) const {
  for (const Field& field : Fields)
    if (field.Name == name)
      return field;
  throw InputError(Name, ": no variable \"", name,
                   "\" on the grid being read. Choose from: ", ListFields(*this), ".");
}

std::vector<const Field*> DataSet::ComponentsOf(const std::string& array) const {
  if (array != VectorName)
    return {&GetField(array)};
  if (!HasVector())
    throw InputError(Name,
                     ": found no vector. Set the reader's VectorComponents to two or three of: ",
                     ListFields(*this), ".");
  std::vector<const Field*> components;
  for (const std::string& name : Vector)
    components.push_back(name.empty() ? nullptr : &GetField(name));
  return components;
}

Index DataSet::StepAt(double time) const {
  return std::max<Index>(0, std::upper_bound(Times.begin(), Times.end(), time) - Times.begin() - 1);
}

std::vector<Slice> DataSet::SlicesOf(const Field& field, Index step) const {
  Slice slice = field.First;
  if (field.TimeDimension >= 0) {
    // NetCDF-4 lets a variable end before its unlimited dimension does.
    if (StoredSteps.at(step) >= slice.Source->Shape[field.TimeDimension])
      return {};
    slice.Start[field.TimeDimension] = StoredSteps[step];
  }
  return {slice};
}

Precision CommonPrecision(const std::vector<const Field*>& fields) {
  const bool wide = std::any_of(fields.begin(), fields.end(), [](const Field* field) {
    return field && field->Type == Precision::Double;
  });
  return wide ? Precision::Double : Precision::Single;
}

} // namespace sluice
