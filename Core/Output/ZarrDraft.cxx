#include "Core/Output/ZarrDraft.h"

#include "Core/Base/DraftFile.h"
#include "Core/Formats/Formats.h"
#include "Core/Parallel/Resources.h"
#include "Core/Parallel/Threads.h"

#include <fcntl.h>
#include <nlohmann/json.hpp>
#include <zstd.h>

#include <cmath>
#include <filesystem>
#include <numeric>

namespace sluice {
namespace {

/// Which step's ranks make a variable's chunks. Short lists through time are made last.
enum class MadeBy { EachStep, FirstStep, Commit };

MadeBy MakerOf(const FileHeader& file, const Variable& variable) {
  if (variable.Shape.empty() || !IsIn(variable.Dimensions[0], file.UnlimitedDimensions))
    return MadeBy::FirstStep;
  return variable.Count() > 64 * variable.Shape[0] ? MadeBy::EachStep : MadeBy::Commit;
}

/// Whole rows of up to 4 MiB, of even size.
Indices ZarrChunkOf(const FileHeader& file, const Variable& variable) {
  Indices shape = variable.Shape;
  if (MakerOf(file, variable) == MadeBy::EachStep)
    shape[0] = 1;
  Indices chunk = ChunkShapeFor(shape, Index{4 * MiB} / SizeOf(variable.Type));
  for (std::size_t d = 0; d < chunk.size(); ++d)
    chunk[d] = CeilDiv(shape[d], CeilDiv(shape[d], chunk[d]));
  return chunk;
}

/// Those of one step, or of all for -1.
std::vector<Indices> OriginsOf(const Variable& variable, const Indices& chunk, Index step) {
  Indices first(chunk.size());
  Indices last;
  for (std::size_t d = 0; d < chunk.size(); ++d)
    last.push_back((variable.Shape[d] - 1) / chunk[d]);
  if (step >= 0)
    first[0] = last[0] = step;
  std::vector<Indices> origins;
  ForEachBetween(first, last, [&](const Indices& at) {
    Indices& origin = origins.emplace_back(at);
    std::transform(at.begin(), at.end(), chunk.begin(), origin.begin(), std::multiplies<>());
  });
  return origins;
}

nlohmann::json JsonOf(double number, NumberType type) {
  if (!std::isfinite(number))
    return std::isnan(number) ? "NaN" : number > 0 ? "Infinity" : "-Infinity";
  return IsInteger(type) ? nlohmann::json(static_cast<Index>(number)) : nlohmann::json(number);
}

nlohmann::json JsonOf(const Attributes& attributes) {
  nlohmann::json object = nlohmann::json::object();
  for (const auto& [name, attribute] : attributes.Items) {
    nlohmann::json numbers;
    for (const double number : attribute.Numbers)
      numbers.push_back(JsonOf(number, attribute.Type));
    object[name] = numbers.empty()       ? nlohmann::json(attribute.Text)
                   : numbers.size() == 1 ? numbers[0]
                                         : numbers;
  }
  return object;
}

void WriteSynced(const std::string& path, std::string_view bytes) {
  const File file(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
  file.Write(0, bytes.data(), bytes.size());
  file.Sync();
}

std::string Compressed(const std::string& values, std::size_t size, int level) {
  const std::size_t count = values.size() / size;
  std::string shuffled(values.size(), 0);
  for (std::size_t byte = 0; byte < size; ++byte)
    for (std::size_t i = 0; i < count; ++i)
      shuffled[byte * count + i] = values[i * size + byte];
  std::string packed(ZSTD_compressBound(values.size()), 0);
  const std::size_t bytes =
      ZSTD_compress(packed.data(), packed.size(), shuffled.data(), shuffled.size(), level);
  if (ZSTD_isError(bytes) != 0)
    throw std::bad_alloc();
  packed.resize(bytes);
  return packed;
}

} // namespace

bool IsZarrName(const std::string& name) {
  return EndsWith(Lower(name), ".zarr");
}

ZarrDraft::ZarrDraft(std::string path, int level)
    : Path(std::move(path)), Folder(Path + ".store.part"), Level(level) {}

bool ZarrDraft::Exists() const {
  return Identify(Folder).Size >= 0;
}

void ZarrDraft::Remove() const {
  std::error_code ignored;
  std::filesystem::remove_all(Folder, ignored);
}

void ZarrDraft::RequireReplaceable() const {
  if (std::error_code error; std::filesystem::exists(Path, error) && !IsZarrFolder(Path) &&
                             !std::filesystem::is_empty(Path, error))
    throw InputError(Path, ": this is there, and is no Zarr store. Name another output.");
}

void ZarrDraft::Create(const FileHeader& plain) const {
  Remove();
  for (const Variable& variable : plain.Variables)
    if (std::error_code error;
        std::filesystem::create_directories(Folder + "/" + variable.Name, error), error)
      throw IoError(Path, ": cannot make the store: ", error.message(), ".");
}

void ZarrDraft::WriteChunk(const File& from, const Variable& variable, const Indices& shape,
                           const Indices& origin) const {
  const Index size = SizeOf(variable.Type);
  const Indices& strides = variable.Stored.Strides;
  Indices count;
  Indices key;
  for (std::size_t d = 0; d < shape.size(); ++d) {
    count.push_back(std::min(shape[d], variable.Shape[d] - origin[d]));
    key.push_back(origin[d] / shape[d]);
  }
  // Other variables lie between the steps.
  const Index runs =
      count.empty() || strides[0] == DenseStrides(variable.Shape, size)[0] ? 1 : count[0];
  const Index runBytes = static_cast<Index>(BytesOf(count, variable.Type)) / runs;
  const Index first =
      std::inner_product(origin.begin(), origin.end(), strides.begin(), variable.Stored.Offset);
  std::string values(static_cast<std::size_t>(BytesOf(shape, variable.Type)), 0);
  for (Index run = 0; run < runs; ++run)
    from.Read(first + (run > 0 ? run * strides[0] : 0), &values[run * runBytes], runBytes);
  SwapBytes(reinterpret_cast<std::byte*>(values.data()), runs * runBytes / size, size);
  WriteSynced(Text(Folder, '/', variable.Name, '/', key.empty() ? "0" : Join(key, ".")),
              Level > 0 ? Compressed(values, size, Level) : values);
}

void ZarrDraft::TakeStep(const Communicator& ranks, const FileHeader& plain, Index step) const {
  // All have written their boxes, and then all their chunks.
  ranks.RunCollectively([] {});
  ranks.RunCollectively([&] {
    std::vector<std::pair<const Variable*, Indices>> mine;
    Index number = 0;
    for (const Variable& variable : plain.Variables)
      if (const MadeBy maker = MakerOf(plain, variable);
          maker == MadeBy::EachStep || (maker == MadeBy::FirstStep && step == 0))
        for (const Indices& origin : OriginsOf(variable, ZarrChunkOf(plain, variable),
                                               maker == MadeBy::EachStep ? step : -1))
          if (number++ % ranks.Size() == ranks.Rank())
            mine.emplace_back(&variable, origin);
    const File from = File::ForReading(plain.Path);
    IoPool(ThreadsPerRank() + 1).ForEach(mine.size(), [&](std::size_t i) {
      WriteChunk(from, *mine[i].first, ZarrChunkOf(plain, *mine[i].first), mine[i].second);
    });
  });
  // Where this fails, the draft only takes more room.
  const File file = File::TryOpen(plain.Path, O_WRONLY);
  for (const Variable& variable : plain.Variables)
    if (ranks.Rank() == 0 && MakerOf(plain, variable) == MadeBy::EachStep)
      fallocate(file.Descriptor(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                variable.Stored.Offset + step * variable.Stored.Strides[0],
                variable.Count() / variable.Shape[0] * SizeOf(variable.Type));
}

void ZarrDraft::Commit(const FileHeader& plain) const {
  using Json = nlohmann::json;
  const File from = File::ForReading(plain.Path);
  Json all{{".zgroup", {{"zarr_format", 2}}}, {".zattrs", JsonOf(plain.Attrs)}};
  for (const Variable& variable : plain.Variables) {
    const Indices chunk = ZarrChunkOf(plain, variable);
    if (MakerOf(plain, variable) == MadeBy::Commit)
      for (const Indices& origin : OriginsOf(variable, chunk, -1))
        WriteChunk(from, variable, chunk, origin);
    Json& attributes = all[variable.Name + "/.zattrs"] = JsonOf(variable.Attrs);
    attributes["_ARRAY_DIMENSIONS"] = variable.Dimensions;
    const Index size = SizeOf(variable.Type);
    const Json shuffle{{"id", "shuffle"}, {"elementsize", size}};
    all[variable.Name + "/.zarray"] = {
        {"zarr_format", 2},
        {"shape", variable.Shape},
        {"chunks", chunk},
        {"order", "C"},
        {"dtype", Text(size == 1 ? '|' : '<',
                       IsNumeric(variable.Type) ? NameOf(variable.Type)[0] : 'S', size)},
        {"fill_value", attributes.value("_FillValue", Json())},
        {"filters", Level > 0 ? Json::array({shuffle}) : Json()},
        {"compressor", Level > 0 ? Json{{"id", "zstd"}, {"level", Level}} : Json()}};
    attributes.erase("_FillValue");
  }
  const auto write = [&](const std::string& key, const Json& content) {
    WriteSynced(Folder + "/" + key, content.dump(2, ' ', true, Json::error_handler_t::replace));
  };
  for (const auto& [key, content] : all.items())
    write(key, content);
  write(".zmetadata", {{"zarr_consolidated_format", 1}, {"metadata", all}});
  // A folder cannot be renamed over another.
  RequireReplaceable();
  const std::string old = DraftNameFor(Path);
  std::error_code error;
  std::error_code ignored;
  std::filesystem::rename(Path, old, ignored);
  if (std::filesystem::rename(Folder, Path, error); error) {
    std::filesystem::rename(old, Path, ignored);
    throw IoError(Path, ": cannot make the store: ", error.message(), ".");
  }
  std::filesystem::remove_all(old, ignored);
}

} // namespace sluice
