#include "InSitu/Output/Destination.h"

#include "Core/Base/Strings.h"

#include <unistd.h>

#include <filesystem>

namespace sluice::insitu {

std::string TakeOutput(Keys& keys, const std::string& key,
                       const std::vector<std::string>& endings) {
  const std::optional<std::string> name = keys.Text(key);
  if (!name)
    return "";
  const std::filesystem::path path(*name);
  if (std::count(endings.begin(), endings.end(), Lower(path.extension())) == 0)
    throw keys.Mistake(key, "is \"", *name, "\". End it in ", Join(endings, " or "), ".");
  if (Contains(path.parent_path().string(), StepMark))
    throw keys.Mistake(key, "has {step} in a folder's name. Put it in the file's.");
  return keys.Absolute(std::string(*name).insert(name->rfind('.'), keys.GetNaming().Suffix));
}

std::string WithoutStepMark(std::string path) {
  if (const std::size_t at = path.find(StepMark); at != std::string::npos) {
    const std::size_t joint = Contains("_-.", path.substr(at - 1, 1)) ? 1 : 0;
    path.erase(at - joint, StepMark.size() + joint);
  }
  return path;
}

void MakeFolderFor(const std::string& path, const std::string& place) {
  if (path.empty())
    return;
  const std::filesystem::path folder = std::filesystem::path(path).parent_path();
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (!error && access(folder.c_str(), W_OK) != 0)
    error.assign(errno, std::generic_category());
  if (error)
    throw InputError(place, ": cannot write in ", folder.string(), ": ", error.message(), ".");
}

} // namespace sluice::insitu
