#include "Core/Formats/Pieces/FlatArray.h"

#include "Core/Base/Base64.h"
#include "Core/Base/Buffer.h"
#include "Core/Formats/Hdf5.h"
#include "Core/Formats/Pieces/Xml.h"
#include "Core/Storage/Codec.h"

#include <cmath>

namespace sluice {
namespace {

[[noreturn]] void DamagedArray(const FlatArray& array) {
  throw InputError(array.Path, ": the array at byte ", array.Offset,
                   " is damaged or cut short. Copy or write the file again.");
}

/// The bytes that so many of a stream take in the file.
Index StoredSize(const FlatArray& array, Index bytes) {
  return array.Form == FlatArray::Forms::Base64 ? CeilDiv(bytes, 3) * 4 : bytes;
}

/// Of the stream that starts at `start` in the file.
std::string StreamBytes(const File& file, const FlatArray& array, Index start, Index first,
                        Index size) {
  const bool encoded = array.Form == FlatArray::Forms::Base64;
  const Index before = encoded ? first % 3 : 0;
  std::string bytes(StoredSize(array, before + size), 0);
  if (file.ReadSome(start + StoredSize(array, first - before), bytes.data(), bytes.size()) !=
      bytes.size())
    DamagedArray(array);
  if (encoded)
    bytes = DecodeBase64(bytes).value_or("");
  if (static_cast<Index>(bytes.size()) < before + size)
    DamagedArray(array);
  bytes.resize(before + size);
  return std::move(bytes.erase(0, before));
}

/// A run of a dataset's values, as the few boxes that make it up.
void ReadFromLibrary(const FlatArray& array, Index first, Index count, std::byte* to) {
  const hdf5::Lock lock;
  const hdf5::Handle file = hdf5::OpenForReading(array.Path);
  const hdf5::Handle dataset(H5Dopen2(file, array.Dataset.c_str(), H5P_DEFAULT));
  const Indices strides = DenseStrides(array.Shape, 1);
  for (Index done = 0; count > 0; first += done, count -= done, to += done * SizeOf(array.Type)) {
    Indices start;
    Indices size = array.Shape;
    done = array.Shape.empty() ? 1 : 0;
    for (std::size_t d = 0; d < size.size(); ++d) {
      start.push_back(first / strides[d] % array.Shape[d]);
      if (done > 0)
        continue;
      const Index whole =
          first % strides[d] == 0 ? std::min(count / strides[d], size[d] - start[d]) : 0;
      size[d] = std::max<Index>(1, whole);
      done = whole * strides[d];
    }
    if (!hdf5::ReadBox(dataset, start, size, size, hdf5::NativeType(array.Type), to))
      hdf5::Fail(array.Path, "read " + array.Dataset);
  }
}

} // namespace

void StoreNumbers(const double* numbers, Index count, NumberType type, std::byte* to) {
  VisitType(type, [&](auto value) {
    using Value = decltype(value);
    for (Index i = 0; i < count; ++i) {
      if constexpr (std::is_integral_v<Value>)
        value =
            static_cast<Value>(std::abs(numbers[i]) < 0x1p63 ? static_cast<Index>(numbers[i]) : 0);
      else
        value = static_cast<Value>(numbers[i]);
      std::memcpy(to + i * sizeof value, &value, sizeof value);
    }
  });
}

BlockTable::BlockTable(const File& file, const FlatArray& array) {
  const Index fileSize = file.Identity().Size;
  const auto wordsOf = [&](Index count) {
    const std::string bytes = StreamBytes(file, array, array.Offset, 0, count * array.HeaderBytes);
    Indices words;
    for (std::size_t at = 0; at < bytes.size(); at += array.HeaderBytes)
      words.push_back(static_cast<Index>(std::min(
          0x1p50,
          LoadNumber(&bytes[at], array.HeaderBytes == 4 ? NumberType::UInt32 : NumberType::UInt64,
                     array.BigEndian))));
    return words;
  };
  const Index first = wordsOf(1)[0];
  if (array.CodecName.empty()) {
    // Some writers end the header's Base64 before the values start.
    const Index length = StoredSize(array, array.HeaderBytes);
    char last = 0;
    file.Read(array.Offset + length - 1, &last, 1);
    const bool apart = array.Form == FlatArray::Forms::Raw || last == '=';
    Start = array.Offset + (apart ? length : 0);
    BlockBytes = Bytes = first;
    Offsets = {apart ? 0 : array.HeaderBytes, (apart ? 0 : array.HeaderBytes) + Bytes};
  } else {
    if (first > (fileSize - array.Offset) / array.HeaderBytes)
      DamagedArray(array);
    const Indices words = wordsOf(3 + first);
    Start = array.Offset + StoredSize(array, (3 + first) * array.HeaderBytes);
    BlockBytes = words[1];
    if (first > 0 && (BlockBytes == 0 || BlockBytes > Index{1} << 31 || words[2] > BlockBytes ||
                      first > Index{1} << 30))
      DamagedArray(array);
    Bytes = first == 0 ? 0 : (first - 1) * BlockBytes + (words[2] == 0 ? BlockBytes : words[2]);
    Offsets = {0};
    for (Index block = 0; block < first; ++block)
      Offsets.push_back(std::min(Offsets.back() + words[3 + block], fileSize));
    // No codec here does better.
    if (Bytes / 10'000 > Offsets.back())
      DamagedArray(array);
  }
  End = Start + StoredSize(array, Offsets.back());
  if (End > fileSize)
    DamagedArray(array);
}

Index FlatReader::ReadBlocks(const File& file, const FlatArray& array, Index first, Index size,
                             std::byte* to) {
  std::unique_lock finding(Lock);
  if (Tables.size() > 1000)
    Tables.clear();
  std::shared_ptr<const BlockTable>& kept = Tables[{array.Path, array.Offset}];
  const std::shared_ptr<const BlockTable> table = kept =
      kept ? kept : std::make_shared<const BlockTable>(file, array);
  finding.unlock();
  if (first + size > table->Bytes)
    DamagedArray(array);
  if (array.CodecName.empty()) {
    std::memcpy(to, StreamBytes(file, array, table->Start, table->Offsets[0] + first, size).data(),
                size);
    return StoredSize(array, size);
  }
  const Index* offsets = table->Offsets.data();
  const Index low = first / table->BlockBytes;
  const Index end = CeilDiv(first + size, table->BlockBytes);
  const std::string stored =
      StreamBytes(file, array, table->Start, offsets[low], offsets[end] - offsets[low]);
  const Buffer inflated(std::min(table->BlockBytes, table->Bytes));
  for (Index block = low; block < end; ++block) {
    const Index start = block * table->BlockBytes;
    const Index bytes = std::min(table->BlockBytes, table->Bytes - start);
    if (!CodecNamed(array.CodecName)
             ->Decode(reinterpret_cast<const std::byte*>(stored.data()) + offsets[block] -
                          offsets[low],
                      offsets[block + 1] - offsets[block], inflated.Data(), bytes))
      DamagedArray(array);
    const Index from = std::max(first, start);
    std::memcpy(to + from - first, inflated.Data() + from - start,
                std::min(first + size, start + bytes) - from);
  }
  return StoredSize(array, static_cast<Index>(stored.size()));
}

Index FlatReader::ReadStored(const FlatArray& array, Index first, Index count, std::byte* to) {
  using Forms = FlatArray::Forms;
  const Index size = SizeOf(array.Type);
  if (array.Form == Forms::Given) {
    StoreNumbers(array.Values.data() + first, count, array.Type, to);
    return 0;
  }
  const File file = File::ForReading(array.Path);
  RequireUnchanged(array.Path, array.Identity, file.Identity());
  Index bytes = count * size;
  if (array.Form == Forms::Hdf5) {
    ReadFromLibrary(array, first, count, to);
  } else if (array.Form == Forms::Text) {
    const std::lock_guard lock(Lock);
    if (const Key key{array.Path, array.Offset}; Parsed.first != key) {
      std::string text(array.End - array.Offset, 0);
      file.Read(array.Offset, text.data(), text.size());
      Parsed = {key, std::make_shared<const std::vector<double>>(NumbersIn(text, array.Path))};
    }
    if (first + count > static_cast<Index>(Parsed.second->size()))
      DamagedArray(array);
    StoreNumbers(Parsed.second->data() + first, count, array.Type, to);
  } else {
    if (array.HeaderBytes > 0)
      bytes = ReadBlocks(file, array, first * size, bytes, to);
    else
      file.Read(array.Offset + first * size, to, bytes);
    if (array.BigEndian != HostIsBigEndian)
      SwapBytes(to, count, size);
  }
  RequireUnchanged(array.Path, array.Identity, file.Identity());
  return bytes;
}

Index FlatReader::Read(const FlatArray& array, Index first, Index count, std::byte* to) {
  if (first + count > array.Count)
    DamagedArray(array);
  if (count == 0 || array.Slab[0].empty())
    return count == 0 ? 0 : ReadStored(array, first, count, to);
  const Indices strides = DenseStrides(array.Shape, 1);
  const auto placeOf = [&](Index number) {
    Index place = 0;
    for (std::size_t d = strides.size(); d-- > 0; number /= array.Slab[2][d])
      place += (array.Slab[0][d] + number % array.Slab[2][d] * array.Slab[1][d]) * strides[d];
    return place;
  };
  const Index size = SizeOf(array.Type);
  const Index end = placeOf(first + count - 1) + 1;
  const Index run = array.Slab[1].back() == 1 ? array.Slab[2].back() : 1;
  // The places rise, so one window at a time serves.
  const Buffer window(std::min<Index>(end - placeOf(first), 4 * MiB) * size);
  std::pair<Index, Index> held{0, 0};
  Index bytes = 0;
  for (Index number = first, taken = 0; number < first + count;
       number += taken, to += taken * size) {
    const Index place = placeOf(number);
    if (place >= held.second) {
      held = {place, std::min(end, place + static_cast<Index>(window.Size()) / size)};
      bytes += ReadStored(array, place, held.second - place, window.Data());
    }
    taken = std::min(run - number % run, held.second - place);
    std::memcpy(to, window.Data() + (place - held.first) * size, taken * size);
  }
  return bytes;
}

std::vector<double> FlatReader::Numbers(const FlatArray& array, Index first, Index count) {
  const Index size = SizeOf(array.Type);
  const Buffer bytes(count * size);
  Read(array, first, count, bytes.Data());
  std::vector<double> numbers(count);
  VisitType(array.Type, [&](auto zero) {
    const auto* values = reinterpret_cast<const decltype(zero)*>(bytes.Data());
    std::transform(values, values + count, numbers.begin(),
                   [](auto value) { return static_cast<double>(value); });
  });
  return numbers;
}

} // namespace sluice
