#include "Core/Model/View.h"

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
      // NOLINTNEXTLINE(bugprone-signed-char-misuse): int8 is a number here.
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

View View::Dense(const Box& extent, void* data, NumberType type, Index components,
                 Index component) {
  const Index step = components * SizeOf(type);
  return {extent,
          data ? static_cast<std::byte*>(data) + component * SizeOf(type) : nullptr,
          type,
          {step, step * extent.Size(0), step * extent.Size(0) * extent.Size(1)}};
}

View View::Cut(const Box& box) const {
  const Box shared = Intersect(Extent, box);
  return shared.Empty() ? View{{}, nullptr, Type, Strides}
                        : View{shared, At(shared.Lo), Type, Strides};
}

double View::ValueAt(const Index3& index) const {
  return Type == NumberType::Float32 ? *reinterpret_cast<const float*>(At(index))
                                     : *reinterpret_cast<const double*>(At(index));
}

bool View::IsDense(Index components) const {
  const Index3 dense = Dense(Extent, nullptr, Type, components).Strides;
  const auto along = [&](int axis) {
    return Extent.Size(axis) < 2 || Strides[axis] == dense[axis];
  };
  return along(0) && along(1) && along(2);
}

void View::ReadRow(const Index3& first, Index count, double* to) const {
  VisitType(Type, [&](auto zero) {
    ConvertRow<double, decltype(zero)>(At(first), Strides[0], reinterpret_cast<std::byte*>(to),
                                       sizeof *to, count);
  });
}

void Copy(const View& from, const View& to) {
  const Box box = Intersect(from.Extent, to.Extent);
  if (box.Empty())
    return;
  const auto convert = VisitType(from.Type, [&](auto zero) {
    using From = decltype(zero);
    return to.Type == from.Type             ? ConvertRow<From, From>
           : to.Type == NumberType::Float32 ? ConvertRow<float, From>
           : to.Type == NumberType::Int32   ? ConvertRow<std::int32_t, From>
                                            : ConvertRow<double, From>;
  });
  // One long copy bypasses the processor's cache, and is much faster than many short ones.
  if (from.Cut(box).IsDense() && to.Cut(box).IsDense())
    return convert(from.At(box.Lo), SizeOf(from.Type), to.At(box.Lo), SizeOf(to.Type), box.Count());
  ForEachRow(box, [&](const Index3& first) {
    convert(from.At(first), from.Strides[0], to.At(first), to.Strides[0], box.Size(0));
  });
}

void Fill(const View& view, double value) {
  Copy({view.Extent, reinterpret_cast<std::byte*>(&value), NumberType::Float64, {}}, view);
}

void Invalidate(const View& view) {
  VisitType(view.Type, [&](auto value) {
    value = std::numeric_limits<decltype(value)>::quiet_NaN();
    Copy({view.Extent, reinterpret_cast<std::byte*>(&value), view.Type, {}}, view);
  });
}

} // namespace sluice
