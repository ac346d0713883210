#pragma once

// From the slabs of a variable that a program writes to the parts of a snapshot.

#include "InSitu/Data/Snapshot.h"
#include "InSitu/Settings/Settings.h"
#include "InSitu/Watch/Watcher.h"

namespace sluice::insitu {

/// Which of a variable's dimensions are time, space and blocks.
struct Shaping {
  bool HasRecords = false;
  int Dimensions = 3;
  /// Of one record. Blocks follow each other along z.
  Index3 Shape{1, 1, 1};
  /// The layers of one block; 0 if it is not in blocks.
  Index BlockLayers = 0;

  /// Throws InputError if it is no field.
  static Shaping Of(const Written& written, const RunSettings& run);
  SLUICE_SERIALIZE(HasRecords, Dimensions, Shape, BlockLayers);
};

/// Some numbers of one record.
struct WrittenBox {
  View Values;
  /// Null while they are the program's own.
  std::shared_ptr<Buffer> Memory;

  /// Copies them into `Memory`, unless they are there.
  void Keep();
};

/// Of the values that the reader would give of a variable.
NumberType DecodedType(const Variable& about);
/// Those values, from the numbers that the program gave. They may point into `given`.
WrittenBox Decoded(const View& given, const Variable& about, NumberType type);

/// Calls `take` with each piece, as the program gave it, and its record.
void CutIntoPieces(const Written& written, const Shaping& shaping,
                   const std::function<void(Index, WrittenBox)>& take);

/// Calls `take` with each number and its place in the whole variable.
void ForEachNumber(const Written& written, const std::function<void(Index, double)>& take);

/// One field, with no step yet. `bounds` are the numbers of the settings' variable of that name.
/// Throws InputError.
Snapshot SnapshotOf(const std::string& field, const Shaping& shaping, NumberType type,
                    const std::vector<View>& mine, const RunSettings& run,
                    const std::vector<double>& bounds);

} // namespace sluice::insitu
