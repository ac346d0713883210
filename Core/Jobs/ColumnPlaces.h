#pragma once

#include "Core/Cache/BlockCache.h"
#include "Core/Model/Piece.h"

namespace sluice {

/// The longitude and latitude of the columns of a piece of a curvilinear grid, or of one on a
/// globe.
class ColumnPlaces {
public:
  /// Makes room for the columns of `box` and their neighbours, and gives the places that await
  /// values. They are empty if those of the last step still hold.
  std::vector<FieldView> Prepare(const DataSet& data, Index step, const Box& box);
  /// To be called once the places are filled.
  void Confirm(const DataSet& data);

  /// Sets the points of `piece`, and hides the cells that have an invalid corner or, on a flat map,
  /// that span its seam. On a globe it also turns `Vectors` to the Cartesian axes.
  void Shape(const DataSet& data, Piece& piece) const;

private:
  Vector3 At(Index i, Index j, double z = 0) const;
  /// The unit vectors on the globe that the vector's first two components lie along.
  std::array<Vector3, 2> Directions(const DataSet& data, Index i, Index j) const;
  void HideBadCells(const DataSet& data, Piece& piece) const;
  void RotateVectors(const DataSet& data, Piece& piece) const;

  Box Extent;
  std::array<std::vector<double>, 2> Degrees;
  /// Where the values came from.
  std::string Held;
  std::string Awaited;
};

} // namespace sluice
