#include "Core/BlockIO/Decode.h"

#include "Core/Base/Prefetch.h"

#include <cmath>
#include <memory>
#include <type_traits>

// The loops are plain C++ that the compiler vectorizes; Highway builds them once per CPU type.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "Core/BlockIO/Decode.cxx"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sluice::HWY_NAMESPACE {

/// Values per pass, so that all passes work in the first-level cache.
constexpr Index BatchSize = 512;

template <typename Stored>
HWY_INLINE void LoadRow(const std::byte* from, Index stride, bool swap, Index count,
                        Stored* HWY_RESTRICT to) {
  constexpr Index size = sizeof(Stored);
  if (stride == size && !swap) {
    std::memcpy(to, from, count * size);
    return;
  }
  using Bits = hwy::UnsignedFromSize<size>;
  const auto load = [&](Index i, Index step, bool swapped) HWY_ATTR {
    Bits bits;
    std::memcpy(&bits, from + i * step, size);
    if constexpr (size == 2)
      bits = swapped ? __builtin_bswap16(bits) : bits;
    if constexpr (size == 4)
      bits = swapped ? __builtin_bswap32(bits) : bits;
    if constexpr (size == 8)
      bits = swapped ? __builtin_bswap64(bits) : bits;
    std::memcpy(to + i, &bits, size);
  };
  if (stride == size)
    for (Index i = 0; i < count; ++i)
      load(i, size, true);
  else
    for (Index i = 0; i < count; ++i)
      load(i, stride, swap);
}

template <typename Stored, typename Value>
HWY_INLINE void DecodeRow(const Stored* HWY_RESTRICT from, const Decoding& decoding, Index count,
                          Value* HWY_RESTRICT to) {
  // A type that holds every stored number, and the marks as Decoding rounded them.
  using Exact = std::conditional_t<std::is_same_v<Stored, float>, float, double>;
  constexpr Value invalid = std::numeric_limits<Value>::quiet_NaN();
  const double scale = decoding.Scale;
  const double offset = decoding.Offset;
  // The usual case takes one pass.
  const bool plain = scale == 1 && offset == 0;
  const bool masks = plain && !decoding.Marks.empty();
  if (const auto mark = static_cast<Exact>(masks ? decoding.Marks[0] : 0); masks)
    for (Index i = 0; i < count; ++i)
      to[i] = static_cast<Exact>(from[i]) == mark ? invalid : static_cast<Value>(from[i]);
  else if (plain)
    for (Index i = 0; i < count; ++i)
      to[i] = static_cast<Value>(from[i]);
  else
    for (Index i = 0; i < count; ++i)
      to[i] = static_cast<Value>(static_cast<double>(from[i]) * scale + offset);
  for (std::size_t each = masks ? 1 : 0; each < decoding.Marks.size(); ++each) {
    const auto mark = static_cast<Exact>(decoding.Marks[each]);
    for (Index i = 0; i < count; ++i)
      to[i] = static_cast<Exact>(from[i]) == mark ? invalid : to[i];
  }
  const auto lowest = static_cast<Exact>(decoding.Lowest);
  const auto highest = static_cast<Exact>(decoding.Highest);
  if (std::isfinite(lowest) || std::isfinite(highest))
    for (Index i = 0; i < count; ++i) {
      const auto stored = static_cast<Exact>(from[i]);
      to[i] = stored < lowest || stored > highest ? invalid : to[i];
    }
}

/// The hardware does not follow short rows that lie far apart.
HWY_INLINE void PrefetchLaterRow(const StoredBox& from, const std::byte* row, Index bytes) {
  for (Index at = 0; at < std::min<Index>(bytes + 63, 256); at += 64)
    PrefetchLine(row + 6 * from.Strides[1] + at);
}

/// Calls `use(place, numbers, count)` for each piece of each row that `to` has.
template <typename Stored, typename Use>
HWY_INLINE void ForEachPiece(const StoredBox& from, const View& to, Use use) {
  const Box box = Intersect(from.Extent, to.Extent);
  Stored stored[BatchSize];
  for (Index k = box.Lo[2]; k < box.Hi[2]; ++k)
    for (Index j = box.Lo[1]; j < box.Hi[1]; ++j)
      for (Index i = box.Lo[0]; i < box.Hi[0]; i += BatchSize) {
        const Index count = std::min(BatchSize, box.Hi[0] - i);
        const Index3 at{i, j, k};
        const std::byte* row = from.Data + Dot(at - from.Extent.Lo, from.Strides);
        PrefetchLaterRow(from, row, count * Index{sizeof(Stored)});
        const bool swap = from.BigEndian != HostIsBigEndian;
        const bool ready = !swap && from.Strides[0] == sizeof(Stored) && row != to.At(at) &&
                           reinterpret_cast<std::uintptr_t>(row) % alignof(Stored) == 0;
        if (!ready)
          LoadRow(row, from.Strides[0], swap, count, stored);
        use(to.At(at), ready ? reinterpret_cast<const Stored*>(row) : stored, count);
      }
}

