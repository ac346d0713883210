#include "InSitu/Output/Destination.h"

#include "Core/Base/Strings.h"

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iomanip>

namespace sluice::insitu {

std::string TakeOutput(Keys& keys, const std::string& key,
                       const std::vector<std::string>& endings) {
  const std::optional<std::string> name = keys.Text(key);
  if (!name)
    return "";
  const std::filesystem::path path(*name);
  if (!IsIn(Lower(path.extension()), endings))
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

std::string StepText(Index step) {
  return Text(std::internal, std::setw(6), std::setfill('0'), step);
}

std::optional<Index> LeadingStep(const std::string& text) {
  Index step = 0;
  const bool found =
      std::from_chars(text.data(), text.data() + text.size(), step).ec == std::errc();
  return found ? std::optional(step) : std::nullopt;
}

std::string HiddenBeside(const std::string& output, const std::string& ending) {
  return Text(GroupsIn(output), '.', WithoutGroups(WithoutStepMark(output)), ending);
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

std::vector<std::string> FilesIn(const std::string& folder) {
  std::vector<std::string> paths;
  std::error_code error;
  for (std::filesystem::directory_iterator file(folder, error), end; !error && file != end;
       file.increment(error))
    if (std::error_code gone; file->is_regular_file(gone))
      paths.push_back(file->path());
  if (error && error != std::errc::no_such_file_or_directory)
    throw IoError(folder, ": cannot list the folder: ", error.message(), ".");
  return paths;
}

void ForEachLine(const std::string& path,
                 const std::function<void(const std::string&, bool)>& take) {
  std::ifstream file(path);
  const bool opened = file.is_open() || errno == ENOENT;
  for (std::string line; std::getline(file, line);)
    take(line, !file.eof());
  // To take that for the end would drop the steps that follow.
  if (!opened || file.bad())
    throw IoError(path, ": cannot read the file: ", std::generic_category().message(errno), ".");
}

void RemoveFile(const std::string& path) {
  if (unlink(path.c_str()) != 0 && errno != ENOENT)
    throw IoError(path, ": cannot remove the file: ", std::generic_category().message(errno), ".");
}

void MakeFolder(const std::string& path) {
  if (std::error_code error; std::filesystem::create_directory(path, error), error)
    throw IoError(path, ": cannot make the folder: ", error.message(), ".");
}

} // namespace sluice::insitu
