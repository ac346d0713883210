#pragma once

#include "Core/Base/Error.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <cstdlib>
#include <filesystem>

namespace sluice::test {

using testing::HasSubstr;

class TempFolder {
public:
  TempFolder() : Path(std::filesystem::temp_directory_path() / "sluice-test-XXXXXX") {
    if (!mkdtemp(Path.data()))
      throw IoError("Cannot make ", Path);
  }
  TempFolder(const TempFolder&) = delete;
  ~TempFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(Path, ignored);
  }
  std::string operator/(const std::string& name) const { return Path + "/" + name; }

  std::string Path;
};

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