/// Only AVX-512 stores some lanes of a vector quickly, and leaves the others to other threads.
constexpr bool HasMaskedStores = HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3;

/// ScatterFloats for one row, whose values go to every `apart`-th float.
template <bool Swap>
class RowScatter {
public:
  HWY_ATTR RowScatter(std::uint32_t marked, std::uint32_t invalid, Index apart)
      : Marked(marked), Invalid(invalid), Apart(apart), AtOnce(CeilDiv(Width, apart)) {
    for (Index lane = 0; lane < Width; ++lane)
      Sources[lane] = static_cast<std::int32_t>(lane / apart);
    for (Index lane = 0; lane < Width; lane += apart)
      Stored[lane] = ~0U;
  }

  HWY_ATTR HWY_INLINE void operator()(const std::byte* row, Index count, std::byte* out) const {
    namespace hn = hwy::HWY_NAMESPACE;
    const hn::CappedTag<std::uint32_t, Width> words;
    for (Index i = 0; HasMaskedStores && i < count; i += AtOnce) {
      const Index left = std::min(AtOnce, count - i);
      auto bits = hn::MaskedLoad(hn::FirstN(words, left), words,
                                 reinterpret_cast<const std::uint32_t*>(row) + i);
      if constexpr (Swap) {
        alignas(16) constexpr std::uint32_t order[4]{0x00010203, 0x04050607, 0x08090A0B,
                                                     0x0C0D0E0F};
        bits = hn::TableLookupBytes(bits, hn::LoadDup128(words, order));
      }
      bits = hn::IfThenElse(bits == hn::Set(words, Marked), hn::Set(words, Invalid), bits);
      hn::BlendedStore(hn::TableLookupLanes(bits, hn::SetTableIndices(words, Sources)),
                       hn::And(hn::FirstN(words, std::min(Width, left * Apart)),
                               hn::MaskFromVec(hn::Load(words, Stored))),
                       words, reinterpret_cast<std::uint32_t*>(out) + i * Apart);
    }
    for (Index i = 0; !HasMaskedStores && i < count; ++i) {
      std::uint32_t bits = 0;
      std::memcpy(&bits, row + i * sizeof bits, sizeof bits);
      bits = Swap ? __builtin_bswap32(bits) : bits;
      bits = bits == Marked ? Invalid : bits;
      std::memcpy(out + i * Apart * sizeof bits, &bits, sizeof bits);
    }
  }

private:
  static constexpr Index Width = 16;

  const std::uint32_t Marked;
  const std::uint32_t Invalid;
  const Index Apart;
  const Index AtOnce;
  /// Per lane of a store: the value that it takes, and whether it takes any.
  alignas(64) std::int32_t Sources[Width]{};
  alignas(64) std::uint32_t Stored[Width]{};
};

/// Floats that only need their one mark found, into a block. Rows there are short, so one pass
/// beats several.
template <bool Swap>
HWY_NOINLINE void ScatterFloats(const StoredBox& from, float mark, const View& to) {
  const Box box = Intersect(from.Extent, to.Extent);
  const auto bitsOf = [](float value) {
    std::uint32_t bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    return bits;
  };
  const RowScatter<Swap> scatter(bitsOf(mark), bitsOf(std::numeric_limits<float>::quiet_NaN()),
                                 to.Strides[0] / Index{sizeof mark});
  const Index count = box.Size(0);
  // No lambda: the stores would make it load what it captures again for each value.
  for (Index k = box.Lo[2]; k < box.Hi[2]; ++k)
    for (Index j = box.Lo[1]; j < box.Hi[1]; ++j) {
      const Index3 first{box.Lo[0], j, k};
      const std::byte* row = from.Data + Dot(first - from.Extent.Lo, from.Strides);
      PrefetchLaterRow(from, row, count * Index{sizeof mark});
      scatter(row, count, to.At(first));
    }
}

