#include "Core/Jobs/RangeFinder.h"

#include "Core/Parallel/Values.h"

namespace sluice {

RangeFinder::RangeFinder(const GridSource& source) : Arrays(source.ShownArrays()) {
  for (const ArrayDescriptor& array : Arrays)
    Extremes.emplace_back(array.Components + (array.Components > 1 ? 1 : 0),
                          std::array{Extreme{INFINITY}, Extreme{-INFINITY}});
}

void RangeFinder::Add(const Box& box, const TileValues& values) {
  std::vector<double> row(box.Size(0));
  std::vector<double> squares(row.size());
  for (std::size_t i = 0; i < Arrays.size(); ++i)
    ForEachRow(box, [&](const Index3& first) {
      const DataArray& array = values[values.size() - Arrays.size() + i];
      const auto take = [&](const std::vector<double>& numbers, std::array<Extreme, 2>& ends) {
        Range range{ends[0].Value, ends[1].Value};
        for (const double value : numbers)
          range = {value < range[0] ? value : range[0], value > range[1] ? value : range[1]};
        for (const int end : {0, 1})
          if (range[end] != ends[end].Value) {
            Index3 at = first;
            at[0] += std::find(numbers.begin(), numbers.end(), range[end]) - numbers.begin();
            ends[end] = {range[end], at,
                         std::string(array.Data<char>() + box.PlaceOf(at) * array.TupleBytes(),
                                     array.TupleBytes())};
          }
      };
      std::fill(squares.begin(), squares.end(), 0);
      for (int c = 0; c < array.Components; ++c) {
        array.Component(box, c).ReadRow(first, box.Size(0), row.data());
        take(row, Extremes[i][c]);
        for (std::size_t at = 0; at < row.size() && array.Components > 1; ++at)
          squares[at] += row[at] * row[at];
      }
      if (array.Components > 1)
        take(squares, Extremes[i].back());
    });
}

void RangeFinder::Merge(const Communicator& ranks) {
  AllReduceValue(ranks, Extremes, [](auto& own, const auto& theirs) {
    for (std::size_t i = 0; i < own.size(); ++i)
      for (std::size_t c = 0; c < own[i].size(); ++c) {
        if (theirs[i][c][0].Value < own[i][c][0].Value)
          own[i][c][0] = theirs[i][c][0];
        if (theirs[i][c][1].Value > own[i][c][1].Value)
          own[i][c][1] = theirs[i][c][1];
      }
  });
}

std::vector<DataArray> RangeFinder::Ranges() const {
  std::vector<DataArray> results;
  for (std::size_t i = 0; i < Arrays.size(); ++i) {
    const auto count = static_cast<Index>(Extremes[i].size());
    auto* ranges = results
                       .emplace_back(DataArray::New(
                           {Arrays[i].Name + "_range", false, NumberType::Float64, 2}, count))
                       .Data<Range>();
    for (Index c = 0; c < count; ++c) {
      const auto& [least, most] = Extremes[i][c];
      ranges[c] = least.Value > most.Value    ? Range{NAN, NAN}
                  : c == Arrays[i].Components ? Range{std::sqrt(least.Value), std::sqrt(most.Value)}
                                              : Range{least.Value, most.Value};
    }
  }
  return results;
}

} // namespace sluice
