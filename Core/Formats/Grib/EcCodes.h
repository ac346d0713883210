#pragma once

#include "Core/Formats/ChunkReader.h"

struct grib_handle;

namespace sluice::grib {

/// One field, as ecCodes reads it. All methods throw InputError that names the file and the place.
class Message {
public:
  /// `bytes` must outlive it.
  Message(const std::string& bytes, const std::string& path, Index offset);
  Message(const Message&) = delete;
  ~Message();

  /// Nothing, or an empty text, for a key that it lacks or that is marked as missing.
  std::optional<double> Number(const char* key) const;
  std::string TextOf(const char* key) const;
  bool Is(const char* key) const { return Number(key).value_or(0) != 0; }
  /// A number that it must have, from 0 to `most`.
  Index Count(const char* key, Index most) const;
  std::vector<double> Numbers(const char* key, Index most) const;

  /// There must be `count`. Those that are missing become NaN.
  template <typename Value>
  void ReadValues(Value* values, Index count) const;
  /// The latitude and the longitude of each.
  std::array<std::vector<double>, 2> ReadPlaces(Index count) const;
  /// All `2 * n` of a Gaussian grid, from the north.
  std::vector<double> GaussianLatitudes(Index n) const;

  [[noreturn]] void Damaged(const std::string& cause) const;

private:
  template <typename Call>
  int Guarded(Call call) const;
  void Check(int status) const;

  /// Null unless the packed values follow a bitmap of `count` points in their order.
  const std::uint8_t* PlainBitmap(Index count) const;

  const std::string& Bytes;
  const std::string& Path;
  const Index Offset;
  grib_handle* Handle = nullptr;
};

/// The values of `Encoding`. Rows that are shorter than the longest are filled up linearly, or
/// with the nearest value.
constexpr const char* Values = "values";
constexpr const char* Categories = "categories";
constexpr const char* Latitudes = "latitudes";
constexpr const char* Longitudes = "longitudes";
constexpr Index MostPoints = Index{1} << 27;

std::unique_ptr<ChunkReader> OpenChunks(const FileHeader& header);

} // namespace sluice::grib
