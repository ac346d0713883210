#include "Core/Catalog/HeaderList.h"

#include "Core/Base/Buffer.h"
#include "Core/Base/Bytes.h"
#include "Core/Storage/Store.h"

#include <zstd.h>

namespace sluice {
namespace {

/// Where each file names its variables differently, few of them become models.
constexpr std::size_t MostModels = 32;
/// So many headers stay expanded, and more while they are within so many bytes.
constexpr std::size_t FewestRecent = 16;
constexpr std::size_t RecentCapacity = 2 * MiB;

/// Zstandard fails on its own bytes only for want of memory.
std::size_t CheckedSize(std::size_t result) {
  if (ZSTD_isError(result))
    throw std::bad_alloc();
  return result;
}

} // namespace

void HeaderList::Add(const FileHeader& header) {
  AddBytes(StoreKey::Of(Join(NamesOf(header.Variables))).Low, ToBytes(header));
}

void HeaderList::Append(const HeaderList& later) {
  for (std::size_t i = 0; i < later.size(); ++i)
    AddBytes(later.Own->Models[later.Own->Entries[i].Model].Kind, later.BytesOf(i));
}

void HeaderList::AddBytes(std::uint64_t kind, const std::string& bytes) {
  std::vector<Model>& models = Own->Models;
  std::size_t model =
      FindIf(models, [&](const Model& each) { return each.Kind == kind; }) - models.begin();
  if (model == MostModels)
    model = Own->Entries.back().Model;
  else if (model == models.size())
    models.push_back({kind, bytes});
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                     ZSTD_freeCCtx);
  const std::string& prefix = models[model].Bytes;
  // Long coordinates put what is alike megabytes apart.
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_enableLongDistanceMatching, bytes.size() > MiB / 4);
  ZSTD_CCtx_refPrefix(context.get(), prefix.data(), prefix.size());
  Buffer difference(ZSTD_compressBound(bytes.size()));
  const std::size_t size = CheckedSize(ZSTD_compress2(
      context.get(), difference.Data(), difference.Size(), bytes.data(), bytes.size()));
  Own->Differences.append(reinterpret_cast<const char*>(difference.Data()), size);
  Own->Entries.push_back({model, Own->Differences.size(), bytes.size()});
}

std::string HeaderList::BytesOf(std::size_t number) const {
  const Entry& entry = Own->Entries.at(number);
  const std::size_t start = number == 0 ? 0 : Own->Entries[number - 1].End;
  const std::string& prefix = Own->Models[entry.Model].Bytes;
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                     ZSTD_freeDCtx);
  ZSTD_DCtx_refPrefix(context.get(), prefix.data(), prefix.size());
  std::string bytes(entry.Size, '\0');
  CheckedSize(ZSTD_decompressDCtx(context.get(), bytes.data(), bytes.size(),
                                  &Own->Differences[start], entry.End - start));
  return bytes;
}

HeaderRef HeaderList::operator[](std::size_t number) const {
  Contents& own = *Own;
  const std::lock_guard lock(own.Lock);
  if (HeaderRef known = own.Expanded[number].lock())
    return known;
  const auto header = std::make_shared<FileHeader>();
  FromBytes(BytesOf(number), *header);
  header->Number = number;
  own.Expanded[number] = own.Recent.emplace_back(header);
  own.RecentBytes += own.Entries[number].Size;
  for (; own.Recent.size() > FewestRecent && own.RecentBytes > RecentCapacity;
       own.Recent.pop_front())
    own.RecentBytes -= own.Entries[own.Recent.front()->Number].Size;
  if (own.Expanded.size() > own.SweepAt) {
    for (auto each = own.Expanded.begin(); each != own.Expanded.end();)
      each = each->second.expired() ? own.Expanded.erase(each) : std::next(each);
    own.SweepAt = 2 * own.Expanded.size();
  }
  return header;
}

} // namespace sluice
