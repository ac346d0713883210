#pragma once

#include <type_traits>

namespace sluice {

/// How a file stores one value.
enum class NumberType {
  Int8,
  UInt8,
  Int16,
  UInt16,
  Int32,
  UInt32,
  Int64,
  UInt64,
  Float32,
  Float64,
  Text,
  Other
};

template <typename Value>
constexpr NumberType TypeOf() {
  static_assert(std::is_arithmetic_v<Value> && sizeof(Value) <= 8);
  if (std::is_floating_point_v<Value>)
    return sizeof(Value) == 4 ? NumberType::Float32 : NumberType::Float64;
  const int doublings = sizeof(Value) == 8 ? 3 : sizeof(Value) / 2;
  return static_cast<NumberType>(2 * doublings + (std::is_unsigned_v<Value> ? 1 : 0));
}

} // namespace sluice
