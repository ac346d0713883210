// netCDF-C lays the file out. The chunks are then deflated on threads, and handed to HDF5 as they
// are to be stored.

#include "Core/Output/Compression.h"

#include "Core/Base/Buffer.h"
#include "Core/Base/DraftFile.h"
#include "Core/Base/Error.h"
#include "Core/Formats/Hdf5.h"
#include "Core/Parallel/Resources.h"
#include "Core/Parallel/Threads.h"

#include <fcntl.h>
#include <libdeflate.h>
#include <netcdf.h>

#include <cstring>
#include <numeric>

namespace sluice {
namespace {

class Compressor {
public:
  Compressor(const std::string& plain, std::string path, int level)
      : Path(std::move(path)), Level(level) {
    Check(nc_open(plain.c_str(), NC_NOWRITE, &Input.Id));
  }

  void LayOutAt(const std::string& draft) {
    OpenNetCdf output;
    Check(nc_create(draft.c_str(), NC_NETCDF4, &output.Id));
    int dimensions = 0;
    int variables = 0;
    Check(nc_inq(Input.Id, &dimensions, &variables, nullptr, nullptr));
    std::array<char, NC_MAX_NAME + 1> name{};
    std::vector<std::size_t> sizes(dimensions);
    for (int d = 0, id = 0; d < dimensions; ++d) {
      Check(nc_inq_dim(Input.Id, d, name.data(), &sizes[d]));
      Check(nc_def_dim(output.Id, name.data(), sizes[d], &id));
    }
    CopyAttributes(NC_GLOBAL, output.Id);
    for (int id = 0; id < variables; ++id)
      Define(id, sizes, output.Id);
    Check(nc_enddef(output.Id));
    for (const Array& array : Arrays)
      if (array.Chunk.empty()) {
        std::vector<char> values(array.Bytes(array.Shape));
        Check(nc_get_var(Input.Id, array.Id, values.data()));
        Check(nc_put_var(output.Id, array.Id, values.data()));
      }
    Check(nc_close(std::exchange(output.Id, -1)));
  }

  void FillAt(const std::string& draft) const {
    const hdf5::Handle access(H5Pcreate(H5P_FILE_ACCESS));
    H5Pset_file_locking(access, false, true);
    const hdf5::Handle file(H5Fopen(draft.c_str(), H5F_ACC_RDWR, access));
    for (const Array& array : Arrays)
      if (!array.Chunk.empty())
        WriteChunks(array, hdf5::Handle(H5Dopen2(file, array.Name.c_str(), H5P_DEFAULT)));
    if (H5Fflush(file, H5F_SCOPE_LOCAL) < 0)
      Check(NC_EHDFERR);
  }

private:
  struct OpenNetCdf {
    OpenNetCdf() = default;
    OpenNetCdf(const OpenNetCdf&) = delete;
    ~OpenNetCdf() {
      if (Id >= 0)
        nc_close(Id);
    }
    int Id = -1;
  };

  struct Array {
    int Id;
    std::string Name;
    std::size_t ValueBytes;
    std::vector<std::size_t> Shape;
    /// Empty if it is not compressed.
    std::vector<std::size_t> Chunk;

    std::size_t Bytes(const std::vector<std::size_t>& shape) const {
      return std::accumulate(shape.begin(), shape.end(), ValueBytes, std::multiplies<>());
    }
  };

  void Check(int status) const {
    if (status != NC_NOERR)
      throw IoError(Path, ": cannot write the compressed file: ", nc_strerror(status), ".");
  }

  void CopyAttributes(int owner, int output) const {
    int count = 0;
    Check(nc_inq_varnatts(Input.Id, owner, &count));
    std::array<char, NC_MAX_NAME + 1> name{};
    for (int i = 0; i < count; ++i) {
      Check(nc_inq_attname(Input.Id, owner, i, name.data()));
      Check(nc_copy_att(Input.Id, owner, name.data(), output, owner));
    }
  }

