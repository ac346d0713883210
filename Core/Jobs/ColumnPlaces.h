#pragma once

#include "Core/Cache/BlockCache.h"
#include "Core/Model/Piece.h"

namespace sluice {

/// The x and y of the columns of a piece whose axes do not say where its points are drawn: on a
/// curvilinear grid, a globe or a cylinder, or with true heights.
class ColumnPlaces {
public:
  /// Makes room for the columns of `box` and their neighbours, and gives the places that await
  /// values. They are empty if those of the last step still hold.
  std::vector<FieldView> Prepare(const DataSet& data, Index step, const Box& box);
  /// To be called once the places are filled.
  void Confirm(const DataSet& data);

  /// Sets the points of `piece`, which have their true heights already if there are such. Hides the
  /// cells that have an invalid corner or, on a flat map, that span its seam. On a globe or a
  /// cylinder it also turns `Vectors` to the Cartesian axes.
  void Shape(const DataSet& data, Piece& piece) const;

  /// Only the last.
  void RotateVectors(const DataSet& data, Piece& piece) const;

private:
  Vector3 At(Index i, Index j, double z = 0) const;
  /// The unit vectors that the vector's components lie along.
  std::array<Vector3, 3> Directions(const DataSet& data, Index i, Index j) const;
  void HideBadCells(const DataSet& data, Piece& piece) const;

  Box Extent;
  std::array<std::vector<double>, 2> Degrees;
  /// Where the values came from.
  std::string Held;
  std::string Awaited;
};

} // namespace sluice
