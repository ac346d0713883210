#pragma once

#include "InSitu/Watch/Pieces.h"
#include "InSitu/Watch/Team.h"

namespace sluice::insitu {

/// What the settings ask of a program's variables.
struct Interests {
  const RunSettings& Run;
  std::set<std::string> Fields;

  /// The name by which they know a variable, with or without its groups; empty if they do not.
  std::string FieldFor(const std::string& variable) const;
  bool IsTime(const std::string& variable) const;
  bool IsBounds(const std::string& variable) const;
};

/// Collects the hyperslabs that the ranks write to one file. Once a record of a variable is
/// complete, it passes that to the analyses.
class Gatherer : public WatchedFile {
public:
  /// `lock` is held during each call.
  Gatherer(std::string path, Team& team, const Interests& interests, std::recursive_mutex& lock)
      : Path(std::move(path)), Workers(team), Wanted(interests), Lock(lock) {}

  void Add(const Written& written) override;
  void SetAttributes(const std::string& variable, const Attributes& attributes) override;
  void Keep() override;
  void Meet() override { Exchange(false); }
  void Close() override { Exchange(true); }
  void ReadBack() override;
  void Expect(const std::string& variable) override;

  bool IsShared() const { return Workers.Ranks.Size() > 1; }

private:
  /// A variable and a record.
  using Key = std::pair<std::string, Index>;

  struct PendingRecord {
    Shaping Form;
    /// All ranks' pieces in the order of their writing, as far as they have told of them.
    std::vector<Patch> Known;
    Index Count = 0;
    std::vector<WrittenBox> Mine;
    /// How many of those are reported to the other ranks, and how many are copied.
    std::size_t Reported = 0;
    std::size_t Kept = 0;
    /// Some rank had no room for it.
    bool Dropped = false;
    /// It came with its variable's first write, which attributes may follow.
    bool Early = false;
  };

  /// What one rank has written since the last Exchange.
  struct WriteReport {
    struct OfField {
      Key Which;
      Shaping Form;
      bool Dropped;
      bool Early;
      std::vector<Box> Boxes;
      SLUICE_SERIALIZE(Which, Form, Dropped, Early, Boxes);
    };
    std::vector<OfField> Fields;
    std::map<std::string, std::map<Index, double>> Numbers;
    std::vector<std::string> Warnings;
    SLUICE_SERIALIZE(Fields, Numbers, Warnings);
  };

  void Exchange(bool closing);
  /// Adds this rank's share of a variable, a record at a time.
  void ReadBack(const FileHeader& file, const Variable& variable);
  void Share();
  void Merge(const WriteReport& report, int rank);
  std::optional<double> TimeOf(const Key& key) const;
  std::vector<double> BoundsFor(const Key& key) const;
  bool IsReady(const Key& key, const PendingRecord& field) const;
  /// Those whose records still wait for attributes: the program has not gone on from them.
  std::set<std::string> UnsettledVariables() const;
  void Analyse(const Key& key, const PendingRecord& field);

  const std::string Path;
  Team& Workers;
  const Interests& Wanted;
  std::recursive_mutex& Lock;
  bool Closed = false;

  /// The variables that this rank has written.
  std::map<std::string, Variable> Described;
  std::map<Key, PendingRecord> Open;
  /// Those that all ranks know of, oldest first; and those that this rank has yet to report.
  std::vector<Key> Order;
  std::vector<Key> Touched;
  std::set<Key> Done;
  Index KeptBytes = 0;
  WriteReport Unreported;
  /// Times and the bounds of blocks: by variable and place.
  std::map<std::string, std::map<Index, double>> Numbers;
  bool ExpectsTime = false;
};

} // namespace sluice::insitu