  void Define(int id, const std::vector<std::size_t>& sizes, int output) {
    std::array<char, NC_MAX_NAME + 1> name{};
    std::array<int, NC_MAX_VAR_DIMS> dimensions{};
    nc_type type = 0;
    int rank = 0;
    Check(nc_inq_var(Input.Id, id, name.data(), &type, &rank, dimensions.data(), nullptr));
    Array& array = Arrays.emplace_back(Array{id, name.data(), 0, {}, {}});
    Check(nc_inq_type(Input.Id, type, nullptr, &array.ValueBytes));
    for (int d = 0; d < rank; ++d)
      array.Shape.push_back(sizes.at(dimensions[d]));
    Check(nc_def_var(output, name.data(), type, rank, dimensions.data(), &id));
    if (rank >= 2 && array.Shape.back() > 2) {
      // Whole rows of one layer and step, so that a map or a section inflates little that it does
      // not show.
      array.Chunk.assign(rank, 1);
      array.Chunk.back() = array.Shape.back();
      const std::size_t rows = array.Shape[rank - 2];
      const auto parts = static_cast<std::size_t>(
          CeilDiv(static_cast<Index>(rows * array.Bytes(array.Chunk)), 2 * MiB));
      array.Chunk[rank - 2] = (rows + parts - 1) / parts;
      Check(nc_def_var_chunking(output, id, NC_CHUNKED, array.Chunk.data()));
      Check(nc_def_var_deflate(output, id, 1, 1, Level));
    }
    CopyAttributes(id, output);
  }

  std::string Deflated(const std::string& values, std::size_t size) const {
    const std::size_t count = values.size() / size;
    std::string shuffled(values.size(), '\0');
    for (std::size_t byte = 0; byte < size; ++byte)
      for (std::size_t i = 0; i < count; ++i)
        shuffled[byte * count + i] = values[i * size + byte];
    const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> packer(
        libdeflate_alloc_compressor(Level), libdeflate_free_compressor);
    if (!packer)
      throw std::bad_alloc();
    std::string packed(libdeflate_zlib_compress_bound(packer.get(), values.size()), '\0');
    packed.resize(libdeflate_zlib_compress(packer.get(), shuffled.data(), shuffled.size(),
                                           packed.data(), packed.size()));
    return packed;
  }

  void WriteChunks(const Array& array, hid_t dataset) const {
    const int threads = ThreadsPerRank();
    const std::size_t rank = array.Shape.size();
    std::vector<std::size_t> start(rank);
    while (start[0] < array.Shape[0]) {
      std::vector<std::pair<std::vector<hsize_t>, std::string>> chunks;
      while (start[0] < array.Shape[0] && static_cast<int>(chunks.size()) < 2 * threads) {
        std::vector<std::size_t> count = array.Chunk;
        count[rank - 2] = std::min(count[rank - 2], array.Shape[rank - 2] - start[rank - 2]);
        std::string& values = chunks
                                  .emplace_back(std::vector<hsize_t>(start.begin(), start.end()),
                                                std::string(array.Bytes(array.Chunk), '\0'))
                                  .second;
        Check(nc_get_vara(Input.Id, array.Id, start.data(), count.data(), values.data()));
        for (std::size_t d = rank - 2; (start[d] += array.Chunk[d]) >= array.Shape[d] && d > 0; --d)
          start[d] = 0;
      }
      ParallelForEach(threads, chunks.size(), [&](std::size_t i) {
        chunks[i].second = Deflated(chunks[i].second, array.ValueBytes);
      });
      for (const auto& [origin, bytes] : chunks)
        if (H5Dwrite_chunk(dataset, H5P_DEFAULT, 0, origin.data(), bytes.size(), bytes.data()) < 0)
          Check(NC_EHDFERR);
    }
  }

  const std::string Path;
  const int Level;
  OpenNetCdf Input;
  std::vector<Array> Arrays;
};

} // namespace

void CompressNetCdf(const std::string& plain, const std::string& path, int level) {
  const hdf5::Lock lock;
  DraftFile draft(path);
  // HDF5 does not survive a failed write, so a full disk or quota must show before it starts.
  const Index most = Identify(plain).Size / 100 * 101 + Index{MiB};
  if (const File trial(draft.Path(), O_WRONLY | O_CREAT | O_EXCL, 0666);
      fallocate(trial.Descriptor(), 0, 0, most) != 0 && errno != EOPNOTSUPP)
    throw IoError(path, ": there is no room for a compressed copy: ", std::strerror(errno),
                  ". The steps are kept; make room, and resume.");
  Compressor compressor(plain, path, level);
  compressor.LayOutAt(draft.Path());
  compressor.FillAt(draft.Path());
  draft.Commit();
}

} // namespace sluice
