#include "Core/Base/Error.h"
#include "Core/Catalog/Conventions/Conventions.h"
#include "Core/Formats/Decoding.h"
#include "Core/Formats/Formats.h"

namespace sluice {
namespace {

constexpr std::array RangeAttributes{"valid_range", "valid_min", "valid_max"};

/// What an integer type can hold.
Range SpanOf(NumberType type) {
  return VisitType(type, [](auto zero) {
    using Limits = std::numeric_limits<decltype(zero)>;
    return Range{static_cast<double>(Limits::lowest()), static_cast<double>(Limits::max())};
  });
}

/// Stored numbers that are no fill values or flags, from a few slabs.
std::vector<double> SampleOf(const FileHeader& file, const Variable& variable,
                             const Decoding& decoding) {
  std::vector<Index> count = variable.Shape;
  Index room = 16'384;
  for (std::size_t d = count.size(); d-- > 0; room /= count[d])
    count[d] = std::min(count[d], room);
  const std::vector<double> flags = variable.Attrs.NumbersOf("flag_values");
  std::vector<double> sample;
  for (const Index quarters : {2, 1, 3, 0, 4}) {
    std::vector<Index> start;
    for (std::size_t d = 0; d < count.size(); ++d)
      start.push_back((variable.Shape[d] - count[d]) * quarters / 4);
    for (const double number : ReadNumbers(file, variable, start, count))
      if (!decoding.IsMarked(number) && !IsIn(number, flags))
        sample.push_back(number);
    if (count == variable.Shape || sample.size() >= 1000)
      break;
  }
  return sample;
}

/// Whether a packed variable's limits can only be meant for its unpacked values: they would leave
/// few of its numbers, and unpacked they leave all.
bool HasUnpackedRange(const FileHeader& file, const Variable& variable, const Decoding& decoding) {
  const Range span = SpanOf(decoding.Type);
  const auto [least, most] = std::minmax({decoding.Unpack(span[0]), decoding.Unpack(span[1])});
  const double overlap = std::min(most, decoding.Highest) - std::max(least, decoding.Lowest);
  const double packed = std::min(span[1], decoding.Highest) - std::max(span[0], decoding.Lowest);
  // Only then is it worth a look at the values. Limits that span most of the type are packed.
  if (decoding.Type != variable.Type || overlap < 0 || packed > (span[1] - span[0]) / 8 ||
      overlap / std::abs(decoding.Scale) <= packed)
    return false;
  const std::vector<double> sample = SampleOf(file, variable, decoding);
  const auto share = [&](bool unpacked) {
    const auto count = std::count_if(sample.begin(), sample.end(), [&](double number) {
      const double value = unpacked ? decoding.Unpack(number) : number;
      return value >= decoding.Lowest && value <= decoding.Highest;
    });
    return static_cast<double>(count) / static_cast<double>(sample.size());
  };
  return share(false) < 0.25 && share(true) > 0.75;
}

void MendValidRange(const FileHeader& file, Variable& variable) {
  auto& items = variable.Attrs.Items;
  const auto note = [&](const char* fault, const char* reading) {
    variable.Notes.push_back(
        Text(file.Name, ": the valid range of ", variable.Name, fault, ". Taking ", reading, "."));
  };
  const Decoding decoding = Decoding::Of(variable);
  const bool packed = decoding.Scale != 1 || decoding.Offset != 0;
  const Range span = SpanOf(decoding.Type);
  const bool fitsUnsigned =
      IsInteger(variable.Type) && SizeOf(variable.Type) <= 2 && span[0] < 0 &&
      !(decoding.Lowest < 0 && std::isfinite(decoding.Lowest)) &&
      ((decoding.Highest > span[1] && decoding.Highest <= span[1] - span[0]) ||
       (decoding.Highest < 0 && decoding.Highest >= span[0] && decoding.Lowest >= 0));
  const bool integers = AllOf(RangeAttributes, [&](auto name) {
    return items.count(name) == 0 || IsInteger(items[name].Type);
  });
  if (IsInteger(variable.Type) && packed && integers &&
      HasUnpackedRange(file, variable, decoding)) {
    // Real limits on packed numbers are read as unpacked.
    for (const char* name : RangeAttributes)
      if (items.count(name) > 0)
        items[name].Type = NumberType::Float64;
    note(" leaves few of its packed numbers", "it to be that of the unpacked values");
  } else if (fitsUnsigned && (integers || !packed) && !variable.Attrs.Find("_Unsigned") &&
             (SizeOf(variable.Type) == 1 || decoding.Lowest >= 0)) {
    variable.Attrs.Set("_Unsigned", "true");
    note(" does not fit its signed type", "its numbers to be unsigned");
  } else if (decoding.Lowest > decoding.Highest) {
    for (const char* name : RangeAttributes)
      items.erase(name);
    items["valid_range"] = {variable.Type, "", {decoding.Highest, decoding.Lowest}};
    note(" ends below its start", "the two the other way round");
  }
}

} // namespace

void MendValidRanges(FileHeader& file) {
  for (Variable& variable : file.Variables)
    if (IsNumeric(variable.Type) && variable.Shape.size() > 1 && variable.Count() > 0 &&
        !variable.Stored.InPack && !variable.Stored.Gathered &&
        AnyOf(RangeAttributes, [&](const char* name) { return variable.Attrs.Find(name); }))
      MendValidRange(file, variable);
}

} // namespace sluice
