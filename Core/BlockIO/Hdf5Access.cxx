#include "Core/BlockIO/Hdf5Access.h"

#include "Core/BlockIO/OpenFiles.h"
#include "Core/Catalog/Hdf5.h"

#include <list>

namespace sluice {
namespace {

using hdf5::Handle;

std::vector<hsize_t> ToSizes(const std::vector<Index>& values) {
  return {values.begin(), values.end()};
}

/// Whether to ask for chunk addresses, which let threads read without the library. HDF5 1.10
/// walks the whole index for each, leaves out the user block, and mistakes newer kinds of index.
bool HasUsableAddresses(hid_t file, hid_t dataset, const Variable& variable) {
  constexpr double mostChunks = 4096;
  double chunks = 1;
  for (std::size_t d = 0; d < variable.Stored.ChunkShape.size(); ++d)
    chunks *= static_cast<double>(CeilDiv(variable.Shape[d], variable.Stored.ChunkShape[d]));
  hsize_t userBlock = 0;
  H5D_chunk_index_t index = H5D_CHUNK_IDX_NTYPES;
  H5Pget_userblock(Handle(H5Fget_create_plist(file)), &userBlock);
  H5Dget_chunk_index_type(dataset, &index);
  return chunks <= mostChunks && userBlock == 0 && index == H5D_CHUNK_IDX_BTREE;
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
      RequireUnchanged(*slice.File, Identify(slice.File->Path));
    }
    // The library's chunk cache would be memory outside the budget.
    const Handle access(H5Pcreate(H5P_DATASET_ACCESS));
    H5Pset_chunk_cache(access, 0, 0, 1);
    Handle id(H5Dopen2(*file, slice.Source->Name.c_str(), access));
    Check(id, slice);
    const bool addressable = HasUsableAddresses(*file, id, *slice.Source);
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
    // Either it was never written or the index is damaged; ReadBox tells which.
    size = 0;
  }
  place.Size = static_cast<Index>(size);
  return place;
}

void Hdf5Access::ReadChunk(const Slice& slice, const std::vector<Index>& origin, ChunkPlace& place,
                           std::byte* data) {
  const hdf5::Lock lock;
  State::Check(
      H5Dread_chunk(Open->Get(slice).Id, H5P_DEFAULT, ToSizes(origin).data(), &place.Skipped, data),
      slice);
  RequireUnchanged(*slice.File, Identify(slice.File->Path));
}

void Hdf5Access::ReadBox(const Slice& slice, const Box& box, std::byte* data) {
  std::vector<hsize_t> start = ToSizes(slice.StoredIndex(box.Lo));
  std::vector<hsize_t> stride(start.size(), 1);
  std::vector<hsize_t> count(start.size(), 1);
  for (int axis = 0; axis < 3; ++axis)
    if (const int d = slice.Dimension[axis]; d >= 0) {
      count[d] = box.Size(axis);
      stride[d] = std::abs(slice.Step[axis]);
      start[d] -= slice.Step[axis] < 0 ? (count[d] - 1) * stride[d] : 0;
    }
  // With fill values switched off, the library leaves the memory of unwritten chunks untouched.
  const double mark =
      slice.Decode.Marks.empty() ? std::numeric_limits<double>::quiet_NaN() : slice.Decode.Marks[0];
  const hdf5::Lock lock;
  const hid_t dataset = Open->Get(slice).Id;
  const hid_t type = hdf5::NativeType(slice.Source->Type);
  const Handle stored(H5Dget_space(dataset));
  const Handle memory(H5Screate_simple(static_cast<int>(count.size()), count.data(), nullptr));
  H5Dfill(&mark, H5T_NATIVE_DOUBLE, data, hdf5::NativeType(slice.Decode.Type), memory);
  State::Check(H5Sselect_hyperslab(stored, H5S_SELECT_SET, start.data(), stride.data(),
                                   count.data(), nullptr),
               slice);
  State::Check(H5Dread(dataset, type, memory, stored, H5P_DEFAULT, data), slice);
  RequireUnchanged(*slice.File, Identify(slice.File->Path));
}

void Hdf5Access::CloseAll() {
  const hdf5::Lock lock;
  Open->Recent.clear();
}

} // namespace sluice
