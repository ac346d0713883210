#include "Core/Grid/Samples.h"

#include <limits>

namespace sluice {
namespace {

template <typename To, typename From>
void ConvertRow(const std::byte* from, Index fromStride, std::byte* to, Index toStride,
                Index count) {
  const auto convert = [&](Index fromStep, Index toStep) {
    for (Index i = 0; i < count; ++i) {
      From value{};
      std::memcpy(&value, from + i * fromStep, sizeof value);
      const auto converted = static_cast<To>(value);
      std::memcpy(to + i * toStep, &converted, sizeof converted);
    }
  };
  // Steps that the compiler knows let it use vectors.
  if (fromStride != sizeof(From) || toStride != sizeof(To))
    convert(fromStride, toStride);
  else if (std::is_same_v<From, To>)
    std::memcpy(to, from, count * sizeof(To));
  else
    convert(sizeof(From), sizeof(To));
}

} // namespace

Samples Samples::Dense(const Box& extent, void* data, NumberType type, Index components,
                       Index component) {
  const Index step = components * SizeOf(type);
  return {extent,
          data ? static_cast<std::byte*>(data) + component * SizeOf(type) : nullptr,
          type,
          {step, step * extent.Size(0), step * extent.Size(0) * extent.Size(1)}};
}

Samples Samples::Cut(const Box& box) const {
  const Box shared = Intersect(Extent, box);
  return shared.Empty() ? Samples{{}, nullptr, Type, Strides}
                        : Samples{shared, At(shared.Lo), Type, Strides};
}

bool Samples::IsDense(Index components) const {
  const Index3 dense = Dense(Extent, nullptr, Type, components).Strides;
  const auto along = [&](int axis) {
    return Extent.Size(axis) < 2 || Strides[axis] == dense[axis];
  };
  return along(0) && along(1) && along(2);
}

void Samples::ReadRow(const Index3& first, Index count, double* to) const {
  VisitType(Type, [&](auto zero) {
    ConvertRow<double, decltype(zero)>(At(first), Strides[0], reinterpret_cast<std::byte*>(to),
                                       sizeof *to, count);
  });
}

void Copy(const Samples& from, const Samples& to) {
  const Box box = Intersect(from.Extent, to.Extent);
  if (box.Empty())
    return;
  // One long copy bypasses the processor's cache, and is much faster than many short ones.
  if (from.Type == to.Type && from.Cut(box).IsDense() && to.Cut(box).IsDense()) {
    std::memcpy(to.At(box.Lo), from.At(box.Lo), box.Count() * SizeOf(to.Type));
    return;
  }
  const auto convert = VisitType(from.Type, [&](auto zero) {
    using From = decltype(zero);
    return to.Type == from.Type             ? ConvertRow<From, From>
           : to.Type == NumberType::Float32 ? ConvertRow<float, From>
                                            : ConvertRow<double, From>;
  });
  ForEachRow(box, [&](const Index3& first) {
    convert(from.At(first), from.Strides[0], to.At(first), to.Strides[0], box.Size(0));
  });
}

void Invalidate(const Samples& samples) {
  VisitType(samples.Type, [&](auto value) {
    value = std::numeric_limits<decltype(value)>::quiet_NaN();
    Copy({samples.Extent, reinterpret_cast<std::byte*>(&value), samples.Type, {}}, samples);
  });
}

} // namespace sluice
