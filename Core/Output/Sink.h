#pragma once

// The interface of the writers of time series, one for each file format, and what they are given.

#include "Core/Base/Strings.h"
#include "Core/Model/Piece.h"
#include "Core/Output/Journal.h"
#include "Core/Output/Provenance.h"
#include "Core/Parallel/Compartments.h"

namespace sluice {

/// What is to be written. It is the same on all ranks.
struct SeriesPlan {
  /// Absolute.
  std::string Path;
  Provenance Steps;
  /// Stands for the settings upstream.
  Journal::Mark Recipe = 0;
  /// Stands for the arrays' units, which the first file of a series sets.
  Journal::Mark Units = 0;
  bool Resume = false;
  /// For a grid in NetCDF: the level of deflate, or 0.
  int Compression = 0;
  /// Per step: what it is to be made from; and that again if it is already written, or else 0.
  std::vector<Journal::Mark> Marks;
  std::vector<Journal::Mark> Kept;

  /// For a step that was made from something else. True marks are odd.
  static constexpr Journal::Mark Stale = 2;

  /// Whether a step that was once saved at `time` has a successor among `steps`: one at that time,
  /// or a period that has grown around it.
  static bool Covers(const TimeAxis& steps, double time);
  /// Those of the times that are saved; empty if they are no dates.
  std::string TimeUnitsName() const;
  /// A time that was saved in `units`, in today's. Earlier files may have brought others.
  double FromSaved(double time, const std::string& units) const;
  /// Throws the InputError for a resume that would lose `count` finished steps.
  [[noreturn]] void RefuseToDrop(std::size_t count) const;
};

/// One rank's part of a step on the source's grid, which it reads or computes a tile at a time.
struct TiledGrid {
  /// `Both` gives tiles that share the points of their faces, so that they have all cells.
  enum Content { Values, Mesh, Both };

  MeshDescriptor Whole;
  std::vector<ArrayDescriptor> Arrays;
  /// Its points are not where they are at the first step.
  bool HasMoved = false;
  /// On this rank alone. Throws Error.
  std::function<void(Content, const PartOutlet&)> ForEach;
  /// Starts on the next step's values, for a sink that would else wait for storage.
  std::function<void()> ReadAhead = [] {};
};

/// One rank's part of a step.
struct StepData {
  Piece Mine;
  /// For messages, if `Mine` is no grid: what the data is, as "vtkPolyData".
  std::string Kind = "mesh";
  /// Set by a caller that may have more than a Piece can hold. It is called in place of
  /// WriteVtkStep.
  std::function<void(const Communicator&, const std::string& folder, const std::string& stem)>
      WriteVtkFiles;
  /// Its number among the plan's steps.
  std::size_t Step = 0;
  /// In place of `Mine`: a grid, or a surface, that is made as it is written.
  std::optional<TiledGrid> Tiles;
  PartMaker Parts;
};

/// Collective: takes the earlier parts of lines that are still being traced.
using LineOutlet = std::function<void(const Communicator&, const Piece&)>;

/// Writes the steps of a series in one file format. Its methods throw Error; the collective ones,
/// the same on all ranks.
class Sink {
public:
  virtual ~Sink() = default;

  /// Whether a file is one that this would replace or remove.
  virtual bool Owns(const std::string& file) const = 0;
  /// On the first rank: claims the output, and gives the marks of the steps that it has.
  virtual std::vector<Journal::Mark> Open() = 0;

  /// Collective over all ranks, with a compartment's first step, if it has any. Nothing that was
  /// there is changed before this, and no older output before Close.
  virtual void Begin(const Compartments& teams, const StepData& data) = 0;
  /// Empty unless it can take lines in parts. Write then gets their last parts.
  virtual LineOutlet Outlet() { return {}; }
  /// Collective over one compartment.
  virtual void Write(const Compartments& teams, std::size_t step, const StepData& data) = 0;
  /// On the first rank, after Open, and also after a failure. `whole`: all steps are written.
  virtual void Close(bool whole) = 0;
};

/// The sink for the ending of the plan's path. `plan` must outlive it. Throws InputError.
std::unique_ptr<Sink> MakeSink(const SeriesPlan& plan);

std::unique_ptr<Sink> MakePvdSink(const SeriesPlan& plan);
std::unique_ptr<Sink> MakeGridSink(const SeriesPlan& plan);
std::unique_ptr<Sink> MakeCsvSink(const SeriesPlan& plan);
std::unique_ptr<Sink> MakeTrajectorySink(const SeriesPlan& plan);

inline bool IsPvdName(const std::string& name) {
  return EndsWith(Lower(name), ".pvd");
}

} // namespace sluice
