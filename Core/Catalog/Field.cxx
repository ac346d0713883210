#include "Core/Catalog/Field.h"

namespace sluice {

bool Field::CrossesLevels() const {
  return Stored.Of && Stored.Of->First.Source->Attrs.TextOf(MeasureAttribute) == "across levels";
}

Index Field::Footprint() const {
  if (Derived) {
    // Its inputs are read once for all its results.
    Index arrays = 1;
    for (const Field& input : Derived->Inputs)
      arrays += input.Flat || (Output > 0 && !Derived->HasHalo) ? 0 : input.Footprint();
    return arrays;
  }
  const auto deep = [](const std::vector<Mask>& masks) {
    return std::count_if(masks.begin(), masks.end(), [](const Mask& mask) { return !mask.Flat; });
  };
  Index arrays =
      static_cast<Index>(Terms.size()) * (Stored.Of ? Stored.Of->Slots : 1) + deep(Masks);
  for (const std::vector<Mask>& masks : Walls)
    arrays += deep(masks);
  return arrays;
}

Precision CommonPrecision(const std::vector<const Field*>& fields) {
  const bool wide =
      AnyOf(fields, [](const Field* field) { return field && field->Type == Precision::Double; });
  return wide ? Precision::Double : Precision::Single;
}

std::vector<const Field*> StoredFieldsOf(const std::vector<const Field*>& fields) {
  std::vector<const Field*> stored;
  std::vector<const Derivation*> seen;
  const std::function<void(const Field&)> add = [&](const Field& field) {
    if (!field.Derived)
      return stored.push_back(&field);
    if (IsIn(field.Derived.get(), seen))
      return;
    seen.push_back(field.Derived.get());
    std::for_each(field.Derived->Inputs.begin(), field.Derived->Inputs.end(), add);
  };
  for (const Field* field : fields)
    add(*field);
  return stored;
}

bool NeedNeighbours(const std::vector<const Field*>& fields) {
  return AnyOf(fields, [](const Field* field) {
    return field->Derived && (field->Derived->HasHalo ||
                              AnyOf(field->Derived->Inputs,
                                    [](const Field& input) { return NeedNeighbours({&input}); }));
  });
}

Field OnFaces(Field field, int axis) {
  const Field centres = field;
  field.Terms.clear();
  field.Walls.clear();
  field.Masks.clear();
  ++field.Beyond[axis];
  const auto add = [&](std::size_t term, Index offset) {
    field.Terms.emplace_back(centres.Terms[term])[axis] += offset;
    if (centres.Walls.empty() && (centres.Masks.empty() || centres.Terms.size() > 1))
      return;
    for (Mask& mask :
         field.Walls.emplace_back(centres.Walls.empty() ? centres.Masks : centres.Walls[term])) {
      mask.Beyond = field.Beyond;
      mask.Shift[axis] += axis == 2 && mask.Flat ? 0 : offset;
      mask.LevelShift += axis == 2 ? offset : 0;
    }
  };
  Index lowest = centres.Terms[0][axis];
  for (const Index3& term : centres.Terms)
    lowest = std::min(lowest, term[axis]);
  for (std::size_t term = 0; term < centres.Terms.size(); ++term) {
    if (!centres.IsStaggered(axis))
      add(term, -1);
    if (centres.Terms[term][axis] == lowest)
      add(term, 0);
  }
  return field;
}

} // namespace sluice
