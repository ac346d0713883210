#pragma once

#include "sluice/NumberType.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace sluice {

constexpr bool IsNumeric(NumberType type) {
  return type < NumberType::Text;
}

constexpr bool IsInteger(NumberType type) {
  return type < NumberType::Float32;
}

constexpr const char* NameOf(NumberType type) {
  return std::array{
      "int8",  "uint8",  "int16",   "uint16",  "int32", "uint32",
      "int64", "uint64", "float32", "float64", "text",  "other"}[static_cast<std::size_t>(type)];
}

/// Calls `visit` with a zero of the C++ type. Text counts as bytes.
template <typename Visit>
auto VisitType(NumberType type, Visit visit) {
  switch (type) {
  case NumberType::Int8:
    return visit(std::int8_t{});
  case NumberType::Int16:
    return visit(std::int16_t{});
  case NumberType::UInt16:
    return visit(std::uint16_t{});
  case NumberType::Int32:
    return visit(std::int32_t{});
  case NumberType::UInt32:
    return visit(std::uint32_t{});
  case NumberType::Int64:
    return visit(std::int64_t{});
  case NumberType::UInt64:
    return visit(std::uint64_t{});
  case NumberType::Float32:
    return visit(float{});
  case NumberType::Float64:
    return visit(double{});
  default:
    return visit(std::uint8_t{});
  }
}

constexpr std::int64_t SizeOf(NumberType type) {
  return std::array{1, 1, 2, 2, 4, 4, 8, 8, 4, 8, 1, 1}[static_cast<std::size_t>(type)];
}

constexpr bool HostIsBigEndian = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;

/// One stored value. For metadata: bulk data has a faster way in BlockIO.
inline double LoadNumber(const void* stored, NumberType type, bool bigEndian) {
  return VisitType(type, [&](auto value) {
    std::array<std::byte, sizeof value> bytes{};
    std::memcpy(bytes.data(), stored, sizeof value);
    if (bigEndian != HostIsBigEndian)
      std::reverse(bytes.begin(), bytes.end());
    std::memcpy(&value, bytes.data(), sizeof value);
    return static_cast<double>(value);
  });
}

} // namespace sluice
