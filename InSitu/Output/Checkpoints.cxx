// A file has a line with the format's version; the size and the checksum of a header; the header;
// and then each field of each part. Numbers are in this machine's byte order.

#include "InSitu/Output/Checkpoints.h"

#include "Core/Base/DraftFile.h"
#include "Core/Base/Strings.h"
#include "Core/BlockIO/SharedWrite.h"
#include "Core/Model/Hierarchy.h"
#include "Core/Parallel/Values.h"
#include "Core/Storage/Store.h"
#include "InSitu/Analyses/Analysis.h"

#include <fcntl.h>
#include <unistd.h>

namespace sluice::insitu {
namespace {

constexpr std::string_view CheckpointHead = "sluice checkpoint 1\n";
/// As many are kept as fit in this, within the two counts.
constexpr Index CheckpointRoom = 64 * MiB;
constexpr Index FewestCheckpoints = 3;
constexpr Index MostCheckpoints = 100;

std::uint64_t ChecksumOf(const void* data, Index bytes) {
  return StoreKey::Of({static_cast<const char*>(data), static_cast<std::size_t>(bytes)}).Low;
}

struct SavedPart {
  Part Shape;
  std::string Fingerprint;
  int Rank = 0;
  /// From the end of the header.
  Index Offset = 0;
  /// By field.
  std::vector<std::uint64_t> Checksums;
  SLUICE_SERIALIZE(Shape, Fingerprint, Rank, Offset, Checksums);
};

Index FieldBytes(const Part& part, const ArrayDescriptor& field) {
  return part.Places(field.OnCells).Count() * SizeOf(field.Type);
}

class CheckpointFile {
public:
  explicit CheckpointFile(const std::string& path) : Source(File::ForReading(path)) {
    std::string head(CheckpointHead.size(), '\0');
    std::array<std::uint64_t, 2> words{};
    Source.ReadSome(0, head.data(), head.size());
    Start = static_cast<Index>(head.size() + sizeof words);
    Source.ReadSome(static_cast<Index>(head.size()), words.data(), sizeof words);
    Require(head == CheckpointHead &&
            words[0] <= static_cast<std::uint64_t>(Source.Identity().Size));
    std::string header(words[0], '\0');
    Start += static_cast<Index>(Source.ReadSome(Start, header.data(), header.size()));
    Require(ChecksumOf(header.data(), static_cast<Index>(header.size())) == words[1]);
    FromBytes(header, Notes, Form, Parts);
  }

  /// False unless the saved parts have all of `part`.
  bool Fill(const Part& part, int rank) const {
    const std::string fingerprint = FingerprintOf(part);
    const SavedPart* same = nullptr;
    for (const SavedPart& saved : Parts)
      if (saved.Fingerprint == fingerprint && (!same || saved.Rank == rank))
        same = &saved;
    for (std::size_t field = 0; field < Form.Fields.size(); ++field) {
      const View& to = part.Fields[field][0];
      std::vector<Box> missing(to.Extent.Empty() ? 0 : 1, to.Extent);
      for (const SavedPart& saved : Parts)
        if (const Box& box = saved.Shape.Places(Form.Fields[field].OnCells);
            same ? &saved == same
                 : !Intersect(box, to.Extent).Empty() && IsOneGrid(saved.Shape, part)) {
          Read(saved, field, to);
          TakeAway(box, missing);
        }
      if (!missing.empty())
        return false;
    }
    return true;
  }

  std::string Notes;
  MeshForm Form;

private:
  void Require(bool sound) const {
    if (!sound)
      throw IoError(Source.Path(), ": the checkpoint is damaged, or of a later version of Sluice. "
                                   "Remove it.");
  }

  bool IsOneGrid(const Part& a, const Part& b) const {
    const Box both = Intersect(a.Points, b.Points);
    bool same = !Form.Unstructured && !Form.IsCurvilinear() && a.Level == b.Level;
    for (int axis = 0; axis < 3; ++axis)
      for (Index i = both.Lo[axis]; same && Form.Stretched[axis] && i < both.Hi[axis]; ++i) {
        const std::vector<double>& points = a.Coordinates[axis];
        const double point = points[i - a.Points.Lo[axis]];
        same = std::abs(point - b.Coordinates[axis][i - b.Points.Lo[axis]]) <=
               1e-6 * (std::abs(point) + points.back() - points.front());
      }
    return same;
  }

  void Read(const SavedPart& saved, std::size_t field, const View& to) const {
    Index offset = Start + saved.Offset;
    for (std::size_t before = 0; before < field; ++before)
      offset += FieldBytes(saved.Shape, Form.Fields[before]);
    const ArrayDescriptor& form = Form.Fields[field];
    const Index bytes = FieldBytes(saved.Shape, form);
    const Buffer values(bytes);
    Require(static_cast<Index>(Source.ReadSome(offset, values.Data(), bytes)) == bytes &&
            ChecksumOf(values.Data(), bytes) == saved.Checksums[field]);
    Copy(View::Dense(saved.Shape.Places(form.OnCells), values.Data(), form.Type), to);
  }

