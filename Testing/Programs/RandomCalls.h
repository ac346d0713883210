#pragma once

// What the programs of random PnetCDF and HDF5 calls share. They know nothing of Sluice.

#include <mpi.h>

#include <algorithm>
#include <cstdio>
#include <numeric>
#include <random>
#include <string>
#include <vector>

/// z, y and x, after any record.
using Sizes = std::vector<MPI_Offset>;

struct Region {
  Sizes Start;
  Sizes Count;

  MPI_Offset Size() const {
    return std::accumulate(Count.begin(), Count.end(), MPI_Offset{1}, std::multiplies<>());
  }
};

/// All ranks draw the same numbers, and so agree on the calls without a message.
class Dice {
public:
  Dice(int seed, MPI_Comm comm) : Comm(comm), Numbers(seed) {
    MPI_Comm_rank(comm, &Rank);
    MPI_Comm_size(comm, &Ranks);
  }

  int Below(MPI_Offset end) { return static_cast<int>(Numbers() % end); }

  Region Within(const Sizes& shape) {
    Region region;
    for (const MPI_Offset size : shape) {
      const bool whole = Below(2) == 0;
      region.Start.push_back(whole ? 0 : Below(size));
      region.Count.push_back(whole ? size : 1 + Below(size - region.Start.back()));
    }
    return region;
  }

  /// This rank's share of it, which may be empty. It is not the same rank's each time.
  Region ShareOf(Region region) {
    const int axis = Below(static_cast<int>(region.Start.size()));
    const MPI_Offset part = (Rank + Below(Ranks)) % Ranks;
    const MPI_Offset size = region.Count[axis];
    region.Count[axis] = size * (part + 1) / Ranks - size * part / Ranks;
    region.Start[axis] += size * part / Ranks;
    return region;
  }

  /// They are not whole numbers, and differ between ranks.
  std::vector<double> Values(MPI_Offset count) {
    std::mt19937 own(Numbers() + Rank);
    std::vector<double> values(count + 1);
    for (double& value : values)
      value = static_cast<double>(own() % 20'000) / 100 - 100;
    return values;
  }

  /// What is read back goes into the program's output.
  void Note(const std::vector<double>& values) {
    for (const double value : values)
      Digest = Digest * 31 + std::hash<double>()(value);
  }

  void Print(const std::string& path) {
    MPI_Allreduce(MPI_IN_PLACE, &Digest, 1, MPI_UINT64_T, MPI_BXOR, Comm);
    if (Rank == 0)
      std::printf("%s %llx\n", path.c_str(), static_cast<unsigned long long>(Digest));
  }

  const MPI_Comm Comm;
  int Rank = 0;
  int Ranks = 1;

private:
  std::mt19937 Numbers;
  std::uint64_t Digest = 0;
};

inline void Require(bool holds, int line) {
  if (!holds) {
    std::fprintf(stderr, "The call at line %d failed.\n", line);
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
}

void WriteByPnetcdf(const std::string& path, Dice& dice);
void WriteByHdf5(const std::string& path, Dice& dice);
