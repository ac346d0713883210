#pragma once

#include "Core/Jobs/Overview.h"
#include "SluiceBridgeModule.h"

class vtkAlgorithm;
class vtkInformation;

namespace sluice {

/// What an algorithm puts out in place of a step that is on demand: an outline, or an overview.
///
/// An overview is a grid of the step's own type, so a view goes on showing it in the same way. It
/// has the true ranges, and so takes a pass through the step. A mesh file has an outline with
/// those.
class SLUICEBRIDGE_EXPORT StandIn {
public:
  explicit StandIn(vtkAlgorithm* producer) : Producer(producer) {}

  /// For RequestDataObject: gives VTK's type of the output.
  int Choose(const GridSource& source, bool overview);
  /// For RequestInformation.
  void Describe(vtkInformation* output) const;
  /// For RequestData. `meet` gives the ranks that read the step together. In a loop through time,
  /// and while all views hide it, an overview has no values. Throws Error.
  void Fill(const std::shared_ptr<GridSource>& source, Index step, bool inLoop,
            const std::function<Communicator()>& meet, const ProgressHook& progress);
  /// For ComputePipelineMTime: has the producer run again if a view now shows what was hidden.
  void Renew();

  bool IsOverview() const { return Thinned.has_value(); }

private:
  void FillOutline(GridSource& source, Index step, const std::vector<DataArray>& ranges) const;

  vtkAlgorithm* const Producer;
  bool WithRanges = false;
  bool WasHidden = false;
  std::optional<Thinning> Thinned;
  /// All of the last overview, and what it is of.
  Piece Kept;
  std::weak_ptr<GridSource> KeptSource;
  Index KeptStep = 0;
};

} // namespace sluice
