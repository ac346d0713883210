#include "Core/Cache/FieldReads.h"

namespace sluice {

FieldReads::FieldReads(const DataSet& data, const std::vector<const Field*>& fields, Index step,
                       const std::optional<Box>& within)
    : Fields(fields) {
  for (const Field* field : fields) {
    FirstRequest.push_back(All.size());
    for (std::size_t term = 0; term < field->Terms.size(); ++term)
      All.push_back({data.SlicesOf(*field, step, term, within), {}});
  }
}

void FieldReads::Add(std::size_t field, const View& target) {
  if (target.Extent.Empty())
    return;
  All[FirstRequest[field]].Targets.push_back(target);
  const std::size_t terms = Fields[field]->Terms.size();
  if (terms == 1)
    return;
  const Precision type = Fields[field]->Type;
  const Index bytes = target.Extent.Count() * SizeOf(type);
  Mean& mean =
      Means.emplace_back(Mean{field, target, {}, std::make_shared<Buffer>(bytes * (terms - 1))});
  for (std::size_t term = 1; term < terms; ++term) {
    mean.Others.push_back(
        View::Dense(target.Extent, mean.Memory->Data() + (term - 1) * bytes, type));
    All[FirstRequest[field] + term].Targets.push_back(mean.Others.back());
  }
}

void FieldReads::Finish() const {
  for (const Mean& mean : Means) {
    const Box& box = mean.Target.Extent;
    std::vector<double> sums(box.Size(0));
    std::vector<int> counts(box.Size(0));
    ForEachIndex({box.Lo, {box.Lo[0] + 1, box.Hi[1], box.Hi[2]}}, [&](const Index3& start) {
      const Box row{start, {box.Hi[0], start[1] + 1, start[2] + 1}};
      // On the grid's rim a term may have no point, and the others stand in for it.
      for (std::size_t term = 0; term <= mean.Others.size(); ++term)
        for (const Slice& slice : All[FirstRequest[mean.Field] + term].Slices)
          ForEachIndex(Intersect(row, slice.Extent), [&](const Index3& point) {
            sums[point[0] - start[0]] +=
                (term == 0 ? mean.Target : mean.Others[term - 1]).ValueAt(point);
            ++counts[point[0] - start[0]];
          });
      for (std::size_t i = 0; i < sums.size(); ++i) {
        sums[i] /= std::exchange(counts[i], 0);
        sums[i] =
            Fields[mean.Field]->Type == Precision::Single ? static_cast<float>(sums[i]) : sums[i];
      }
      Copy(View::Dense(row, sums.data(), Precision::Double), mean.Target);
      std::fill(sums.begin(), sums.end(), 0);
    });
  }
}

} // namespace sluice
