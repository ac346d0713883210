#pragma once

#include "Core/Formats/Grib/GribGrids.h"
#include "Core/Model/Calendar.h"

#include <cereal/types/set.hpp>

namespace sluice::grib {

constexpr const char* Isobaric = "isobaricInhPa";

/// What the fields of one variable share.
struct Kind {
  std::string Name;
  std::string LevelType;
  std::string StepType;
  /// These tell apart those of one file that differ only in their grid, or in nothing.
  std::size_t OtherGrids = 0;
  int Copy = 0;

  bool operator<(const Kind& other) const {
    return std::tie(OtherGrids, Name, LevelType, StepType, Copy) <
           std::tie(other.OtherGrids, other.Name, other.LevelType, other.StepType, other.Copy);
  }
  SLUICE_SERIALIZE(Name, LevelType, StepType, OtherGrids, Copy);
};

/// The valid time in seconds, the member and the level.
using Slot = std::array<double, 3>;

struct Entry {
  ChunkPlace Place;
  /// The start of its forecast; and in seconds, that of its sum or mean, or else its valid time.
  Instant Run = 0;
  double Start = 0;
  SLUICE_SERIALIZE(Place, Run, Start);
};

struct Stack {
  std::map<Slot, Entry> Fields;
  std::size_t GridNumber = 0;
  Attributes Attrs;
  bool NeedsDoubles = false;
  /// Of hybrid levels: a and then b, at the interfaces.
  std::vector<double> Coefficients;
  SLUICE_SERIALIZE(Fields, GridNumber, Attrs.Items, NeedsDoubles, Coefficients);
};

/// The fields of one file.
struct Inventory {
  std::map<Kind, Stack> Stacks;
  std::vector<Grid> Grids;
  /// Per grid: the same for the same grid in any file.
  std::vector<std::string> GridTraits;
  std::vector<std::string> Notes;
  SLUICE_SERIALIZE(Stacks, Grids, GridTraits, Notes);
};

/// Also sets the header's format and attributes. Throws InputError or IoError.
Inventory TakeInventory(const ByteStore& file, FileHeader& header);

inline std::string NoteOfOverlap(const std::string& path) {
  return path + ": several forecasts are valid at one time, and the latest is read. For another, "
                "choose its fields with grib_copy.";
}

} // namespace sluice::grib
