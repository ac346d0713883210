// A Zarr store's groups and arrays as a header, with dimensions and fill values as xarray has them.

#include "Core/Base/Base64.h"
#include "Core/Base/Bytes.h"
#include "Core/Formats/Dimensions.h"
#include "Core/Formats/Formats.h"
#include "Core/Formats/PlainHdf5.h"
#include "Core/Formats/Zarr/ZarrArray.h"
#include "Core/Storage/ObjectStore.h"

#include <filesystem>

namespace sluice {
namespace zarr {
namespace {

constexpr Index LargestMetadata = 64 * MiB;
constexpr std::size_t MostNodes = 100'000;
constexpr int DeepestGroup = 32;

/// Python writes NaN and Infinity bare, which JSON does not allow.
Json ParseJson(std::string_view text) {
  std::string strict;
  bool quoted = false;
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    for (const std::string_view word : {"NaN", "Infinity", "-Infinity"})
      if (!quoted && c == word[0] && StartsWith(text.substr(at), word)) {
        strict.append(1, '"').append(word).append(1, '"');
        at += word.size();
      }
    if (at == text.size())
      break;
    strict += text[at];
    if (quoted && text[at] == '\\' && at + 1 < text.size())
      strict += text[++at];
    else if (text[at] == '"')
      quoted = !quoted;
    else if (!quoted && (text[at] == '[' || text[at] == '{') && ++depth > 64)
      throw std::invalid_argument("it is nested too deeply");
    else if (!quoted && (text[at] == ']' || text[at] == '}'))
      --depth;
  }
  return Json::parse(strict);
}

Attributes AttributesOf(const Json& object) {
  Attributes attributes;
  for (const auto& [name, value] : object.items()) {
    Attribute attribute{NumberType::Int32};
    std::vector<std::string> texts;
    for (const Json& item : value.is_array() ? value : Json::array({value})) {
      if (item.is_number() || IsIn(item, std::array<Json, 3>{"NaN", "Infinity", "-Infinity"}))
        attribute.Numbers.push_back(item.is_number() ? item.get<double>()
                                                     : LeadingNumber(item).value());
      else if (item.is_string() || item.is_boolean())
        texts.push_back(item.is_string() ? item.get<std::string>() : item.dump());
      if (!item.is_number_integer() || std::abs(item.get<double>()) >= 0x1p31)
        attribute.Type = NumberType::Float64;
    }
    if (!texts.empty())
      attributes.Set(name, Join(texts, " "));
    else if (!attribute.Numbers.empty())
      attributes.Items[name] = attribute;
  }
  return attributes;
}

/// The store that a URL leads into, by its name; or nothing.
std::string StoreAround(const std::string& url) {
  const std::size_t at = Lower(url).find(".zarr/");
  return at == std::string::npos || at + 6 == url.size() ? "" : url.substr(0, at + 5);
}

/// A group or an array.
struct Node {
  Json Metadata;
  Json Attrs = Json::object();

  bool IsArray() const { return Metadata.contains("shape"); }
};

class Scanner {
public:
  explicit Scanner(FileHeader& header)
      : Header(header), Objects(OpenObjectStore(header.Path, header.Downloads, header.Identity)) {}

  bool Scan() {
    try {
      if (IsUrl(Header.Path))
        AskServer();
      else
        FindRoot();
      for (const auto& [path, node] : Nodes) {
        Current = path;
        if (node.IsArray())
          AddArray(path, node);
        else
          Groups[path] = AttributesOf(node.Attrs);
      }
    } catch (const Json::exception& error) {
      const std::string cause = error.what();
      Malformed(cause.substr(cause.find(']') + 2, 200));
    } catch (const std::invalid_argument& error) {
      Malformed(error.what());
    }
    if (Nodes.empty())
      return false;
    Header.FormatName = Text("Zarr ", Nodes.begin()->second.Metadata.contains("node_type") ? 3 : 2);
    Header.Notes.clear();
    Header.Attrs = Groups[""];
    RequireOwnCoordinates();
    InterpretPlainHdf5(Header, Groups);
    LoadCoordinates(Header, *OpenChunks(Header));
    if (IsZarrFolder(Header.Path))
      Header.NameIdentity.ModifiedNs =
          static_cast<Index>(StoreKey::Of(ToBytes(Header.Variables)).Low);
    return true;
  }

private:
  [[noreturn]] void Malformed(const std::string& cause) const {
    throw InputError(Header.Path, ": the Zarr metadata", Current.empty() ? "" : " of " + Current,
                     " are damaged: ", cause, ". Copy or write the store again.");
  }

  std::optional<Json> Load(const std::string& key) {
    Current = key;
    const std::optional<Download> stored = Objects->Get(key, {}, LargestMetadata, {});
    if (stored && !Objects->FileOf(key).empty())
      Header.Linked[Objects->FileOf(key)] = stored->Identity;
    return stored ? std::optional(ParseJson(stored->Bytes)) : std::nullopt;
  }

