#include "Preload/PnetcdfWatch.h"

#include "Preload/Process.h"

#include <pnetcdf.h>

#include <list>

namespace sluice::preload {
namespace {

/// What a put wrote, and the copy of its numbers if it needed one.
struct Taken {
  Written Content;
  std::vector<std::byte> Copy;
  int Request = NC_REQ_NULL;
};

struct NetCdfFile {
  Library Calls;
  std::shared_ptr<WatchedFile> Watched;
  std::list<Taken> Posted;
  /// How many of its variables the watcher knows of.
  int Known = 0;
};

/// PnetCDF is not for several threads.
std::map<int, NetCdfFile>& NetCdfFiles() {
  static auto* files = new std::map<int, NetCdfFile>;
  return *files;
}

NetCdfFile* FindNetCdf(int id) {
  const auto found = NetCdfFiles().find(id);
  return Inside::Now() || found == NetCdfFiles().end() ? nullptr : &found->second;
}

NumberType TypeOfNetCdf(nc_type type) {
  using T = NumberType;
  constexpr std::array types{T::Other,   T::Int8,  T::Text,   T::Int16,  T::Int32, T::Float32,
                             T::Float64, T::UInt8, T::UInt16, T::UInt32, T::Int64, T::UInt64};
  return type >= 0 && type < static_cast<int>(types.size()) ? types[type] : T::Other;
}

NumberType TypeOfMpi(MPI_Datatype type) {
  const auto among = [&](std::initializer_list<MPI_Datatype> all) { return IsIn(type, all); };
  using T = NumberType;
  return among({MPI_DOUBLE, MPI_DOUBLE_PRECISION, MPI_REAL8}) ? T::Float64
         : among({MPI_FLOAT, MPI_REAL, MPI_REAL4})            ? T::Float32
         : among({MPI_INT, MPI_INTEGER, MPI_INTEGER4})        ? T::Int32
         : among({MPI_SHORT, MPI_INTEGER2})                   ? T::Int16
         : among({MPI_SIGNED_CHAR, MPI_INTEGER1})             ? T::Int8
         : among({MPI_LONG, MPI_LONG_LONG, MPI_INTEGER8})     ? T::Int64
         : among({MPI_UNSIGNED_CHAR})                         ? T::UInt8
         : among({MPI_UNSIGNED_SHORT})                        ? T::UInt16
         : among({MPI_UNSIGNED})                              ? T::UInt32
         : among({MPI_UNSIGNED_LONG, MPI_UNSIGNED_LONG_LONG}) ? T::UInt64
                                                              : T::Other;
}

std::string NameIn(Library calls, int file, int variable) {
  std::array<char, NC_MAX_NAME + 1> name{};
  SLUICE_IN(calls, ncmpi_inq_varname)(file, variable, name.data());
  return name.data();
}

Written DescribeVariable(Library calls, int file, int variable) {
  Written written{{NameIn(calls, file, variable)}};
  int rank = 0;
  int unlimited = -1;
  nc_type type = NC_NAT;
  SLUICE_IN(calls, ncmpi_inq_varndims)(file, variable, &rank);
  SLUICE_IN(calls, ncmpi_inq_unlimdim)(file, &unlimited);
  std::vector<int> dimensions(rank);
  SLUICE_IN(calls, ncmpi_inq_var)
  (file, variable, nullptr, &type, nullptr, dimensions.data(), nullptr);
  written.About.Type = TypeOfNetCdf(type);
  written.HasRecords = rank > 0 && dimensions[0] == unlimited;
  for (const int dimension : dimensions) {
    std::array<char, NC_MAX_NAME + 1> name{};
    MPI_Offset size = 0;
    SLUICE_IN(calls, ncmpi_inq_dim)(file, dimension, name.data(), &size);
    written.About.Dimensions.emplace_back(name.data());
    written.About.Shape.push_back(size);
  }
  for (const char* name : DecodingAttributes)
    if (MPI_Offset size = 0;
        SLUICE_IN(calls, ncmpi_inq_att)(file, variable, name, &type, &size) == NC_NOERR) {
      Attribute& attribute = written.About.Attrs.Items[name] = {TypeOfNetCdf(type), "", {}};
      if (type == NC_CHAR) {
        attribute.Text.resize(size);
        SLUICE_IN(calls, ncmpi_get_att_text)(file, variable, name, attribute.Text.data());
      } else {
        attribute.Numbers.resize(size);
        SLUICE_IN(calls, ncmpi_get_att_double)(file, variable, name, attribute.Numbers.data());
      }
    }
  return written;
}

/// Adds a box whose indices are `steps` apart from the dimension `d` on, as boxes with no gaps.
void AddSpread(Slab slab, const MPI_Offset* steps, std::size_t d, std::vector<Slab>& slabs) {
  while (d < slab.Count.size() && (!steps || steps[d] == 1 || slab.Count[d] == 1))
    ++d;
  if (d == slab.Count.size())
    return slabs.push_back(std::move(slab));
  for (Index left = std::exchange(slab.Count[d], 1); left > 0; --left) {
    AddSpread(slab, steps, d + 1, slabs);
    slab.Start[d] += steps[d];
    slab.Data += slab.Strides[d];
  }
}

/// Nothing if the numbers are of no type that we know.
std::optional<Taken> Take(Library calls, const Put& put, bool copies) {
  Taken taken{DescribeVariable(calls, put.File, put.Variable)};
  Written& written = taken.Content;
  const std::optional<FlatType> flat = FlatType::Of(put.Type);
  written.Given = put.Type == MPI_DATATYPE_NULL ? written.About.Type
                  : flat                        ? TypeOfMpi(flat->Element)
                                                : NumberType::Other;
  const std::size_t rank = written.About.Shape.size();
  const Index size = SizeOf(written.Given);
  std::vector<Slab> boxes;
  std::vector<Index> places;
  Index bytes = 0;
  for (int i = 0; i < put.BoxCount; ++i) {
    Slab box{std::vector<Index>(rank),
             put.Kind == Put::Whole ? written.About.Shape : std::vector<Index>(rank, 1)};
    if (put.Kind != Put::Whole && rank > 0)
      box.Start.assign(put.Starts[i], put.Starts[i] + rank);
    if (put.Counts && put.Counts[i])
      box.Count.assign(put.Counts[i], put.Counts[i] + rank);
    if (IsIn(0, box.Count))
      continue;
    box.Strides = DenseStrides(box.Count, size);
    places.push_back(bytes);
    bytes += size;
    for (std::size_t d = 0; d < rank; ++d) {
      box.Strides[d] = put.Map ? put.Map[d] * size : box.Strides[d];
      bytes += (box.Count[d] - 1) * box.Strides[d];
    }
    boxes.push_back(std::move(box));
  }
  if (boxes.empty() || put.Count == 0)
    return taken;
  const std::optional<Runs> runs =
      flat && put.Count > 0 ? flat->Place(0, 0, bytes) : Runs{{0, bytes}};
  if (!IsNumeric(written.Given) || !IsNumeric(written.About.Type) || !runs ||
      (put.Map && *std::min_element(put.Map, put.Map + std::max<std::size_t>(1, rank)) < 0))
    return std::nullopt;
  const std::byte* data = static_cast<const std::byte*>(put.Data) + runs->front().Start;
  if (copies || runs->size() > 1) {
    taken.Copy.resize(bytes);
    Gather(put.Data, *runs, taken.Copy.data());
    data = taken.Copy.data();
  }
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    boxes[i].Data = data + places[i];
    AddSpread(boxes[i], put.Steps, 0, written.Slabs);
  }
  return taken;
}

void PassOn(int id, NetCdfFile& file, bool together) {
  // Variables may be defined at any time.
  int count = 0;
  SLUICE_IN(file.Calls, ncmpi_inq_nvars)(id, &count);
  for (; file.Known < count; ++file.Known)
    file.Watched->Expect(NameIn(file.Calls, id, file.Known));
  if (together)
    file.Watched->Meet();
  else
    file.Watched->Keep();
}

} // namespace

