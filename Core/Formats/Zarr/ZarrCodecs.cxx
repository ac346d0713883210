// Undoes a chunk's codecs and filters, as Zarr 3 and numcodecs define them.

#include "Core/Formats/Zarr/ZarrArray.h"

#include <boost/crc.hpp>
#include <libdeflate.h>

#include <cmath>
#include <numeric>

namespace sluice::zarr {
namespace {

/// HDF5's, of big-endian words.
std::uint32_t Fletcher32(std::string_view bytes) {
  std::uint32_t sum = 0;
  std::uint32_t sums = 0;
  const auto fold = [](std::uint32_t number) { return (number & 0xffff) + (number >> 16); };
  for (std::size_t at = 0; at < bytes.size(); at += 2) {
    const std::uint8_t low = at + 1 < bytes.size() ? bytes[at + 1] : 0;
    sum = fold(sum + (static_cast<std::uint8_t>(bytes[at]) << 8 | low));
    sums = fold(sums + sum);
  }
  return sums << 16 | sum;
}

bool StripChecksum(const Stage& stage, std::string_view& bytes) {
  if (bytes.size() < 4)
    return false;
  const double stored =
      LoadNumber(&bytes[stage.ChecksumIsFirst ? 0 : bytes.size() - 4], NumberType::UInt32, false);
  bytes = bytes.substr(stage.ChecksumIsFirst ? 4 : 0, bytes.size() - 4);
  return stored == (stage.Name == "crc32c"    ? Crc32c(bytes)
                    : stage.Name == "crc32"   ? libdeflate_crc32(0, bytes.data(), bytes.size())
                    : stage.Name == "adler32" ? libdeflate_adler32(1, bytes.data(), bytes.size())
                                              : Fletcher32(bytes));
}

void Unshuffle(std::string_view bytes, std::size_t size, std::byte* to) {
  const std::size_t count = bytes.size() / size;
  std::memcpy(to + count * size, bytes.data() + count * size, bytes.size() - count * size);
  for (std::size_t place = 0; count > 0 && place < size; ++place)
    for (std::size_t i = 0; i < count; ++i)
      to[i * size + place] = static_cast<std::byte>(bytes[place * count + i]);
}

/// As NumPy casts, but defined for every number.
template <typename To, typename From>
To Cast(From number) {
  if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>)
    return static_cast<To>(std::abs(number) < 0x1p63 ? static_cast<std::int64_t>(number) : 0);
  else
    return static_cast<To>(number); // NOLINT(bugprone-signed-char-misuse): they are numbers.
}

template <typename From, typename To>
void Unfilter(const Stage& stage, std::string_view from, Index count, std::byte* to) {
  using Real = std::conditional_t<std::is_same_v<From, float>, float, double>;
  To value = 0;
  for (Index i = 0; i < count; ++i) {
    From stored = 0;
    std::memcpy(&stored, &from[i * sizeof stored], sizeof stored);
    if (stage.Encoded.BigEndian != HostIsBigEndian)
      SwapBytes(reinterpret_cast<std::byte*>(&stored), 1, sizeof stored);
    if (stage.Kind == Stage::Kinds::Scale)
      value = Cast<To>(static_cast<Real>(stored) / static_cast<Real>(stage.Factor) +
                       static_cast<Real>(stage.Offset));
    else if (stage.Kind == Stage::Kinds::Cast)
      value = Cast<To>(stored);
    else if constexpr (std::is_integral_v<To>)
      __builtin_add_overflow(value, Cast<To>(stored), &value);
    else
      value += Cast<To>(stored);
    std::memcpy(to + i * sizeof value, &value, sizeof value);
  }
  if (stage.Decoded.BigEndian != HostIsBigEndian)
    SwapBytes(to, count, sizeof value);
}

/// Writes `stage.Bytes` bytes.
bool Undo(const Stage& stage, std::string_view bytes, std::byte* to) {
  if (stage.Kind == Stage::Kinds::Compress)
    return stage.Compressor->Decode(reinterpret_cast<const std::byte*>(bytes.data()), bytes.size(),
                                    to, stage.Bytes);
  const auto size = static_cast<Index>(bytes.size());
  const bool shuffled = stage.Kind == Stage::Kinds::Shuffle;
  if (shuffled ? size != stage.Bytes
               : size * stage.Decoded.Size != stage.Bytes * stage.Encoded.Size ||
                     size % stage.Encoded.Size != 0)
    return false;
  if (shuffled)
    Unshuffle(bytes, stage.Encoded.Size, to);
  else
    VisitType(stage.Encoded.Number(), [&](auto from) {
      VisitType(stage.Decoded.Number(), [&](auto value) {
        Unfilter<decltype(from), decltype(value)>(stage, bytes, size / sizeof from, to);
      });
    });
  return true;
}

void Untranspose(const Array& array, std::string_view from, std::byte* to) {
  const Index size = array.Type.Size;
  Indices along(array.Order.size());
  Index stride = size;
  for (std::size_t d = along.size(); d-- > 0; stride *= array.Chunk[array.Order[d]])
    along[array.Order[d]] = stride;
  Indices last = array.Chunk;
  for (Index& each : last)
    --each;
  last.back() = 0;
  ForEachBetween(Indices(last.size()), last, [&](const Indices& at) {
    const char* row =
        from.data() + std::inner_product(at.begin(), at.end(), along.begin(), Index{0});
    for (Index i = 0; i < array.Chunk.back(); ++i, to += size)
      if (size == 4)
        std::memcpy(to, row + i * along.back(), 4);
      else
        std::memcpy(to, row + i * along.back(), size);
  });
}

float FromHalf(std::uint16_t bits) {
  const int exponent = bits >> 10 & 31;
  const auto fraction = static_cast<float>(bits & 1023);
  const float size = exponent == 31  ? (fraction == 0 ? INFINITY : NAN)
                     : exponent == 0 ? std::ldexp(fraction, -24)
                                     : std::ldexp(fraction + 1024, exponent - 25);
  return bits >> 15 != 0 ? -size : size;
}

/// For the types that are read as another.
void Convert(const DataType& type, std::string_view bytes, std::byte* to) {
  for (std::size_t i = 0; type.Kind == 'U' && i < bytes.size() / 4; ++i)
    to[i] = static_cast<std::byte>(
        std::min(127.0, LoadNumber(&bytes[4 * i], NumberType::UInt32, type.BigEndian)));
  for (std::size_t i = 0; type.Kind == 'f' && i < bytes.size() / 2; ++i) {
    const float value = FromHalf(
        static_cast<std::uint16_t>(LoadNumber(&bytes[2 * i], NumberType::UInt16, type.BigEndian)));
    std::memcpy(to + 4 * i, &value, 4);
  }
}

} // namespace

