#include "Core/BlockIO/Drafts.h"

#include "Core/Base/Error.h"
#include "Core/Base/File.h"

#include <filesystem>
#include <random>

namespace sluice {

std::string DraftNameFor(const std::string& name) {
  return Text(name, '.', std::hex, std::random_device()(), ".part");
}

Drafts::~Drafts() {
  for (const auto& each : Paths)
    std::remove(each.second.c_str());
}

void Drafts::Commit() {
  for (; !Paths.empty(); Paths.erase(Paths.begin())) {
    const auto& [name, draft] = *Paths.begin();
    File::ForReading(draft).Sync();
    std::error_code error;
    if (std::filesystem::rename(draft, name, error); error)
      throw IoError(name, ": cannot make the file: ", error.message(), ".");
  }
}

} // namespace sluice