void NoteOpen(Library library, int file, MPI_Comm ranks, const char* path, bool isNew) {
  if (auto watched = Process::Watch(path, ranks, isNew))
    NetCdfFiles()[file] = {library, std::move(watched)};
}

void NotePut(int id, const Put* put, Timing timing, int request) {
  NetCdfFile* file = FindNetCdf(id);
  if (!file)
    return;
  Watcher* watcher = Process::WatcherToFeed();
  const Inside inside;
  std::optional<Taken> taken;
  if (const std::string name = put ? NameIn(file->Calls, id, put->Variable) : "";
      put && watcher->Wants(name))
    if (!(taken = Take(file->Calls, *put, timing == Timing::Buffered)))
      watcher->Miss(name, "its type or its layout in memory is not one that we know");
  if (timing == Timing::Posted || timing == Timing::Buffered) {
    // Until the wait, the library may have the bytes of the program's buffer swapped.
    if (taken)
      file->Posted.emplace_back(std::move(*taken)).Request = request;
    return;
  }
  if (taken)
    file->Watched->Add(taken->Content);
  PassOn(id, *file, timing == Timing::Collective);
}

void NoteWait(int id, int count, const std::vector<int>& requests, bool done, bool together) {
  NetCdfFile* file = FindNetCdf(id);
  if (!file)
    return;
  const Inside inside;
  std::list<Taken> ended;
  for (auto next = file->Posted.begin(); next != file->Posted.end();)
    if (const auto put = next++;
        count == NC_REQ_ALL || count == NC_PUT_REQ_ALL || IsIn(put->Request, requests)) {
      ended.splice(ended.end(), file->Posted, put);
      if (done)
        file->Watched->Add(put->Content);
    }
  PassOn(id, *file, together);
}

void NoteClose(int id) {
  if (const NetCdfFile* file = FindNetCdf(id)) {
    const Inside inside;
    file->Watched->Close();
    NetCdfFiles().erase(id);
  }
}

} // namespace sluice::preload