  const File Source;
  Index Start = 0;
  std::vector<SavedPart> Parts;
};

} // namespace

std::string FingerprintOf(const Part& part) {
  std::string all = ToBytes(part);
  Scratch scratch;
  for (const Array& array : part.Mesh)
    if (array)
      all += ToBytes(ChecksumOf(scratch.Interleave(array)[0].Data, array.Bytes()));
  return all;
}

Checkpoints::Checkpoints(Keys& keys, const std::string& output)
    : Folder(WithoutStepMark(output) + ".checkpoints"),
      Stride(keys.Integer("every", 1).value_or(1)), Interval(keys.Integer("checkpoint_every", 0)) {}

std::string Checkpoints::PathOf(Index step) const {
  return Folder + "/" + StepText(step);
}

bool Checkpoints::IsDue(Index step) const {
  // At round steps, since those are where simulations write their own.
  const Index interval = Interval.value_or(Stride * (Bytes <= static_cast<Index>(4 * MiB) ? 1
                                                     : Bytes <= CheckpointRoom            ? 10
                                                                                          : 100));
  return AreOn() && (!Latest || step / interval != *Latest / interval);
}

void Checkpoints::Save(const Communicator& ranks, const Snapshot& state, const std::string& notes) {
  if (!AreOn())
    return;
  Latest = state.Step;
  std::vector<SavedPart> mine;
  for (const Part& part : state.Parts) {
    SavedPart& saved = mine.emplace_back(SavedPart{part, FingerprintOf(part), ranks.Rank()});
    for (const Array& field : part.Fields)
      saved.Checksums.push_back(ChecksumOf(field[0].Data, field.Bytes()));
  }
  std::vector<SavedPart> all;
  Index end = 0;
  std::optional<Index> offset;
  for (std::vector<SavedPart>& theirs : AllGatherValues(ranks, mine))
    for (SavedPart& saved : theirs) {
      saved.Offset = end;
      offset = !offset && saved.Rank == ranks.Rank() ? end : offset;
      for (const ArrayDescriptor& field : state.Form.Fields)
        end += FieldBytes(saved.Shape, field);
      all.push_back(std::move(saved));
    }
  std::string header = ToBytes(notes, state.Form, all);
  header.insert(0, Text(CheckpointHead,
                        ToBytes(std::uint64_t{header.size()},
                                ChecksumOf(header.data(), static_cast<Index>(header.size())))));
  Bytes = static_cast<Index>(header.size()) + end;

  std::optional<DraftFile> pending;
  std::string draft;
  ranks.RunOnFirstRank([&] {
    MakeFolder(Folder);
    draft = pending.emplace(PathOf(state.Step)).Path();
    File(draft, O_WRONLY | O_CREAT | O_EXCL, 0666).Write(0, header.data(), header.size());
  });
  draft = ranks.Broadcast(draft);
  ranks.RunCollectively([&] {
    if (!offset)
      return;
    const File file(draft, O_WRONLY);
    Index at = static_cast<Index>(header.size()) + *offset;
    for (const Part& part : state.Parts)
      for (const Array& field : part.Fields)
        WriteShared(file, std::exchange(at, at + field.Bytes()), field[0].Data, field.Bytes());
    file.Sync();
  });
  ranks.RunOnFirstRank([&] {
    pending->Commit();
    const std::vector<Index> steps = Steps();
    const Index kept = std::clamp(CheckpointRoom / Bytes, FewestCheckpoints, MostCheckpoints);
    for (std::size_t i = 0; i + kept < steps.size(); ++i)
      RemoveFile(PathOf(steps[i]));
  });
}

void Checkpoints::TrySave(const Communicator& ranks, const Snapshot& state,
                          const std::string& notes) try {
  Save(ranks, state, notes);
} catch (const IoError& error) {
  if (!std::exchange(HasFailed, true))
    Tell(ranks, Text(error.what(), " The analysis goes on without this checkpoint."));
}

std::vector<Index> Checkpoints::Steps() const {
  std::vector<Index> steps;
  for (const std::string& path : AreOn() ? FilesIn(Folder) : std::vector<std::string>())
    if (const std::optional<Index> step = LeadingStep(WithoutGroups(path));
        step && path == PathOf(*step))
      steps.push_back(*step);
  std::sort(steps.begin(), steps.end());
  return steps;
}

std::string Checkpoints::ReadNotes(Index step) const {
  return CheckpointFile(PathOf(step)).Notes;
}

bool Checkpoints::Load(const Communicator& ranks, Index step, const Snapshot& state) const {
  bool fits = false;
  ranks.RunCollectively([&] {
    const CheckpointFile file(PathOf(step));
    fits = ToBytes(file.Form) == ToBytes(state.Form) &&
           AllOf(state.Parts, [&](const Part& part) { return file.Fill(part, ranks.Rank()); });
  });
  return ranks.Agree(fits);
}

void Checkpoints::DropFrom(const Communicator& ranks, Index step) {
  Latest.reset();
  ranks.RunOnFirstRank([&] {
    for (const std::string& path : FilesIn(Folder))
      // With the drafts that a killed job left.
      if (const std::optional<Index> number = LeadingStep(WithoutGroups(path));
          number && (path == PathOf(*number) ? *number >= step : EndsWith(path, ".part")))
        RemoveFile(path);
  });
}

} // namespace sluice::insitu
