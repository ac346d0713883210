#include "Core/Analysis/ClassifyRow.h"

#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "Core/Analysis/ClassifyRow.cxx"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sluice::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <typename Value>
void ClassifyAs(const Value* row, Index count, double level, std::uint64_t* above,
                std::uint64_t* valid) {
  auto least = static_cast<Value>(level);
  least = least < level ? std::nextafter(least, std::numeric_limits<Value>::infinity()) : least;
  const hn::CappedTag<Value, 8> tag;
  const auto lanes = static_cast<Index>(hn::Lanes(tag));
  const auto bits = [&](auto mask) HWY_ATTR {
    std::uint8_t bytes[8] = {};
    hn::StoreMaskBits(tag, mask, bytes);
    return static_cast<std::uint64_t>(bytes[0]);
  };
  for (Index first = 0; first < count; first += 64) {
    const Index size = std::min<Index>(64, count - first);
    std::uint64_t high = 0;
    std::uint64_t finite = 0;
    Index i = 0;
    for (; i + lanes <= size; i += lanes) {
      const auto some = hn::LoadU(tag, row + first + i);
      high |= bits(hn::Ge(some, hn::Set(tag, least))) << i;
      finite |= bits(hn::IsFinite(some)) << i;
    }
    for (; i < size; ++i) {
      high |= static_cast<std::uint64_t>(row[first + i] >= least) << i;
      finite |= static_cast<std::uint64_t>(std::isfinite(row[first + i])) << i;
    }
    above[first / 64] = high;
    valid[first / 64] = finite;
  }
}

void Classify(const void* values, Precision type, Index count, double level, std::uint64_t* above,
              std::uint64_t* valid) {
  if (type == Precision::Single)
    return ClassifyAs(static_cast<const float*>(values), count, level, above, valid);
  ClassifyAs(static_cast<const double*>(values), count, level, above, valid);
}

} // namespace sluice::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sluice {

HWY_EXPORT(Classify);

void ClassifyRow(const void* values, Precision type, Index count, double level,
                 std::uint64_t* above, std::uint64_t* valid) {
  HWY_DYNAMIC_DISPATCH(Classify)(values, type, count, level, above, valid);
}

} // namespace sluice
#endif
