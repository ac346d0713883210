#include "Core/Formats/FileList.h"

#include "Core/Base/Error.h"
#include "Core/Base/Strings.h"
#include "Core/Formats/Formats.h"

#include <glob.h>

#include <filesystem>
#include <map>
#include <memory>
#include <regex>

namespace sluice {
namespace {

namespace fs = std::filesystem;

/// Every rank holds every file's header.
void RequireFew(std::size_t files, const std::string& name) {
  constexpr std::size_t most = 1'000'000;
  if (files > most)
    throw InputError(name, ": there are ", files, " files or more, and ", most,
                     " is the most. Read some at a time, or join them.");
}

std::vector<std::string> Matches(const std::string& pattern) {
  glob_t found{};
  const std::unique_ptr<glob_t, decltype(&globfree)> guard(&found, globfree);
  if (glob(pattern.c_str(), GLOB_NOSORT | GLOB_BRACE | GLOB_TILDE, nullptr, &found) != 0)
    return {};
  RequireFew(found.gl_pathc, pattern);
  return {found.gl_pathv, found.gl_pathv + found.gl_pathc};
}

/// Folders that exist are taken as they are, so "run [2]/*.nc" works.
std::string EscapeExistingFolders(const fs::path& pattern) {
  fs::path literal = pattern;
  for (std::error_code error; literal.has_relative_path() && !fs::is_directory(literal, error);)
    literal = literal.parent_path();
  std::string escaped;
  for (const char c : literal.string())
    escaped += Contains("*?[]{}\\", std::string(1, c)) ? std::string{'\\', c} : std::string{c};
  return escaped + pattern.string().substr(literal.string().size());
}

void AddFound(const fs::path& path, std::vector<ListedFile>& files) {
  const std::string extension = Lower(path.extension());
  std::error_code error;
  // Files that are still being written, ours among them.
  if (IsOneOf(extension, {".part", ".tmp"}))
    return;
  if (const bool folder = fs::is_directory(path, error); !folder || IsZarrFolder(path))
    files.push_back({path, !folder && !IsDataExtension(extension)});
}

void Expand(const std::string& name, std::vector<ListedFile>& files) {
  if (IsUrl(name))
    RequirePlainUrl(name);
  if (IsUrl(name) || IsZarrFolder(name)) {
    files.push_back({name.substr(0, name.find_last_not_of('/') + 1)});
    return;
  }
  // A file dialog picks files.
  if (IsOneOf(WithoutGroups(name), {"zarr.json", ".zmetadata", ".zgroup", ".zarray"}))
    return Expand(fs::absolute(name).parent_path(), files);
  std::error_code error;
  const bool folder = fs::is_directory(name, error);
  if (!folder && (fs::exists(name, error) || name.find_first_of("*?[{~") == std::string::npos)) {
    files.push_back({name});
    return;
  }
  const std::size_t before = files.size();
  for (const std::string& match :
       Matches(EscapeExistingFolders(folder ? fs::path(name) / "*" : fs::path(name))))
    if (folder || !fs::is_directory(match, error) || IsZarrFolder(match))
      AddFound(match, files);
    else
      for (const std::string& inner : Matches(EscapeExistingFolders(fs::path(match) / "*")))
        AddFound(inner, files);
  if (files.size() == before)
    throw InputError(name,
                     folder ? ": the folder has no files that can be read."
                            : ": no file has this name, or matches it as a pattern.",
                     " Check the path.");
}

} // namespace

std::vector<ListedFile> ListFiles(const std::vector<std::string>& names) {
  if (names.empty())
    throw InputError("No file is named. Set FileNames.");
  std::vector<ListedFile> all;
  RequireFew(names.size(), names[0]);
  for (const std::string& name : names) {
    Expand(name, all);
    RequireFew(all.size(), names[0]);
  }
  std::map<std::string, ListedFile> distinct;
  for (const ListedFile& file : all) {
    // The folder is resolved and the file is not: links often have the names that date them.
    const fs::path path = IsUrl(file.Path) ? fs::path(file.Path) : fs::absolute(file.Path);
    std::error_code error;
    const fs::path folder = fs::canonical(path.parent_path(), error);
    ListedFile& kept = distinct
                           .try_emplace(NaturalKey(error ? path : folder / path.filename()),
                                        ListedFile{path, true})
                           .first->second;
    kept.Optional = kept.Optional && file.Optional;
  }
  std::vector<ListedFile> files;
  for (auto& each : distinct)
    files.push_back(std::move(each.second));
  return files;
}

std::string MemberInPath(const std::string& path) {
  static const std::regex label(
      R"((?:^|[^a-z])((?:mem|member|mbr|ens|ensemble|realization)[_.-]?\d+|r\d+i\d+p\d+(?:f\d+)?))");
  const std::string lower = Lower(path);
  std::string last;
  for (std::sregex_iterator match(lower.begin(), lower.end(), label), end; match != end; ++match)
    last = match->str(1);
  return last;
}

} // namespace sluice
