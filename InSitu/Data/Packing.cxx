#include "InSitu/Data/Packing.h"

#include "Core/Base/Bytes.h"

namespace sluice::insitu {
namespace {

struct PackedArray {
  Box Extent;
  NumberType Type = NumberType::Other;
  int Width = 0;
  /// Or else one component after the other. It is as it came, which copies fastest.
  bool Interleaved = true;

  static PackedArray Of(const Array& array) {
    return array ? PackedArray{array[0].Extent, array[0].Type, array.Width(),
                               array.HasInterleavedRows()}
                 : PackedArray();
  }

  Array At(std::byte* data) const {
    Array array = Array::Interleaved(Extent, data, Type, Width);
    for (int c = 0; c < Width && !Interleaved; ++c)
      array.Components[c] = View::Dense(Extent, data + c * Extent.Count() * SizeOf(Type), Type);
    return array;
  }
  SLUICE_SERIALIZE(Extent, Type, Width, Interleaved);
};

constexpr Index Aligned(Index bytes) {
  return CeilDiv(bytes, 64) * 64;
}

Index HeaderRoom(std::size_t bytes) {
  return Aligned(static_cast<Index>(sizeof bytes + bytes));
}

template <typename AnySnapshot, typename Visit>
void ForEachArray(AnySnapshot& data, Visit&& visit) {
  for (auto& part : data.Parts) {
    std::for_each(part.Mesh.begin(), part.Mesh.end(), std::ref(visit));
    std::for_each(part.Fields.begin(), part.Fields.end(), std::ref(visit));
  }
  for (auto& other : data.Others)
    ForEachArray(other, visit);
}

/// All but the arrays.
std::string HeaderOf(const Snapshot& data) {
  std::vector<std::string> others;
  for (const Snapshot& other : data.Others)
    others.push_back(HeaderOf(other));
  return ToBytes(data.Step, data.Time, data.Form, data.Parts, data.Channel, data.Parameters,
                 others);
}

Snapshot FromHeader(const std::string& header) {
  Snapshot data;
  std::vector<std::string> others;
  FromBytes(header, data.Step, data.Time, data.Form, data.Parts, data.Channel, data.Parameters,
            others);
  for (Part& part : data.Parts)
    part.Fields.resize(data.Form.Fields.size());
  for (const std::string& other : others)
    data.Others.push_back(FromHeader(other));
  return data;
}

} // namespace

Packing::Packing(const Snapshot& data) : Data(data) {
  std::vector<PackedArray> arrays;
  ForEachArray(data, [&](const Array& array) {
    arrays.push_back(PackedArray::Of(array));
    Size += Aligned(array.Bytes());
  });
  Header = ToBytes(HeaderOf(data), arrays);
  Size += HeaderRoom(Header.size());
}

void Packing::WriteTo(std::byte* to) const {
  const std::size_t size = Header.size();
  std::memcpy(to, &size, sizeof size);
  std::memcpy(to + sizeof size, Header.data(), size);
  to += HeaderRoom(size);
  ForEachArray(Data, [&](const Array& array) {
    array.CopyTo(PackedArray::Of(array).At(to));
    to += Aligned(array.Bytes());
  });
}

Buffer Packing::ToBuffer() const {
  Buffer packed(Size);
  WriteTo(packed.Data());
  return packed;
}

Snapshot Unpack(std::byte* packed) {
  std::size_t size = 0;
  std::memcpy(&size, packed, sizeof size);
  std::string header;
  std::vector<PackedArray> arrays;
  FromBytes(std::string(reinterpret_cast<const char*>(packed) + sizeof size, size), header, arrays);
  Snapshot data = FromHeader(header);
  packed += HeaderRoom(size);
  ForEachArray(data, [&, next = arrays.begin()](Array& array) mutable {
    array = next++->At(packed);
    packed += Aligned(array.Bytes());
  });
  return data;
}

} // namespace sluice::insitu
