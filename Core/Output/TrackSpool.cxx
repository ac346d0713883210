#include "Core/Output/TrackSpool.h"

#include "Core/Base/DraftFile.h"
#include "Core/Base/Error.h"

#include <cstring>
#include <fstream>

namespace sluice {
namespace {

struct SegmentHead {
  TrackKey Key;
  Index Length;
  std::streamsize Bytes;
};

} // namespace

TrackSpool::TrackSpool(std::string output) : Output(std::move(output)) {
  if (Output.empty()) {
    Stream = std::make_unique<std::stringstream>();
    return;
  }
  // The draft's name goes with it, and the open file lasts.
  const DraftFile draft(Output);
  Stream = std::make_unique<std::fstream>(draft.Path(), std::ios::in | std::ios::out |
                                                            std::ios::trunc | std::ios::binary);
  Check();
}

void TrackSpool::Check() const {
  if (!*Stream)
    throw IoError(Output, ": cannot keep the lines that are traced so far: ", std::strerror(errno),
                  ".");
}

void TrackSpool::Add(const Segment& segment) {
  if (const std::streamoff end = Runs.empty() ? 0 : Runs.back().End;
      Runs.empty() || Runs.back().Part != segment.Part)
    Runs.push_back({segment.Part, end, end});
  const SegmentHead head{segment.Key, segment.Length,
                         static_cast<std::streamsize>(segment.Bytes.size())};
  Stream->write(reinterpret_cast<const char*>(&head), sizeof head)
      .write(segment.Bytes.data(), head.Bytes);
  Runs.back().End += std::streamoff{sizeof head} + head.Bytes;
  Check();
}

std::vector<TrackSpool::Segment> TrackSpool::Take(const TrackKey* end) {
  std::vector<Segment> segments;
  for (Run& run : Runs) {
    Stream->flush();
    Stream->seekg(run.Begin);
    for (SegmentHead head{}; run.Begin < run.End;
         run.Begin += std::streamoff{sizeof head} + head.Bytes) {
      Stream->read(reinterpret_cast<char*>(&head), sizeof head);
      Check();
      if (end && !(head.Key < *end))
        break;
      segments.push_back({head.Key, run.Part, head.Length, std::string(head.Bytes, '\0')});
      Stream->read(segments.back().Bytes.data(), head.Bytes);
    }
    Check();
  }
  return segments;
}

} // namespace sluice