template <typename Stored, typename Value>
HWY_NOINLINE void DecodeBox(const StoredBox& from, const Decoding& decoding, const View& to) {
  const bool direct = SizeOf(to.Type) == sizeof(Value) && to.Strides[0] == sizeof(Value);
  Value values[BatchSize];
  ForEachPiece<Stored>(from, to, [&](std::byte* out, const Stored* stored, Index count) HWY_ATTR {
    DecodeRow(stored, decoding, count, direct ? reinterpret_cast<Value*>(out) : values);
    const Index stride = to.Strides[0];
    if (!direct && to.Type == NumberType::Float32)
      for (Index n = 0; n < count; ++n)
        *reinterpret_cast<float*>(out + n * stride) = static_cast<float>(values[n]);
    else if (!direct)
      for (Index n = 0; n < count; ++n)
        *reinterpret_cast<double*>(out + n * stride) = values[n];
  });
}

void DecodeAny(const StoredBox& from, const Decoding& decoding, const View& to) {
  // Equal floats have equal bits, but for zero.
  const auto mark = static_cast<float>(decoding.Marks.empty() ? NAN : decoding.Marks[0]);
  if (decoding.Type == NumberType::Float32 && to.Type == NumberType::Float32 &&
      from.Strides[0] == sizeof mark && to.Strides[0] > 0 && to.Strides[0] % sizeof mark == 0 &&
      (HasMaskedStores || to.Strides[0] != sizeof mark) && decoding.Scale == 1 &&
      decoding.Offset == 0 && decoding.Marks.size() <= 1 && mark != 0 &&
      !std::isfinite(decoding.Lowest) && !std::isfinite(decoding.Highest))
    return from.BigEndian != HostIsBigEndian ? ScatterFloats<true>(from, mark, to)
                                             : ScatterFloats<false>(from, mark, to);
  VisitType(decoding.Type, [&](auto zero) {
    using Stored = decltype(zero);
    // Values are rounded to the variable's own precision first, so that they do not depend on
    // what they are read together with.
    if constexpr (sizeof zero <= 2 || std::is_same_v<Stored, float>)
      if (decoding.Result == Precision::Single)
        return DecodeBox<Stored, float>(from, decoding, to);
    return DecodeBox<Stored, double>(from, decoding, to);
  });
}

template <typename Bits>
HWY_NOINLINE void CopyBits(const StoredBox& from, const View& to) {
  ForEachPiece<Bits>(from, to, [](std::byte* out, const Bits* stored, Index count) HWY_ATTR {
    std::memcpy(out, stored, count * sizeof(Bits));
  });
}

void CopyAny(const StoredBox& from, NumberType type, const View& to) {
  VisitType(type, [&](auto zero) { CopyBits<hwy::UnsignedFromSize<sizeof zero>>(from, to); });
}

template <std::size_t Size>
HWY_INLINE void Interleave(const std::byte* HWY_RESTRICT from, std::byte* HWY_RESTRICT to,
                           std::size_t count) {
  for (std::size_t i = 0; i < count; ++i)
    for (std::size_t byte = 0; byte < Size; ++byte)
      to[i * Size + byte] = from[byte * count + i];
}

void UnshuffleAny(const std::byte* from, std::byte* to, std::size_t count, std::size_t size) {
  switch (size) {
  case 2:
    return Interleave<2>(from, to, count);
  case 4:
    return Interleave<4>(from, to, count);
  case 8:
    return Interleave<8>(from, to, count);
  default:
    return Interleave<1>(from, to, count);
  }
}

} // namespace sluice::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sluice {

HWY_EXPORT(DecodeAny);
HWY_EXPORT(CopyAny);
HWY_EXPORT(UnshuffleAny);

void Decode(const StoredBox& from, const Decoding& decoding, const View& to) {
  if (decoding.AsStored)
    return CopyStored(from, decoding.Type, to);
  HWY_DYNAMIC_DISPATCH(DecodeAny)(from, decoding, to);
}

void CopyStored(const StoredBox& from, NumberType type, const View& to) {
  HWY_DYNAMIC_DISPATCH(CopyAny)(from, type, to);
}

void Unshuffle(const std::byte* from, std::byte* to, std::size_t count, std::size_t size) {
  HWY_DYNAMIC_DISPATCH(UnshuffleAny)(from, to, count, size);
}

} // namespace sluice
#endif
