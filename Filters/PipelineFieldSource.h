#pragma once

#include "Core/Catalog/DataSet.h"
#include "Core/Model/CellSet.h"
#include "Filters/ResidentGrid.h"
#include "Filters/TracedArrays.h"

#include <vtkSmartPointer.h>

#include <deque>

class vtkAlgorithm;

namespace sluice {

/// The flow in any input that is in memory, in pieces on several ranks.
class PipelineFieldSource : public FieldSource, private StepSource {
public:
  /// Collective: gives this rank's piece at a time value, which is NaN if the input has none.
  using Puller = std::function<vtkSmartPointer<vtkDataObject>(const Communicator&, double)>;

  /// Of the first input of `filter`. Throws Error.
  PipelineFieldSource(vtkAlgorithm* filter, FieldRequest request, Puller pull);

  void Prepare(const Communicator& ranks, const std::vector<Index>& steps) override;
  StepSource& Steps() override { return *this; }
  Report& GetReport() override { return Counts; }

private:
  /// One step of the input.
  struct Frame {
    vtkSmartPointer<vtkDataSet> Piece;
    GridSurvey Grid;
  };

  std::shared_ptr<BlockSource> Open(const Communicator& ranks, Index step) override;

  double TimeOf(Index step) const { return Clock.Times.empty() ? NAN : Clock.Times[step]; }
  Frame FrameOf(const Communicator& ranks, vtkDataObject* data) const;
  void PrepareMesh(const Communicator& ranks, Index step, vtkDataObject* data);
  /// Collective.
  std::shared_ptr<const CellSet> CellsIn(const Communicator& ranks, vtkDataObject* data) const;
  /// Collective.
  void MakeDomain(const Communicator& ranks, const Frame& frame);
  void WarnOfLostUnits();
  Block CopyPiece(const Frame& frame) const;
  void TurnToAxes(const Block& block, const DataArray& vectors, const Box& held) const;
  std::shared_ptr<BlockSource> BlocksOf(const Communicator& ranks, const Frame& frame,
                                        const Flags3& wraps);

  vtkAlgorithm* Filter;
  const Puller Input;
  Report Counts;
  /// The reader's data that the input comes from, or null.
  std::shared_ptr<const DataSet> Origin;
  std::optional<ResidentGrid> Places;
  /// What the vector's components are.
  std::array<Quantity, 3> Quantities;
  Velocity Components{};
  std::optional<TracedArrays> Traced;
  /// Of a mesh's cells.
  int Dimensions = 0;
  /// The last two steps that were opened.
  std::deque<std::pair<Index, std::shared_ptr<BlockSource>>> Kept;
};

} // namespace sluice