  /// `path` is from the root, and empty or with a "/" at its end.
  Node& NodeAt(const std::string& path) {
    if (Contains("/" + path, "/../") || Contains("/" + path, "//") ||
        Contains(path, std::string(1, 0)))
      throw std::invalid_argument("they name a place outside the store");
    if (Nodes.size() > MostNodes || std::count(path.begin(), path.end(), '/') > DeepestGroup)
      throw std::invalid_argument("they have too many groups or arrays");
    return Nodes[path];
  }

  void AddVersion3(const std::string& path, Json metadata) {
    Node& node = NodeAt(path);
    node.Attrs = metadata.value("attributes", Json::object());
    metadata.erase("attributes");
    metadata.erase("consolidated_metadata");
    node.Metadata = std::move(metadata);
  }

  /// Consolidated metadata may be out of date, so they serve only where nothing can be listed.
  bool Walk(const std::string& path) {
    if (std::optional<Json> metadata = Load(Root + path + "zarr.json")) {
      AddVersion3(path, std::move(*metadata));
    } else if ((metadata = Load(Root + path + ".zarray")) ||
               (metadata = Load(Root + path + ".zgroup"))) {
      NodeAt(path) = {*metadata, Load(Root + path + ".zattrs").value_or(Json::object())};
    } else {
      return false;
    }
    if (!Nodes[path].IsArray())
      for (const std::string& name : Objects->FoldersIn(Root + path))
        Walk(path + name + "/");
    return true;
  }

  /// People zip the folder as often as its content.
  void FindRoot() {
    for (int depth = 0; !Walk("") && depth < DeepestGroup; ++depth) {
      std::vector<std::string> folders = Objects->FoldersIn(Root);
      folders.erase(std::remove(folders.begin(), folders.end(), "__MACOSX"), folders.end());
      if (folders.size() != 1)
        return;
      Root += folders[0] + "/";
    }
  }

  void AskServer() {
    // Some servers deny all that they lack.
    std::exception_ptr denial;
    const auto probe = [&](const char* key) -> std::optional<Json> {
      try {
        return Load(key);
      } catch (const AccessDenied&) {
        denial = std::current_exception();
        return std::nullopt;
      }
    };
    if (const std::optional<Json> root = probe("zarr.json")) {
      AddVersion3("", *root);
      if (const Json all = root->value("consolidated_metadata", Json()); !all.is_null())
        for (const auto& [path, metadata] : all.at("metadata").items())
          AddVersion3(path + "/", metadata);
    } else if (const std::optional<Json> all = probe(".zmetadata")) {
      for (const auto& [key, content] : all->at("metadata").items())
        (EndsWith(key, ".zattrs") ? NodeAt(GroupsIn(key)).Attrs : NodeAt(GroupsIn(key)).Metadata) =
            content;
    } else if (const std::optional<Json> array = probe(".zarray")) {
      NodeAt("") = {*array, Load(".zattrs").value_or(Json::object())};
    } else if (const std::optional<Json> group = probe(".zgroup")) {
      NodeAt("").Metadata = *group;
    } else if (denial) {
      std::rethrow_exception(denial);
    }
    if (Nodes.size() == 1 && !Nodes.begin()->second.IsArray())
      throw InputError(Header.Path,
                       ": the store has no consolidated metadata, and a server cannot list "
                       "its arrays. ",
                       StoreAround(Header.Path).empty()
                           ? "Run zarr.consolidate_metadata on it, or download it."
                           : "Name the whole store, " + StoreAround(Header.Path) + ".");
  }

  /// A group or an array that is named alone would lose the coordinates of the groups above it.
  void RequireOwnCoordinates() const {
    for (const auto& each : Sizes) {
      const std::string& dimension = each.first;
      if (Nodes.count(dimension + "/") > 0)
        continue;
      const std::string name = WithoutGroups(dimension);
      std::string store;
      if (!IsUrl(Header.Path)) {
        std::filesystem::path group = std::filesystem::weakly_canonical(Header.Path);
        while (store.empty() && group.has_relative_path() &&
               IsZarrFolder(group = group.parent_path()))
          store = IsZarrFolder(group / name) ? group.string() : "";
      } else if (DescribeDimension(Header, dimension).Role <= Role::Time) {
        store = StoreAround(Header.Path);
      }
      if (!store.empty())
        throw InputError(Header.Path, ": it lacks the coordinate ", name, ", and is a part of ",
                         store, ". Name that store, and choose among its arrays.");
    }
  }

  /// That of the nearest group with such a coordinate.
  std::string DimensionNamed(const std::string& name, const Variable& user, Index size) {
    std::string group = user.Group();
    while (!group.empty() && Nodes.count(group + name + "/") == 0)
      group = GroupAbove(group);
    const std::string path = (Nodes.count(group + name + "/") > 0 ? group : user.Group()) + name;
    const auto coordinate = Nodes.find(path + "/");
    if (coordinate != Nodes.end() && coordinate->second.IsArray() &&
        coordinate->second.Metadata.at("shape").size() == 1)
      Sizes.try_emplace(path, coordinate->second.Metadata.at("shape")[0].get<Index>());
    if (const Index known = Sizes.try_emplace(path, size).first->second; known != size)
      throw InputError(Header.Path, ": ", user.Name, " has ", size, " values along ", name,
                       ", and another array has ", known,
                       ". If the store is being written, read it once it is complete.");
    return path;
  }

