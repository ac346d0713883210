#include "Core/Planning/Profile.h"

#include "Core/Base/Buffer.h"
#include "Core/Base/Error.h"
#include "Core/Catalog/Scan.h"

#include <nlohmann/json.hpp>
#include <sys/stat.h>

#include <filesystem>

namespace sluice {
namespace {

constexpr const char* ProfileFormat = "sluice profile";
constexpr const char* TotalKey = "total_bytes_per_second";

constexpr std::array<std::pair<const char*, double Profile::*>, 7> ProfileKeys{
    {{"open_seconds", &Profile::OpenSeconds},
     {"seek_seconds", &Profile::SeekSeconds},
     {"rank_bytes_per_second", &Profile::RankBandwidth},
     {"node_bytes_per_second", &Profile::NodeBandwidth},
     {TotalKey, &Profile::TotalBandwidth},
     {"copy_bytes_per_second", &Profile::CopyBandwidth},
     {"inflate_bytes_per_second", &Profile::InflateBandwidth}}};

Profile ParseProfile(const std::string& text, const std::string& name) {
  const auto refuse = [&](const auto&... cause) {
    return InputError(name, ": ", cause..., ". Make it anew with `sluice calibrate`.");
  };
  const auto json = nlohmann::json::parse(text, nullptr, false, true);
  const auto item = [&](const char* key) { return json.value(key, nlohmann::json()); };
  if (!json.is_object() || item("format") != ProfileFormat)
    throw refuse("this is no storage profile, or its JSON is damaged");
  if (item("version") != Profile::FormatVersion)
    throw refuse("the profile has version ", item("version"), ", and this Sluice reads ",
                 Profile::FormatVersion);
  Profile profile;
  for (const auto& [key, member] : ProfileKeys) {
    if (item(key).is_null() && member == &Profile::TotalBandwidth)
      continue;
    const double value = item(key).is_number() ? item(key).get<double>() : -1;
    if (value < 0 || (value == 0 && !EndsWith(key, "_seconds")))
      throw refuse(key, " is ", item(key), ", and must be a positive number");
    profile.*member = value;
  }
  try {
    profile.SeekCurve = json.value("seek_curve", profile.SeekCurve);
  } catch (const nlohmann::json::exception&) {
    throw refuse("seek_curve must list pairs of a distance and a time");
  }
  return profile;
}

/// By the mount point, which unlike the device's number lasts from one mounting to the next.
StoreKey KeyOfMount(const std::string& path) {
  const auto deviceOf = [](const std::filesystem::path& each) {
    struct stat status {};
    return stat(each.c_str(), &status) == 0 ? status.st_dev : 0;
  };
  std::error_code error;
  std::filesystem::path top = std::filesystem::canonical(path, error);
  while (top.has_relative_path() && deviceOf(top.parent_path()) == deviceOf(top))
    top = top.parent_path();
  return StoreKey::Of(Text(ProfileFormat, Profile::FormatVersion, top.string()));
}

} // namespace

std::string Profile::ToJson() const {
  nlohmann::ordered_json json{{"format", ProfileFormat}, {"version", FormatVersion}};
  for (const auto& [key, member] : ProfileKeys)
    json[key] = this->*member;
  json["seek_curve"] = SeekCurve;
  return json.dump(2) + '\n';
}

Profile Profile::Read(const std::string& path) {
  std::string text(MiB + 1, '\0');
  text.resize(File::ForReading(path).ReadSome(0, text.data(), text.size()));
  if (text.size() > MiB)
    throw InputError(path, ": this is no storage profile, since it has more than 1 MiB. Make one "
                           "with `sluice calibrate`.");
  return ParseProfile(text, path);
}

std::optional<Profile> Profile::Find(const std::string& path) {
  if (const char* named = std::getenv("SLUICE_PROFILE"); named && *named)
    return Read(named);
  std::error_code error;
  const std::optional<Store> store =
      std::filesystem::exists(Store::FolderFor(""), error) ? OpenIndex("", 0) : std::nullopt;
  const std::optional<std::string> text = store ? store->Get(KeyOfMount(path)) : std::nullopt;
  return text ? std::optional(ParseProfile(*text, store->Folder())) : std::nullopt;
}

void Profile::Keep(const std::string& path) const {
  if (const std::optional<Store> store = OpenIndex("", 0))
    store->Put(KeyOfMount(path), ToJson());
}

} // namespace sluice
