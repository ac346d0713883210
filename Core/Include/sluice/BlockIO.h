#pragma once

// Collective block I/O: each rank adds the blocks that it wants, from any files and variables, and
// one call reads or writes them all. See docs/block-io.md.
//
// Constructors, Read and Write are collective. Read and Write throw the same std::runtime_error on
// all ranks, also for a mistake that one rank made in Add or Define. Only the calling thread uses
// MPI.

#include "sluice/NumberType.h"

#include <mpi.h>

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace sluice {

/// One number per dimension, the slowest first, as in NetCDF and HDF5.
using Sizes = std::vector<std::int64_t>;

struct BlockOptions {
  /// Per rank, for I/O buffers. A compressed chunk that needs more is refused.
  std::size_t BufferBytes = std::size_t{256} << 20;
  /// 0 means what the file system says, and at least 1 MiB.
  std::int64_t StripeBytes = 0;
};

/// A box of one variable of one file. In memory it is dense and row-major.
struct BlockPlace {
  std::string File;
  /// With its groups, as in "forecast/u".
  std::string Variable;
  Sizes Start;
  Sizes Count;
};

/// Reads NetCDF, HDF5, and raw files through their .bov headers.
class BlockReader {
public:
  explicit BlockReader(MPI_Comm comm, BlockOptions options = {});
  ~BlockReader();

  /// The numbers as stored, in this machine's byte order. `Value` must be the variable's type.
  template <typename Value>
  void Add(const BlockPlace& place, Value* values) {
    AddBlock(place, TypeOf<Value>(), false, values);
  }

  /// Of a variable of any type: unpacked as CF says, and NaN where invalid.
  void AddDecoded(const BlockPlace& place, float* values) {
    AddBlock(place, NumberType::Float32, true, values);
  }
  void AddDecoded(const BlockPlace& place, double* values) {
    AddBlock(place, NumberType::Float64, true, values);
  }

  /// Fills the blocks that were added since the last call. Gives what this rank did, by the names
  /// of `sluice.report`.
  std::map<std::string, double> Read();

  /// Not collective. Throws std::runtime_error.
  static Sizes ShapeOf(const std::string& file, const std::string& variable);

private:
  void AddBlock(const BlockPlace& place, NumberType type, bool decoded, void* values);

  struct State;
  std::unique_ptr<State> Self;
};

struct VariableDefinition {
  std::string Name;
  NumberType Type = NumberType::Float32;
  Sizes Shape;
  /// For NetCDF. If empty, the dimensions are named by their sizes.
  std::vector<std::string> Dimensions = {};
  /// Attributes. `_FillValue` is what points get that no block covers.
  std::map<std::string, std::string> Texts = {};
  std::map<std::string, double> Numbers = {};
};

/// Writes new files: NetCDF for a name that ends in .nc, HDF5 for .h5 or .hdf5, and else one
/// variable's raw bytes. A file appears whole or not at all.
class BlockWriter {
public:
  explicit BlockWriter(MPI_Comm comm, BlockOptions options = {});
  ~BlockWriter();

  /// One rank is enough; if several define a variable, they must agree.
  void Define(const std::string& file, VariableDefinition variable);

  /// `Value` must be the variable's type. The values must stay until Write returns. Where blocks
  /// overlap, the highest rank's last one counts.
  template <typename Value>
  void Add(const BlockPlace& place, const Value* values) {
    AddBlock(place, TypeOf<Value>(), values);
  }

  /// Writes the files that were defined since the last call.
  void Write();

private:
  void AddBlock(const BlockPlace& place, NumberType type, const void* values);

  struct State;
  std::unique_ptr<State> Self;
};

} // namespace sluice