std::uint32_t Crc32c(std::string_view bytes) {
  boost::crc_optimal<32, 0x1EDC6F41, 0xFFFFFFFF, 0xFFFFFFFF, true, true> crc;
  crc.process_bytes(bytes.data(), bytes.size());
  return crc.checksum();
}

bool DecodeChunk(const Array& array, std::string_view bytes, std::byte* to) {
  const DataType& type = array.Type;
  const Index size = array.ChunkValues() * type.Size;
  const bool turned = !std::is_sorted(array.Order.begin(), array.Order.end());
  const bool converted = type.Kind == 'U' || (type.Kind == 'f' && type.Size == 2);
  // The last step writes to `to`, and the others take turns at these.
  std::array<std::vector<std::byte>, 2> spare;
  const auto step = [&](bool isLast, Index count, const auto& work) {
    std::swap(spare[0], spare[1]);
    spare[0].resize(isLast ? 0 : count);
    std::byte* target = isLast ? to : spare[0].data();
    const bool done = work(target);
    bytes = {reinterpret_cast<const char*>(target), static_cast<std::size_t>(count)};
    return done;
  };
  for (auto stage = array.Stages.rbegin(); stage != array.Stages.rend(); ++stage)
    if (stage->Kind == Stage::Kinds::Checksum
            ? !StripChecksum(*stage, bytes)
            : !step(&*stage == array.Stages.data() && !turned && !converted, stage->Bytes,
                    [&](std::byte* target) { return Undo(*stage, bytes, target); }))
      return false;
  if (static_cast<Index>(bytes.size()) != size)
    return false;
  if (turned)
    step(!converted, size, [&](std::byte* target) {
      Untranspose(array, bytes, target);
      return true;
    });
  if (converted)
    Convert(type, bytes, to);
  else if (bytes.data() != reinterpret_cast<const char*>(to))
    std::memcpy(to, bytes.data(), size);
  if (!converted && type.Kind != 'S' && type.BigEndian != HostIsBigEndian)
    SwapBytes(to, array.ChunkValues(), type.Size);
  return true;
}

} // namespace sluice::zarr
