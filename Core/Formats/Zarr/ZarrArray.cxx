#include "Core/Formats/Zarr/ZarrArray.h"

#include "Core/Base/Error.h"

#include <numeric>
#include <regex>

namespace sluice::zarr {
namespace {

void Require(bool holds, const char* cause) {
  if (!holds)
    throw std::invalid_argument(cause);
}

Indices SizesIn(const Json& list, Index least) {
  Require(list.is_array() && list.size() <= 32, "a shape is no list of up to 32 sizes");
  Indices sizes;
  for (const Json& size : list) {
    Require(size.is_number_integer() && size >= least && size <= Index{1} << 48 &&
                size.get<Index>() >= least,
            "a size is impossible");
    sizes.push_back(size);
  }
  Require(BytesOf(sizes, NumberType::Int8) <= 0x1p56, "it is impossibly large");
  return sizes;
}

/// From NumPy's spelling, as "<f4", or from that of version 3, as "float32".
DataType TypeNamed(const Json& name) {
  static const std::regex numpy(R"(([<>|=]?)([biufMmSU])(\d{1,4})(?:\[(\w+)\])?)");
  static const std::regex plain(R"((i|u|f)(?:nt|int|loat)(8|16|32|64))");
  const std::string text = name.is_string() ? name.get<std::string>().substr(0, 32) : "";
  std::smatch match;
  DataType type;
  if (std::regex_match(text, match, numpy)) {
    type = {match.str(2)[0], std::stoi(match.str(3)), match.str(1) == ">", match.str(4)};
    type.Size *= type.Kind == 'U' ? 4 : 1;
  } else if (std::regex_match(text, match, plain)) {
    type = {match.str(1)[0], std::stoi(match.str(2)) / 8};
  } else if (text == "bool") {
    type = {'b', 1};
  } else if (const std::string kind = name.is_object() ? name.value("name", "") : "";
             kind == "numpy.datetime64" || kind == "numpy.timedelta64") {
    const Json& settings = name.at("configuration");
    if (settings.value("scale_factor", 1.0) == 1)
      type = {kind == "numpy.datetime64" ? 'M' : 'm', 8, false, settings.at("unit")};
  } else if (kind == "null_terminated_bytes" || kind == "fixed_length_utf32") {
    type = {kind == "fixed_length_utf32" ? 'U' : 'S',
            std::min<Index>(
                4096, SizesIn(Json::array({name.at("configuration").at("length_bytes")}), 1)[0])};
  }
  return type.Number() == NumberType::Other ? DataType() : type;
}

std::optional<double> FillIn(const Json& fill, const DataType& type) {
  if (!IsNumeric(type.Number()) || fill.is_null())
    return std::nullopt;
  if (!fill.is_string())
    return fill.is_boolean() ? (fill.get<bool>() ? 1.0 : 0.0) : fill.get<double>();
  const std::string text = fill;
  if (text == "NaT")
    return -0x1p63;
  if (std::uint64_t bits = 0; StartsWith(text, "0x")) {
    std::from_chars(text.data() + 2, text.data() + text.size(), bits, 16);
    Require(type.Size > 2 || (bits & 0x7fff) > 0x7c00, "its fill_value is no number");
    return type.Size == 2 ? NAN : LoadNumber(&bits, type.Number(), false);
  }
  Require(LeadingNumber(text).has_value(), "its fill_value is no number");
  return LeadingNumber(text);
}

std::pair<std::string, Json> NameAndSettings(const Json& item) {
  if (item.is_string())
    return {item, Json::object()};
  return {item.at("name"), item.value("configuration", Json::object())};
}

} // namespace

NumberType DataType::Number() const {
  if ((Kind == 'S' || Kind == 'U') && Length() > 0)
    return Kind == 'U' && Size % 4 != 0 ? NumberType::Other : NumberType::Text;
  if (Kind == 'f')
    return Size == 8                ? NumberType::Float64
           : Size == 2 || Size == 4 ? NumberType::Float32
                                    : NumberType::Other;
  if (Kind == 0 || !IsIn(Size, std::array<Index, 4>{1, 2, 4, 8}))
    return NumberType::Other;
  // They are listed by size, and each unsigned type follows its signed one.
  return static_cast<NumberType>(2 * __builtin_ctzll(Size) + (Kind == 'u' || Kind == 'b' ? 1 : 0));
}

Array::Array(const Json& metadata)
    : Version(metadata.at("zarr_format") == 3 ? 3 : 2), Shape(SizesIn(metadata.at("shape"), 0)),
      Type(TypeNamed(metadata.at(Version == 2 ? "dtype" : "data_type"))), Order(Shape.size()),
      Fill(FillIn(metadata.value("fill_value", Json()), Type)) {
  Require(metadata.at("zarr_format") == Version, "its version is neither 2 nor 3");
  std::iota(Order.begin(), Order.end(), 0);
  if (Version == 2) {
    Chunk = Outer = SizesIn(metadata.at("chunks"), IsIn(0, Shape) ? 0 : 1);
    const Json separator = metadata.value("dimension_separator", Json());
    Separator = separator.is_null() ? "." : separator.get<std::string>();
    if (metadata.value("order", "C") == "F")
      std::reverse(Order.begin(), Order.end());
    for (const Json& filter : metadata.value("filters", Json()))
      AddStage(filter.at("id"), filter);
    if (const Json compressor = metadata.value("compressor", Json()); !compressor.is_null())
      AddStage(compressor.at("id"), compressor);
  } else {
    const auto [grid, gridSettings] = NameAndSettings(metadata.at("chunk_grid"));
    const auto [keys, keySettings] = NameAndSettings(metadata.at("chunk_key_encoding"));
    Chunk = Outer = grid == "regular"
                        ? SizesIn(gridSettings.at("chunk_shape"), IsIn(0, Shape) ? 0 : 1)
                        : Indices(Shape.size(), 1);
    KeyStart = keys == "v2" ? "" : "c";
    Separator = keySettings.value("separator", keys == "v2" ? "." : "/");
    if (grid != "regular" || !IsOneOf(keys, {"default", "v2"}))
      Problem = "the chunk layout " + (grid != "regular" ? grid : keys);
    if (!metadata.value("storage_transformers", Json()).empty())
      Problem = "a storage transformer";
    AddCodecs(metadata.at("codecs"), false);
  }
  Require(Chunk.size() == Shape.size() && Outer.size() == Shape.size(),
          "its chunks have another rank");
  Require(Separator == "." || Separator == "/", "its separator is unknown");
  for (std::size_t d = 0; d < Shape.size(); ++d) {
    Chunk[d] = std::max<Index>(1, Chunk[d]);
    Outer[d] = std::max<Index>(1, Outer[d]);
    Require(Outer[d] % Chunk[d] == 0, "its chunks do not fill its shards");
  }
  Require(BytesOf(Outer, NumberType::Int8) * static_cast<double>(Type.Size) <= 0x1p56,
          "its chunks are impossibly large");
  MeasureStages();
}

void Array::AddCodecs(const Json& codecs, bool isInner) {
  for (const Json& codec : codecs) {
    const auto [name, settings] = NameAndSettings(codec);
    if (name == "sharding_indexed" && (isInner || codecs.size() > 1)) {
      Problem = "shards within another codec";
    } else if (name == "sharding_indexed") {
      AddSharding(settings);
    } else if (name == "bytes") {
      Type.BigEndian = settings.value("endian", Json()) == "big";
      if (Type.BigEndian && !Stages.empty())
        Problem = "filters on big-endian numbers";
    } else if (name == "transpose") {
      const std::vector<std::size_t> order = settings.at("order");
      const std::vector<std::size_t> before = Order;
      Require(std::is_permutation(order.begin(), order.end(), before.begin(), before.end()),
              "its transposition is impossible");
      for (std::size_t d = 0; d < order.size(); ++d)
        Order[d] = before[order[d]];
      if (!Stages.empty())
        Problem = "a transposition after a filter";
    } else {
      AddStage(StartsWith(name, "numcodecs.") ? name.substr(name.find('.') + 1) : name, settings);
    }
  }
}

void Array::AddSharding(const Json& settings) {
  IsSharded = true;
  Chunk = SizesIn(settings.at("chunk_shape"), 1);
  IndexIsFirst = settings.value("index_location", "end") == "start";
  for (const Json& codec : settings.at("index_codecs"))
    if (const auto [name, own] = NameAndSettings(codec); name == "crc32c" && !IndexHasChecksum)
      IndexHasChecksum = true;
    else if (name != "bytes" || own.value("endian", "little") != "little")
      Problem = "a shard index with the codec " + name;
  AddCodecs(settings.at("codecs"), true);
}

void Array::AddStage(const std::string& name, const Json& settings) {
  using Kinds = Stage::Kinds;
  Stage stage{Kinds::Compress, name,
              CodecNamed(name == "lzma" && settings.value("format", 1.0) != 1 ? "" : name)};
  // Rounded numbers are numbers.
  if (name == "bitround")
    return;
  if (IsOneOf(name, {"crc32c", "crc32", "adler32", "fletcher32"})) {
    stage.Kind = Kinds::Checksum;
    const Json location = settings.value("location", Json());
    stage.ChecksumIsFirst =
        location.is_null() ? name == "crc32" || name == "adler32" : location == "start";
  } else if (name == "shuffle") {
    stage.Kind = Kinds::Shuffle;
    stage.Encoded.Size = std::max<Index>(
        1, SizesIn(Json::array({settings.value("elementsize", Json(Type.Size))}), 0)[0]);
  } else if (IsOneOf(name, {"delta", "fixedscaleoffset", "quantize", "astype"})) {
    stage.Kind = name == "delta"              ? Kinds::Delta
                 : name == "fixedscaleoffset" ? Kinds::Scale
                                              : Kinds::Cast;
    const auto typeOf = [&](const char* key, const char* other, const DataType& otherwise) {
      const Json given = settings.value(key, settings.value(other, Json()));
      return given.is_null() ? otherwise : TypeNamed(given);
    };
    stage.Decoded = typeOf("dtype", "decode_dtype", Type);
    stage.Encoded = typeOf("astype", "encode_dtype", stage.Decoded);
    stage.Factor = settings.value("scale", 1.0);
    stage.Offset = settings.value("offset", 0.0);
    for (const DataType& type : {stage.Decoded, stage.Encoded})
      if (!IsNumeric(type.Number()) || SizeOf(type.Number()) != type.Size)
        Problem = "the filter " + name + " on such a type";
  } else if (!stage.Compressor) {
    Problem = "the codec " + name;
  }
  Require(Stages.size() < 8, "it has too many codecs");
  Stages.push_back(stage);
}

void Array::MeasureStages() {
  constexpr Index most = Index{1} << 31;
  Index bytes = ChunkValues() * Type.Size;
  for (Stage& stage : Stages) {
    stage.Bytes = bytes;
    if (bytes > most)
      break;
    if (bytes < 0 && stage.Kind != Stage::Kinds::Checksum)
      Problem = "the codec " + stage.Name + " after a compressor";
    else if (bytes < 0 || stage.Kind == Stage::Kinds::Compress)
      bytes = -1;
    else if (stage.Kind == Stage::Kinds::Checksum)
      bytes += 4;
    else if (stage.Kind != Stage::Kinds::Shuffle)
      bytes = bytes / stage.Decoded.Size * stage.Encoded.Size;
  }
  if (bytes > most)
    Problem = "chunks of more than 2 GiB";
}

Index Array::ChunkValues() const {
  return std::accumulate(Chunk.begin(), Chunk.end(), Index{1}, std::multiplies<>());
}

std::string Array::KeyOf(const Indices& object) const {
  std::string key = KeyStart;
  for (const Index place : object)
    key += (key.empty() ? "" : Separator) + std::to_string(place);
  return key.empty() ? "0" : key;
}

} // namespace sluice::zarr
