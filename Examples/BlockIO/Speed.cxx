// mpirun speed IN OUT: writes the speed of the 3-D fields u, v and w. Each rank takes a slab along
// x, the worst cut for a row-major file, and storage still sees only long runs.

#include <sluice/BlockIO.h>

#include <array>
#include <cmath>
#include <iostream>

namespace {

void WriteSpeed(const std::string& in, const std::string& out) {
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const sluice::Sizes shape = sluice::BlockReader::ShapeOf(in, "u");
  const sluice::Sizes start{0, 0, shape.at(2) * rank / ranks};
  const sluice::Sizes count{shape[0], shape[1], shape[2] * (rank + 1) / ranks - start[2]};

  std::vector<float> speed(count[0] * count[1] * count[2]);
  std::array<std::vector<float>, 3> velocity{speed, speed, speed};
  sluice::BlockReader reader(MPI_COMM_WORLD);
  for (int c = 0; c < 3; ++c)
    reader.AddDecoded({in, std::array{"u", "v", "w"}[c], start, count}, velocity[c].data());
  reader.Read();

  for (std::size_t i = 0; i < speed.size(); ++i)
    speed[i] = std::hypot(velocity[0][i], velocity[1][i], velocity[2][i]);

  sluice::BlockWriter writer(MPI_COMM_WORLD);
  writer.Define(out, {"speed", sluice::NumberType::Float32, shape, {"z", "y", "x"}});
  writer.Add({out, "speed", start, count}, speed.data());
  writer.Write();
}

} // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int status = 0;
  try {
    if (argc != 3)
      throw std::runtime_error("Usage: speed IN OUT");
    WriteSpeed(argv[1], argv[2]);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    status = 2;
  }
  MPI_Finalize();
  return status;
}
