#pragma once

#include "Core/Base/Error.h"
#include "Testing/Core/TempFolder.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>

namespace sluice::test {

using testing::HasSubstr;

/// A number from `low` to `high`, inside a property.
inline std::int64_t Pick(std::int64_t low, std::int64_t high) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(low, high + 1));
}

/// The message of the `Expected` that `work` throws; empty if it throws nothing.
template <typename Expected = Error, typename Work>
std::string MessageOf(Work work) {
  try {
    work();
  } catch (const Expected& error) {
    return error.what();
  }
  return "";
}

} // namespace sluice::test
