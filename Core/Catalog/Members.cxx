#include "Core/Catalog/Members.h"

#include "Core/Base/Error.h"
#include "Core/Base/Strings.h"

namespace sluice {
namespace {

/// The mean or the standard deviation of those of its inputs that are valid.
class MemberMoments : public Derivation {
public:
  Box InputBox(std::size_t /*input*/, const Box& box) const override { return box; }

  void Compute(const Box& box, Index /*step*/, const std::vector<View>& inputs,
               const std::vector<View>& outputs) const override {
    const Index size = box.Size(0);
    std::vector<double> row(size);
    ForEachRow(box, [&](const Index3& first) {
      std::vector<double> counts(size);
      std::vector<double> means(size);
      std::vector<double> squares(size);
      for (const View& member : inputs) {
        member.ReadRow(first, size, row.data());
        for (Index i = 0; i < size; ++i) {
          const double offset = std::isnan(row[i]) ? 0 : row[i] - means[i];
          counts[i] += std::isnan(row[i]) ? 0 : 1;
          const double shift = offset / std::max(1.0, counts[i]);
          means[i] += shift;
          squares[i] += offset * (offset - shift);
        }
      }
      for (Index i = 0; i < size; ++i)
        row[i] = counts[i] == 0 ? NAN : Spread ? std::sqrt(squares[i] / counts[i]) : means[i];
      Copy(View::Dense({first, first + Index3{size, 1, 1}}, row.data(), Precision::Double),
           outputs[0]);
    });
  }

  bool Spread = false;
};

/// Whether two fields are read from the same place.
bool AreOneAndTheSame(const Field& a, const Field& b) {
  const auto placesOf = [](const Field& field) {
    std::vector<std::pair<const Variable*, std::vector<Index>>> places;
    for (const Field* stored : StoredFieldsOf({&field}))
      places.emplace_back(stored->Stored.Of->First.Source, stored->Stored.Of->First.Start);
    return places;
  };
  return placesOf(a) == placesOf(b);
}

Field Pooled(const std::vector<Field>& members, bool spread) {
  const Field& first = members[0];
  if (AllOf(members, [&](const Field& other) { return AreOneAndTheSame(first, other); }))
    return first;
  const auto moments = std::make_shared<MemberMoments>();
  moments->Inputs = members;
  moments->InputType = first.Type;
  moments->Spread = spread;
  Field field{first, first.Type, first.Stored, Shifts(1), first.Flat, first.Constant};
  field.Derived = moments;
  if (!first.Stored.Of)
    return field;
  Attributes& own =
      field.Described.emplace(first.Described.value_or(first.Stored.Of->First.Source->Attrs));
  own.Set("cell_methods", Trim(own.TextOf("cell_methods") +
                               " realization: " + (spread ? "standard_deviation" : "mean")));
  if (spread)
    own.Items.erase("standard_name");
  return field;
}

/// The size of a dimension; 0 if no file has it. "member" becomes the name that the files have for
/// that.
Index SizeAlong(const HeaderList& files, std::string& dimension) {
  for (const bool byRole : {false, true})
    for (const HeaderRef& file : files)
      for (const Variable& variable : file->Variables)
        for (std::size_t d = 0; d < variable.Shape.size(); ++d)
          if (const std::string name = WithoutGroups(variable.Dimensions[d]);
              byRole ? dimension == "member" && d == 0 && IsMemberCoordinate(variable)
                     : name == dimension) {
            dimension = name;
            return variable.Shape[d];
          }
  return 0;
}

} // namespace

Members::Members(const HeaderList& files, std::vector<std::string> indices,
                 const std::vector<std::string>& vectorComponents) {
  const auto wordIn = [](const std::string& entry) {
    return Lower(Trim(entry.substr(entry.find('=') + 1)));
  };
  const auto entry = FindIf(indices, [&](const std::string& each) {
    return Contains(each, "=") && IsOneOf(wordIn(each), {"mean", "stddev"});
  });
  if (entry == indices.end()) {
    All.emplace_back(files, indices, vectorComponents);
    return;
  }
  Spread = wordIn(*entry) == "stddev";
  Dimension = Trim(entry->substr(0, entry->find('=')));
  Index count = SizeAlong(files, Dimension);
  for (Index member = 0; member < std::max<Index>(1, count); ++member) {
    *entry = Text(Dimension, '=', member);
    if (const Catalog& own = All.emplace_back(files, indices, vectorComponents);
        own.MemberDimensions().count(Dimension) > 0)
      count = own.MemberCount();
  }
}

DataSet Members::Select(const Selection& selection) const {
  DataSet data = First().Select(selection);
  if (Dimension.empty())
    return data;
  std::vector<DataSet> others;
  for (auto member = All.begin() + 1; member != All.end(); ++member) {
    const DataSet& own = others.emplace_back(member->Select(selection));
    const auto isAlike = [&](int a) { return own.Grid.Axes[a].HasPointsOf(data.Grid.Axes[a]); };
    if (own.Times != data.Times ||
        (own.Dates && !(data.Dates && own.Dates->Matches(*data.Dates))) ||
        !AllOf(std::array{0, 1, 2}, isAlike) || own.Selected != data.Selected)
      throw InputError(data.Name, ": ", Dimension, '=', others.size(),
                       " has other times, arrays or another grid than the first member, so they "
                       "cannot be pooled. Set TimeRange and PointArrays to what all have.");
  }
  for (const auto list : {&DataSet::Fields, &DataSet::Nearby})
    for (Field& field : data.*list) {
      std::vector<Field> members{field};
      for (const DataSet& other : others)
        if (const auto own =
                FindIf(other.*list, [&](const Field& each) { return each.Name == field.Name; });
            own != (other.*list).end())
          members.push_back(*own);
      field = Pooled(members, Spread);
    }
  for (const auto heights : {&DataSet::Heights, &DataSet::FaceHeights, &DataSet::UpperHeights}) {
    std::vector<Field> members;
    for (const DataSet& other : others)
      if (data.*heights && other.*heights)
        members.push_back(*(other.*heights));
    if (!members.empty()) {
      members.push_back(*(data.*heights));
      data.*heights = Pooled(members, false);
    }
  }
  data.IsOnCorners = false;
  for (std::string& cut : data.Indices)
    cut = StartsWith(cut, Dimension + '=') ? Dimension + (Spread ? "=stddev" : "=mean") : cut;
  return data;
}

} // namespace sluice
