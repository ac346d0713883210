// Usage: RandomCalls FIRST END writes N.nc and N.h5 for each seed N.

#include "RandomCalls.h"

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  Require(argc == 3, __LINE__);
  for (int seed = std::stoi(argv[1]); seed < std::stoi(argv[2]); ++seed)
    for (const bool hdf5 : {false, true}) {
      Dice dice(seed, MPI_COMM_WORLD);
      const std::string path = std::to_string(seed) + (hdf5 ? ".h5" : ".nc");
      (hdf5 ? WriteByHdf5 : WriteByPnetcdf)(path, dice);
      dice.Print(path);
    }
  MPI_Finalize();
}
