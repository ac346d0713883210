#pragma once

// Values as bytes, for other ranks and for the store. Both have this machine's byte order, and
// neither may be damaged: the store checksums what it keeps.

#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/memory.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/vector.hpp>

#include <sstream>

namespace sluice {

template <typename... Values>
std::string ToBytes(const Values&... values) {
  std::ostringstream out;
  cereal::BinaryOutputArchive{out}(values...);
  return out.str();
}

template <typename... Values>
void FromBytes(const std::string& bytes, Values&... values) {
  std::istringstream in(bytes);
  cereal::BinaryInputArchive{in}(values...);
}

} // namespace sluice
