// mpirun ManyBlocks WAY FILES...: each rank reads four scattered blocks of 8^3 from each file, and
// rank 0 prints the time and a checksum. WAY is "once" (one collective call), "each" (one per
// file) or "alone" (each rank by itself, through netCDF-C).

#include <netcdf.h>
#include <sluice/BlockIO.h>

#include <array>
#include <iomanip>
#include <iostream>

namespace {

constexpr std::int64_t Edge = 8;
constexpr std::size_t BlockValues = Edge * Edge * Edge;
constexpr int BlocksPerFile = 4;

/// 27 is odd, so the ranks' blocks differ, and they cover half of the 64 places.
sluice::Sizes StartOf(std::size_t file, int rank, int block) {
  const auto place = static_cast<std::int64_t>(27 * (rank * BlocksPerFile + block) + 5 * file) % 64;
  return {0, place / 16 * Edge, place / 4 % 4 * Edge, place % 4 * Edge};
}

void ReadAlone(const std::string& path, std::size_t number, int rank, float* values) {
  int file = 0;
  int variable = 0;
  bool read = nc_open(path.c_str(), NC_NOWRITE, &file) == NC_NOERR &&
              nc_inq_varid(file, "SALT", &variable) == NC_NOERR;
  for (int block = 0; block < BlocksPerFile && read; ++block) {
    const sluice::Sizes start = StartOf(number, rank, block);
    const std::array<std::size_t, 4> count{1, Edge, Edge, Edge};
    read = nc_get_vara_float(file, variable,
                             std::vector<std::size_t>(start.begin(), start.end()).data(),
                             count.data(), values + block * BlockValues) == NC_NOERR;
  }
  if (!read || nc_close(file) != NC_NOERR)
    throw std::runtime_error("Cannot read " + path);
}

void Run(const std::string& way, const std::vector<std::string>& files) {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  std::vector<float> values(files.size() * BlocksPerFile * BlockValues);
  sluice::BlockReader reader(MPI_COMM_WORLD);
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  for (std::size_t file = 0; file < files.size(); ++file) {
    float* own = &values[file * BlocksPerFile * BlockValues];
    if (way == "alone") {
      ReadAlone(files[file], file, rank, own);
      continue;
    }
    for (int block = 0; block < BlocksPerFile; ++block)
      reader.Add({files[file], "SALT", StartOf(file, rank, block), {1, Edge, Edge, Edge}},
                 own + block * BlockValues);
    if (way == "each" || file + 1 == files.size())
      reader.Read();
  }
  MPI_Barrier(MPI_COMM_WORLD);
  const double seconds = MPI_Wtime() - start;

  double checksum = 0;
  for (std::size_t i = 0; i < values.size(); ++i)
    checksum += values[i] * static_cast<double>((i + rank) % 1021);
  MPI_Allreduce(MPI_IN_PLACE, &checksum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0)
    std::cout << std::setprecision(17) << R"({"seconds": )" << seconds << R"(, "checksum": )"
              << checksum << "}\n";
}

} // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  try {
    Run(argc > 2 ? argv[1] : throw std::runtime_error("Usage: ManyBlocks WAY FILES..."),
        {argv + std::min(argc, 2), argv + argc});
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    MPI_Abort(MPI_COMM_WORLD, 2);
  }
  MPI_Finalize();
}