  /// Every array has a fill value, by default 0, so few mean "missing" by it.
  void MarkInvalid(const Array& array, const Node& node, Variable& variable) const {
    Attributes& attributes = variable.Attrs;
    // In version 3, xarray writes real numbers so.
    for (const char* name : {"_FillValue", "missing_value"})
      if (const auto bytes = DecodeBase64(attributes.TextOf(name));
          bytes && bytes->size() == sizeof(double))
        attributes.Set(name, std::vector{LoadNumber(bytes->data(), NumberType::Float64, false)});
    if (!array.Fill || attributes.Find("_FillValue"))
      return;
    const double fill = *array.Fill;
    const bool byXarray =
        array.Version == 2 && node.Attrs.contains("_ARRAY_DIMENSIONS") &&
        (fill != 0 || (attributes.Find("scale_factor") && IsInteger(variable.Type)));
    if (byXarray || std::abs(fill) >= 0x1p63 ||
        IsIn(fill, std::array{-999.0, -9999.0, -99999.0, -32767.0, -32768.0}))
      attributes.Items["_FillValue"] = {variable.Type, "", {fill}};
    else if (array.Version == 2 && node.Attrs.contains("_ARRAY_DIMENSIONS") &&
             !IsInteger(variable.Type))
      variable.Notes.push_back(
          Text(Header.Name, ": the fill value of ", variable.Name,
               " is 0, Zarr's default, so zeros are read as values. If they mark gaps, as xarray "
               "takes them to, use a formula with where()."));
  }

  void AddArray(const std::string& path, const Node& node) {
    const Array array(node.Metadata);
    Variable variable{path.empty() ? std::filesystem::path(Header.Path).stem().string()
                                   : path.substr(0, path.size() - 1),
                      {},
                      array.Shape,
                      array.Type.Number(),
                      AttributesOf(node.Attrs)};
    // Such as labels, which tell what a dimension is even unread.
    if (variable.Type == NumberType::Other)
      return Header.Variables.push_back({variable.Name});
    Json names = node.Metadata.value("dimension_names", Json());
    names = names.is_null() ? node.Attrs.value("_ARRAY_DIMENSIONS", Json()) : names;
    variable.Attrs.Items.erase("_ARRAY_DIMENSIONS");
    for (std::size_t d = 0; d < array.Shape.size(); ++d)
      variable.Dimensions.push_back(d < names.size() && names[d].is_string()
                                        ? DimensionNamed(names[d], variable, array.Shape[d])
                                        : UnnamedDimension(variable, d));
    Storage& stored = variable.Stored;
    stored.ChunkShape = array.Chunk;
    if (variable.Type == NumberType::Text) {
      variable.Dimensions.push_back(Text("characters", array.Type.Length()));
      variable.Shape.push_back(array.Type.Length());
      stored.ChunkShape.push_back(array.Type.Length());
    }
    stored.BigEndian = HostIsBigEndian;
    stored.Compressed =
        AnyOf(array.Stages, [](const Stage& stage) { return stage.Compressor != nullptr; });
    stored.Elsewhere = true;
    stored.Dataset = Root + path;
    stored.Encoding = node.Metadata.dump();
    MarkInvalid(array, node, variable);
    static const std::map<std::string, std::string> units{
        {"Y", "years"},         {"M", "months"},      {"W", "weeks"},   {"D", "days"},
        {"h", "hours"},         {"m", "minutes"},     {"s", "seconds"}, {"ms", "milliseconds"},
        {"us", "microseconds"}, {"ns", "nanoseconds"}};
    if (const auto unit = units.find(array.Type.Unit); unit != units.end())
      variable.Attrs.Set("units",
                         unit->second + (array.Type.Kind == 'M' ? " since 1970-01-01" : ""));
    Header.Variables.push_back(std::move(variable));
  }

  FileHeader& Header;
  const std::unique_ptr<ObjectStore> Objects;
  std::string Root;
  std::map<std::string, Node> Nodes;
  std::map<std::string, Attributes> Groups;
  std::map<std::string, Index> Sizes;
  /// For messages.
  std::string Current;
};

bool IsZip(const ByteStore& /*file*/, const std::string& head) {
  return StartsWith(head, "PK\3\4");
}

void ScanZip(const ByteStore& file, const std::string& /*head*/, FileHeader& header) {
  RequireLocal(file, "a zip file");
  if (!ScanZarr(header))
    header.Notes = {header.Path + ": the zip file holds no Zarr store. Unpack it first."};
}

} // namespace
} // namespace zarr

bool IsZarrFolder(const std::string& path) {
  std::error_code error;
  return std::filesystem::is_directory(path, error) &&
         AnyOf(std::array{"/zarr.json", "/.zgroup", "/.zarray"},
               [&](const char* key) { return Identify(path + key).Size >= 0; });
}

bool ScanZarr(FileHeader& header) {
  return zarr::Scanner(header).Scan();
}

const Format ZarrFiles{".zarr", zarr::IsZip, zarr::ScanZip, "Zarr", zarr::OpenChunks};

} // namespace sluice
