#include "Core/Formats/ChunkReader.h"

#include "Core/Base/Buffer.h"
#include "Core/Base/Error.h"
#include "Core/Formats/Dimensions.h"
#include "Core/Parallel/Threads.h"

#include <boost/endian/conversion.hpp>

#include <numeric>

namespace sluice {

std::string ReadBox(ChunkReader& reader, const Variable& variable, const Indices& start,
                    const Indices& count) {
  const Indices& shape = variable.Stored.ChunkShape;
  const Index size = SizeOf(variable.Type);
  std::string box(static_cast<std::size_t>(BytesOf(count, variable.Type)), 0);
  if (box.empty())
    return box;
  Indices first;
  Indices last;
  for (std::size_t d = 0; d < shape.size(); ++d) {
    first.push_back(start[d] / shape[d]);
    last.push_back((start[d] + count[d] - 1) / shape[d]);
  }
  double chunks = 1;
  for (std::size_t d = 0; d < shape.size(); ++d)
    chunks *= static_cast<double>(last[d] - first[d] + 1);
  const double bytes = BytesOf(shape, variable.Type);
  if (chunks > MiB || chunks * bytes > 16 * static_cast<double>(box.size()) + 1024 * MiB)
    throw InputError(reader.Header.Name, ": the coordinate ", variable.Name, " is in ", chunks,
                     " chunks of ", bytes,
                     " bytes, which are too many or too large. Write it with other chunks.");
  std::vector<Indices> origins;
  ForEachBetween(first, last, [&](const Indices& chunk) {
    Indices& origin = origins.emplace_back(chunk);
    std::transform(chunk.begin(), chunk.end(), shape.begin(), origin.begin(), std::multiplies<>());
  });
  const Indices inChunk = DenseStrides(shape, size);
  const Indices inBox = DenseStrides(count, size);
  // A time axis that grew by appending has a chunk for each step, and each may be a request.
  IoPool threads(origins.size() > 2 && bytes <= MiB ? 8 : 1);
  threads.ForEach(origins.size(), [&](std::size_t i) {
    const Indices& origin = origins[i];
    const Buffer chunk(static_cast<std::size_t>(bytes));
    reader.Read(variable, origin, chunk.Data());
    Indices low;
    Indices high;
    for (std::size_t d = 0; d < shape.size(); ++d) {
      low.push_back(std::max(start[d], origin[d]));
      high.push_back(std::min(start[d] + count[d], origin[d] + shape[d]) - 1);
    }
    const Index row = low.empty() ? 1 : std::exchange(high.back(), low.back()) - low.back() + 1;
    ForEachBetween(low, high, [&](const Indices& at) {
      Index from = 0;
      Index to = 0;
      for (std::size_t d = 0; d < at.size(); ++d) {
        from += (at[d] - origin[d]) * inChunk[d];
        to += (at[d] - start[d]) * inBox[d];
      }
      std::memcpy(&box[to], chunk.Data() + from, row * size);
    });
  });
  return box;
}

std::vector<double> ReadNumbers(ChunkReader& reader, const Variable& variable, const Indices& start,
                                const Indices& count) {
  const std::string bytes = ReadBox(reader, variable, start, count);
  std::vector<double> numbers(bytes.size() / SizeOf(variable.Type));
  for (std::size_t i = 0; i < numbers.size(); ++i)
    numbers[i] = LoadNumber(&bytes[i * SizeOf(variable.Type)], variable.Type, HostIsBigEndian);
  return numbers;
}

void LoadCoordinates(FileHeader& file, ChunkReader& reader) {
  std::vector<Variable*> wanted;
  for (Variable* variable : CoordinateVariables(file))
    if (variable->Values.empty() && !variable->Stored.Encoding.empty())
      wanted.push_back(variable);
  IoPool(IsUrl(file.Path) ? 8 : 1).ForEach(wanted.size(), [&](std::size_t i) {
    Variable& variable = *wanted[i];
    const Indices start(variable.Shape.size());
    if (IsNumeric(variable.Type)) {
      variable.Values = ReadNumbers(reader, variable, start, variable.Shape);
      return;
    }
    const std::string bytes = ReadBox(reader, variable, start, variable.Shape);
    for (std::size_t at = 0; at < bytes.size(); at += variable.Shape.back())
      variable.Texts.push_back(Trim(bytes.substr(at, variable.Shape.back())));
  });
}

Indices ChunkShapeFor(const Indices& shape, Index values) {
  Indices chunk(shape.size());
  for (std::size_t d = shape.size(); d-- > 0; values /= chunk[d])
    chunk[d] = std::clamp<Index>(shape[d], 1, std::max<Index>(1, values));
  return chunk;
}

void SwapBytes(std::byte* numbers, Index count, Index size) {
  const auto swapAll = [&](auto word) {
    for (Index i = 0; i < count; ++i) {
      std::memcpy(&word, numbers + i * sizeof word, sizeof word);
      word = boost::endian::endian_reverse(word);
      std::memcpy(numbers + i * sizeof word, &word, sizeof word);
    }
  };
  if (size > 1)
    size == 2   ? swapAll(std::uint16_t{})
    : size == 4 ? swapAll(std::uint32_t{})
                : swapAll(std::uint64_t{});
}

void RequireUnchanged(const std::string& path, const FileIdentity& scanned,
                      const FileIdentity& now) {
  if (now != scanned)
    throw IoError(path,
                  ": the file changed while it was being read. Reload it once it is complete.");
}

} // namespace sluice
