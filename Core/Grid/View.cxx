#include "Core/Grid/View.h"

#include <cstring>
#include <type_traits>

namespace sluice {
namespace {

template <typename From, typename To>
void CopyRows(const View& from, const View& to, const Box& box) {
  const Index count = box.Size(0);
  const Index fromStep = from.Strides[0] / Index{sizeof(From)};
  const Index toStep = to.Strides[0] / Index{sizeof(To)};
  for (Index k = box.Lo[2]; k < box.Hi[2]; ++k)
    for (Index j = box.Lo[1]; j < box.Hi[1]; ++j) {
      const auto* in = reinterpret_cast<const From*>(from.At({box.Lo[0], j, k}));
      auto* out = reinterpret_cast<To*>(to.At({box.Lo[0], j, k}));
      if (std::is_same_v<From, To> && fromStep == 1 && toStep == 1)
        std::memcpy(out, in, count * sizeof(To));
      else
        for (Index i = 0; i < count; ++i)
          out[i * toStep] = static_cast<To>(in[i * fromStep]);
    }
}

} // namespace

View View::Dense(const Box& extent, void* data, Precision type, Index components, Index component) {
  const Index point = SizeOf(type) * components;
  return {extent,
          static_cast<std::byte*>(data) + component * SizeOf(type),
          type,
          {point, point * extent.Size(0), point * extent.Size(0) * extent.Size(1)}};
}

double View::ValueAt(const Index3& point) const {
  return Type == Precision::Single ? *reinterpret_cast<const float*>(At(point))
                                   : *reinterpret_cast<const double*>(At(point));
}

View View::Cut(const Box& box) const {
  const Box part = Intersect(Extent, box);
  return {part, At(part.Lo), Type, Strides};
}

void Copy(const View& from, const View& to) {
  const Box box = Intersect(from.Extent, to.Extent);
  if (box.Empty())
    return;
  const bool single = to.Type == Precision::Single;
  if (from.Type == Precision::Single)
    (single ? CopyRows<float, float> : CopyRows<float, double>)(from, to, box);
  else
    (single ? CopyRows<double, float> : CopyRows<double, double>)(from, to, box);
}

void Fill(const View& view, double value) {
  Copy({view.Extent, reinterpret_cast<std::byte*>(&value), Precision::Double, {0, 0, 0}}, view);
}

} // namespace sluice
