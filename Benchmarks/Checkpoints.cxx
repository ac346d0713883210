// A simulation that computes, and writes four fields now and then: through PnetCDF, HDF5, or
// sluice.h. It prints how long each checkpoint held it up, as JSON.
//
// Usage: Checkpoints pnetcdf|hdf5|sluice FOLDER|SETTINGS LAYERS CHECKPOINTS SECONDS slabs|columns

#include <hdf5.h>
#include <pnetcdf.h>
#include <sluice.h>
#include <sys/resource.h>

#include <array>
#include <iostream>
#include <string>
#include <vector>

namespace {

constexpr int Edge = 256;
constexpr std::array Names{"density", "energy", "pressure", "tracer"};

void Require(bool succeeded) {
  if (!succeeded)
    MPI_Abort(MPI_COMM_WORLD, 1);
}

struct Solver {
  MPI_Comm Comm;
  /// z, y and x.
  std::array<MPI_Offset, 3> Whole;
  std::array<MPI_Offset, 3> Start{};
  std::array<MPI_Offset, 3> Count = Whole;
  std::array<std::vector<double>, Names.size()> Fields{};

  /// Cut along x, no rank has a whole row of the file.
  void Cut(int axis) {
    int rank = 0;
    int ranks = 0;
    MPI_Comm_rank(Comm, &rank);
    MPI_Comm_size(Comm, &ranks);
    Start[axis] = Whole[axis] * rank / ranks;
    Count[axis] = Whole[axis] * (rank + 1) / ranks - Start[axis];
    for (std::vector<double>& field : Fields)
      field.resize(Count[0] * Count[1] * Count[2]);
  }

  /// Gives each value its place in the file, plus the step and its field's number in eighths.
  void Sweep(int step) {
    for (std::size_t number = 0; number < Fields.size(); ++number) {
      double* value = Fields[number].data();
      for (MPI_Offset k = Start[0]; k < Start[0] + Count[0]; ++k)
        for (MPI_Offset row = k * Edge * Edge; row < (k + 1) * Edge * Edge; row += Edge)
          for (MPI_Offset i = Start[2]; i < Start[2] + Count[2]; ++i)
            *value++ = static_cast<double>(row + i + step) + static_cast<double>(number) / 8;
    }
  }

  void ByPnetcdf(const std::string& path) const {
    int file = 0;
    std::array<int, 3> dimensions{};
    std::array<int, Names.size()> variables{};
    Require(ncmpi_create(Comm, path.c_str(), NC_64BIT_DATA, MPI_INFO_NULL, &file) == NC_NOERR);
    for (int d = 0; d < 3; ++d)
      ncmpi_def_dim(file, std::array{"z", "y", "x"}[d], Whole[d], &dimensions[d]);
    for (std::size_t i = 0; i < Names.size(); ++i)
      ncmpi_def_var(file, Names[i], NC_DOUBLE, 3, dimensions.data(), &variables[i]);
    ncmpi_enddef(file);
    for (std::size_t i = 0; i < Names.size(); ++i)
      Require(ncmpi_put_vara_double_all(file, variables[i], Start.data(), Count.data(),
                                        Fields[i].data()) == NC_NOERR);
    Require(ncmpi_close(file) == NC_NOERR);
  }

  void ByHdf5(const std::string& path) const {
    const auto sizes = [](const auto& each) {
      return std::vector<hsize_t>(each.begin(), each.end());
    };
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    const hid_t transfer = H5Pcreate(H5P_DATASET_XFER);
    H5Pset_fapl_mpio(access, Comm, MPI_INFO_NULL);
    H5Pset_dxpl_mpio(transfer, H5FD_MPIO_COLLECTIVE);
    const hid_t file = H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access);
    const hid_t stored = H5Screate_simple(3, sizes(Whole).data(), nullptr);
    const hid_t memory = H5Screate_simple(3, sizes(Count).data(), nullptr);
    H5Sselect_hyperslab(stored, H5S_SELECT_SET, sizes(Start).data(), nullptr, sizes(Count).data(),
                        nullptr);
    for (std::size_t i = 0; i < Names.size(); ++i) {
      const hid_t data = H5Dcreate2(file, Names[i], H5T_NATIVE_DOUBLE, stored, H5P_DEFAULT,
                                    H5P_DEFAULT, H5P_DEFAULT);
      Require(H5Dwrite(data, H5T_NATIVE_DOUBLE, memory, stored, transfer, Fields[i].data()) >= 0);
      H5Dclose(data);
    }
    for (const hid_t id : {stored, memory, transfer, access})
      H5Idec_ref(id);
    Require(H5Fclose(file) >= 0);
  }

  void BySluice(int step) const {
    const sluice_block block{
        3, {Start[2], Start[1], Start[0]}, {Count[2], Count[1], Count[0]}, {}, {1, 1, 1}};
    int part = 0;
    Require(sluice_begin_step(step, step) == SLUICE_OK);
    sluice_add_block(&block, &part);
    for (std::size_t i = 0; i < Names.size(); ++i) {
      const sluice_field field{Names[i], {Fields[i].data()}, SLUICE_FLOAT64, SLUICE_POINTS};
      sluice_add_field(part, &field);
    }
    Require(sluice_end_step() == SLUICE_OK);
  }
};

void Simulate(MPI_Comm comm, const std::vector<std::string>& arguments) {
  const std::string& way = arguments[1];
  Solver solver{comm, {std::stoi(arguments[3]), Edge, Edge}};
  solver.Cut(arguments[6] == "slabs" ? 0 : 2);
  std::vector<double> figures;
  double sweeps = 0;
  for (int step = 0; step < std::stoi(arguments[4]); ++step) {
    const double end = MPI_Wtime() + std::stod(arguments[5]);
    for (int more = 1; more != 0; ++sweeps) {
      solver.Sweep(step);
      more = MPI_Wtime() < end ? 1 : 0;
      MPI_Allreduce(MPI_IN_PLACE, &more, 1, MPI_INT, MPI_MAX, comm);
    }
    const double start = MPI_Wtime();
    const std::string path = arguments[2] + "/out_00000" + std::to_string(step);
    if (way == "sluice")
      solver.BySluice(step);
    else if (way == "hdf5")
      solver.ByHdf5(path + ".h5");
    else
      solver.ByPnetcdf(path + ".nc");
    figures.push_back(MPI_Wtime() - start);
  }
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  figures.push_back(static_cast<double>(usage.ru_maxrss) * 1024);
  MPI_Allreduce(MPI_IN_PLACE, figures.data(), static_cast<int>(figures.size()), MPI_DOUBLE, MPI_MAX,
                comm);
  if (solver.Start != std::array<MPI_Offset, 3>{})
    return;
  std::cout << R"({"sweeps": )" << sweeps << R"(, "peak_bytes": )" << figures.back()
            << R"(, "blocked": [)";
  for (std::size_t i = 0; i + 1 < figures.size(); ++i)
    std::cout << (i > 0 ? ", " : "") << figures[i];
  std::cout << "]}\n" << std::flush;
}

} // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const std::vector<std::string> arguments(argv, argv + argc);
  Require(argc == 7);
  const bool linked = arguments[1] == "sluice";
  MPI_Comm comm = MPI_COMM_WORLD;
  Require(!linked || sluice_initialize(argv[2], MPI_COMM_WORLD, &comm) == SLUICE_OK);
  if (comm != MPI_COMM_NULL)
    Simulate(comm, arguments);
  Require(!linked || sluice_finalize() == SLUICE_OK);
  MPI_Finalize();
}
