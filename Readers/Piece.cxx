#include "Readers/Piece.h"

#include "Readers/GridOutput.h"
#include "Readers/NewGrid.h"

#include <vtkStructuredGrid.h>

namespace sluice {

std::vector<FieldView> ReadPiece(BlockCache& cache, Index step, const Box& box,
                                 const Communicator& ranks, Columns& columns, vtkDataSet* output) {
  const DataSet& data = cache.Data();
  auto* curved = vtkStructuredGrid::SafeDownCast(output);
  std::vector<FieldView> places;
  ranks.Together([&] {
    SetPoints(data.Grid, box, output);
    places = AddArrays(data, data.Selected, box, output);
    for (const FieldView& place :
         curved ? columns.Prepare(data, step, box) : std::vector<FieldView>())
      places.push_back(place);
  });
  cache.Read(step, places, ranks);
  cache.GetReport().Add("collective_reads", ranks.Size() > 1 ? 1 : 0);
  if (curved) {
    columns.Confirm(data);
    columns.Shape(data, box, curved);
  }
  return places;
}

vtkSmartPointer<vtkDataSet> ReadBox(BlockCache& cache, Index step, const Box& box) {
  auto piece = NewGrid(DataTypeFor(cache.Data().Grid));
  Columns columns;
  cache.Expect(std::nullopt);
  ReadPiece(cache, step, box, Communicator(), columns, piece);
  cache.GuessAgain();
  return piece;
}

} // namespace sluice
