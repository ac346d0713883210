#pragma once

#include "Core/Base/Error.h"

#include <cstdlib>
#include <filesystem>

namespace sluice::test {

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

} // namespace sluice::test
