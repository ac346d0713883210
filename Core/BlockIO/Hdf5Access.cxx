#include "Core/BlockIO/Hdf5Access.h"

#include "Core/BlockIO/OpenFiles.h"
#include "Core/Formats/Hdf5.h"

#include <list>

namespace sluice {
namespace {

using hdf5::Handle;

std::vector<hsize_t> ToSizes(const std::vector<Index>& values) {
  return {values.begin(), values.end()};
}

} // namespace

struct Hdf5Access::State {
  struct Dataset {
    std::shared_ptr<const FileHeader> File;
    const Variable* Source;
    std::shared_ptr<Handle> FileHandle;
    Handle Id;
    bool Addressable;
  };
  std::list<Dataset> Recent;

  Dataset& Get(const Slice& slice) {
    std::shared_ptr<Handle> file;
    for (auto open = Recent.begin(); open != Recent.end(); ++open) {
      if (open->Source == slice.Source) {
        Recent.splice(Recent.begin(), Recent, open);
        return Recent.front();
      }
      if (open->File == slice.File)
        file = open->FileHandle;
    }
    if (!file) {
      file = std::make_shared<Handle>(hdf5::OpenForReading(slice.File->Path));
      RequireUnchanged(slice.File->Path, slice.File->Identity, Identify(slice.File->Path));
    }
    // The library's chunk cache would be memory outside the budget.
    const Handle access(H5Pcreate(H5P_DATASET_ACCESS));
    H5Pset_chunk_cache(access, 0, 0, 1);
    Handle id(H5Dopen2(*file, slice.Source->DatasetPath().c_str(), access));
    Check(id, slice);
    const bool addressable = hdf5::HasUsableAddresses(*file, id, slice.Source->ChunkCount());
    constexpr std::size_t mostOpen = 32;
    if (Recent.size() == mostOpen)
      Recent.pop_back();
    return Recent.emplace_front(
        Dataset{slice.File, slice.Source, file, std::move(id), addressable});
  }

  static void Check(hid_t result, const Slice& slice) {
    if (result < 0)
      hdf5::Fail(slice.File->Path, "read " + slice.Source->Name);
  }
};

Hdf5Access::Hdf5Access() : Open(std::make_unique<State>()) {}

Hdf5Access::~Hdf5Access() = default;

ChunkPlace Hdf5Access::Locate(const Slice& slice, const std::vector<Index>& origin) {
  const hdf5::Lock lock;
  const State::Dataset& dataset = Open->Get(slice);
  ChunkPlace place;
  hsize_t size = 0;
  if (dataset.Addressable) {
    haddr_t address = HADDR_UNDEF;
    State::Check(H5Dget_chunk_info_by_coord(dataset.Id, ToSizes(origin).data(), &place.Skipped,
                                            &address, &size),
                 slice);
    place.Offset = static_cast<Index>(address);
  } else if (H5Dget_chunk_storage_size(dataset.Id, ToSizes(origin).data(), &size) < 0) {
    // Either it was never written or the index is damaged; ReadValues tells which.
    size = 0;
  }
  place.Size = static_cast<Index>(size);
  return place;
}

void Hdf5Access::ReadChunk(const Slice& slice, const std::vector<Index>& origin, ChunkPlace& place,
                           std::byte* data) {
  const hdf5::Lock lock;
#if H5_VERSION_GE(2, 0, 0)
  auto read = [size = static_cast<std::size_t>(place.Size)](hid_t dataset, auto... rest) mutable {
    return H5Dread_chunk2(dataset, rest..., &size);
  };
#else
  const auto read = H5Dread_chunk;
#endif
  State::Check(read(Open->Get(slice).Id, H5P_DEFAULT, ToSizes(origin).data(), &place.Skipped, data),
               slice);
  RequireUnchanged(slice.File->Path, slice.File->Identity, Identify(slice.File->Path));
}

void Hdf5Access::ReadValues(const Slice& slice, const std::vector<Index>& origin, std::byte* data) {
  const Variable& variable = *slice.Source;
  std::vector<Index> count = variable.Stored.ChunkShape;
  for (std::size_t d = 0; d < count.size(); ++d)
    count[d] = std::min(count[d], variable.Shape[d] - origin[d]);
  // With fill values switched off, the library leaves the memory of unwritten chunks untouched.
  const double mark =
      slice.Decode.Marks.empty() ? std::numeric_limits<double>::quiet_NaN() : slice.Decode.Marks[0];
  const hdf5::Lock lock;
  const hid_t dataset = Open->Get(slice).Id;
  const auto ordered = [&](NumberType number) {
    Handle type(H5Tcopy(hdf5::NativeType(number)));
    H5Tset_order(type, variable.Stored.BigEndian ? H5T_ORDER_BE : H5T_ORDER_LE);
    return type;
  };
  const Handle memory(H5Screate_simple(static_cast<int>(count.size()),
                                       ToSizes(variable.Stored.ChunkShape).data(), nullptr));
  H5Dfill(&mark, H5T_NATIVE_DOUBLE, data, ordered(slice.Decode.Type), memory);
  const Handle type = ordered(variable.Type);
  State::Check(hdf5::ReadBox(dataset, origin, count, variable.Stored.ChunkShape, type, data) ? 0
                                                                                             : -1,
               slice);
  RequireUnchanged(slice.File->Path, slice.File->Identity, Identify(slice.File->Path));
}

void Hdf5Access::CloseAll() {
  const hdf5::Lock lock;
  Open->Recent.clear();
}

} // namespace sluice
