#pragma once

#include "Core/Base/Box.h"

#include <iostream>
#include <memory>

namespace sluice {

/// Tells a line from all others, and sorts lines as their rows are.
struct TrackKey {
  /// Its release, as a time value.
  double Release = 0;
  std::int32_t Seed = 0;
  std::int32_t Backward = 0;

  bool operator<(const TrackKey& other) const {
    return std::tie(Seed, Release, Backward) < std::tie(other.Seed, other.Release, other.Backward);
  }
  SLUICE_SERIALIZE(Release, Seed, Backward);
};

/// One rank's segments of lines, kept until all lines are whole. They come in parts, and are read
/// back by their keys, as the merge of sorted runs.
class TrackSpool {
public:
  struct Segment {
    TrackKey Key;
    /// The number of the part that it came in, and its points.
    Index Part = 0;
    Index Length = 0;
    std::string Bytes;
    SLUICE_SERIALIZE(Key, Part, Length, Bytes);
  };

  /// In a file beside `output`, which leaves no name behind; or in memory, if that is empty. Throws
  /// IoError, as all its methods do.
  explicit TrackSpool(std::string output);

  /// Parts come in their order, and the segments of each in that of their keys.
  void Add(const Segment& segment);
  /// Takes out all segments before `end`; or all, if that is null.
  std::vector<Segment> Take(const TrackKey* end);

private:
  /// What is left of a part.
  struct Run {
    Index Part;
    std::streamoff Begin;
    std::streamoff End;
  };

  void Check() const;

  const std::string Output;
  std::unique_ptr<std::iostream> Stream;
  std::vector<Run> Runs;
};

} // namespace sluice
