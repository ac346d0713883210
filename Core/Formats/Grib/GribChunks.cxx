// A field is a chunk, whose codec is ecCodes.

#include "Core/Formats/Grib/EcCodes.h"
#include "Core/Formats/Grib/GribMessages.h"

#include <cmath>
#include <numeric>

namespace sluice::grib {
namespace {

/// Gives each row of a reduced grid `width` points. Beside a missing value, the nearest counts.
template <typename Value>
void FillRows(const double* row, const std::vector<double>& lengths, Index width, bool nearest,
              Value* to) {
  for (const double length : lengths) {
    const auto count = static_cast<Index>(length);
    for (Index i = 0; i < width; ++i, ++to) {
      const Index west = i * count / width;
      const double share = static_cast<double>(i * count % width) / static_cast<double>(width);
      const double a = count > 0 ? row[west] : NAN;
      const double b = count > 0 ? row[(west + 1) % count] : NAN;
      *to = static_cast<Value>(nearest || std::isnan(a + b) ? (share <= 0.5 ? a : b)
                                                            : a + share * (b - a));
    }
    row += count;
  }
}

template <typename Value>
void Decode(const Message& message, const std::string& encoding, Index rows, Index width,
            Value* to) {
  const Index count = rows * width;
  if (encoding == Latitudes || encoding == Longitudes) {
    std::copy_n(message.ReadPlaces(count)[encoding == Longitudes].data(), count, to);
  } else if (const std::vector<double> lengths = message.Numbers("pl", rows); !lengths.empty()) {
    if (static_cast<Index>(lengths.size()) != rows || !AllOf(lengths, [&](double each) {
          return each >= 0 && each <= static_cast<double>(width);
        }))
      message.Damaged("its rows do not fit its grid");
    std::vector<double> stored(
        static_cast<std::size_t>(std::accumulate(lengths.begin(), lengths.end(), 0.0)));
    message.ReadValues(stored.data(), static_cast<Index>(stored.size()));
    FillRows(stored.data(), lengths, width, encoding == Categories, to);
  } else {
    message.ReadValues(to, count);
    for (Index row = message.Is("alternativeRowScanning") ? 1 : rows; row < rows; row += 2)
      std::reverse(to + row * width, to + (row + 1) * width);
  }
}

class Chunks : public ChunkReader {
public:
  using ChunkReader::ChunkReader;

  Index Read(const Variable& variable, const Indices& origin, std::byte* to) override {
    const std::size_t rank = variable.Shape.size();
    Index number = 0;
    for (std::size_t d = 0; d + 2 < rank; ++d)
      number = number * variable.Shape[d] + origin[d];
    const ChunkPlace& place = variable.Stored.Chunks.at(number);
    const Index rows = variable.Shape[rank - 2];
    const Index width = variable.Shape[rank - 1];
    std::string bytes;
    const std::string& path = place.File == 0 ? Header.Path : Header.Joined.at(place.File - 1);
    if (place.Size > 0) {
      const FileIdentity& identity = place.File == 0 ? Header.Identity : Header.Linked.at(path);
      const std::unique_ptr<ByteStore> file = OpenByteStore(path, Header.Downloads, identity);
      RequireUnchanged(path, identity, file->Identity());
      bytes = ReadField(*file, {place.Offset, place.Size, place.Skipped});
      RequireUnchanged(path, identity, file->Identity());
    }
    const auto fill = [&](auto* values) {
      if (bytes.empty())
        std::fill_n(values, rows * width, NAN);
      else
        Decode(Message(bytes, path, place.Offset), variable.Stored.Encoding, rows, width, values);
    };
    variable.Type == NumberType::Float32 ? fill(reinterpret_cast<float*>(to))
                                         : fill(reinterpret_cast<double*>(to));
    return place.Size;
  }
};

} // namespace

std::unique_ptr<ChunkReader> OpenChunks(const FileHeader& header) {
  return std::make_unique<Chunks>(header);
}

} // namespace sluice::grib
