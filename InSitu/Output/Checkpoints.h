#pragma once

#include "Core/Base/Bytes.h"
#include "InSitu/Data/Snapshot.h"
#include "InSitu/Settings/Keys.h"

#include "Core/Parallel/Communicator.h"

namespace sluice::insitu {

/// What an analysis has gathered up to some steps, for a restarted simulation to go on from. Each
/// checkpoint is one file in the folder `OUTPUT.checkpoints`, and any ranks can load it. Calls that
/// take ranks are collective. All throw IoError, the same on all ranks.
class Checkpoints {
public:
  /// Takes the key `checkpoint_every`.
  Checkpoints(Keys& keys, const std::string& output);

  const std::string Folder;
  /// From one step of the analysis to the next.
  const Index Stride;

  bool AreOn() const { return Interval != 0; }
  /// By default the larger they are, the rarer.
  bool IsDue(Index step) const;
  /// Of the step `state.Step`. Its fields have one dense component each. `notes` are the same on
  /// all ranks. Only the newest checkpoints are kept.
  void Save(const Communicator& ranks, const Snapshot& state, const std::string& notes);
  /// The same between steps, where a failure must not stop the analysis, and is only reported.
  void TrySave(const Communicator& ranks, const Snapshot& state, const std::string& notes);

  /// Ascending.
  std::vector<Index> Steps() const;
  /// The struct whose bytes were saved as `notes`.
  template <typename Notes>
  Notes NotesAt(Index step) const {
    Notes notes;
    FromBytes(ReadNotes(step), notes);
    return notes;
  }
  /// Fills the fields of `state`. False if the checkpoint is of another mesh or other fields.
  bool Load(const Communicator& ranks, Index step, const Snapshot& state) const;
  void DropFrom(const Communicator& ranks, Index step);

private:
  std::string PathOf(Index step) const;
  std::string ReadNotes(Index step) const;

  /// In steps, if the settings give it.
  const std::optional<Index> Interval;
  /// The last that this run saved, and its size.
  std::optional<Index> Latest;
  Index Bytes = 0;
  bool HasFailed = false;
};

/// Tells one part's mesh from another's.
std::string FingerprintOf(const Part& part);

} // namespace sluice::insitu
