#pragma once

#include "Core/Advection/Integration/Batch.h"

namespace sluice {

/// Finds particles' cells where arithmetic on the axes cannot. It belongs to one thread.
class CellSearch {
public:
  virtual ~CellSearch() = default;

  /// For the particles `lanes` of a batch, at their `Probe` positions in one Runge-Kutta stage:
  /// sets the cell and the fractions in it, and the `Transforms` of its corners. Gives the lanes
  /// that are outside the grid.
  virtual Lanes Locate(Batch& batch, int stage, Lanes lanes) = 0;
};

/// What is particular to a kind of grid when a vector is evaluated at a point: how the cell is
/// found, and which way the stored components point. One is chosen for each trace, and is called
/// once for a whole batch of particles.
///
/// This base is that of a rectilinear grid, for which the vectorized Kernels do everything.
class Evaluator {
public:
  Evaluator() = default;
  Evaluator(const Evaluator&) = delete;
  virtual ~Evaluator() = default;

  /// Along this many axes, from x on, cells are found by a search of Cells. The domain's axes only
  /// enclose the grid there.
  const int SearchedAxes = 0;
  /// Each corner's vector must be transformed before they are interpolated.
  const bool TransformsVectors = false;

  /// Null if there is nothing to search for or to transform. `domain` must outlive the result.
  virtual std::unique_ptr<CellSearch> MakeSearch(const FlowDomain& /*domain*/) const {
    return nullptr;
  }
  /// Null unless its SearchedAxes are curvilinear.
  virtual const CurvilinearCellLocator* Cells() const { return nullptr; }
  /// Those of them along which one more cell joins the last layer to the first.
  virtual Flags3 Wraps() const { return Cells() ? Cells()->Closed() : Flags3(); }
  /// A point's cell along them; NoCell if it has none.
  virtual Index3 HomeOf(const FlowDomain& domain, const Vector3& point) const;
  /// A point of the domain, as Cells takes it.
  virtual Target TargetFor(const FlowDomain& domain, const Vector3& point) const;
  /// The point of the domain that lies at `fraction` of a cell.
  virtual Vector3 PointIn(const FlowDomain& domain, const Index3& cell,
                          const Vector3& fraction) const;

  /// Whether the transforms also scale the vector, from true lengths to those of a map.
  virtual bool HasMapFactors() const { return false; }
  /// Those along x and y, at one of the four lower corners of a lane's cell.
  virtual std::array<double, 2> MapFactorsAt(const Batch&, int /*lane*/, int /*corner*/) const {
    return {1, 1};
  }

  /// For a lane that is sampled: per axis of the grid, how fast its index grows with the true
  /// distance along x, y and z.
  virtual std::array<Vector3, 3> IndexGradients(const FlowDomain& domain, const Batch& batch,
                                                int lane) const;
  /// What the turning of the components' basis from point to point adds to the vorticity along z,
  /// if the transforms leave that out.
  virtual double SpinOfBasis(const FlowDomain&, const Vector3& /*point*/,
                             const Vector3& /*velocity*/) const {
    return 0;
  }

protected:
  Evaluator(int searchedAxes, bool transformsVectors)
      : SearchedAxes(searchedAxes), TransformsVectors(transformsVectors) {}

  /// A node of Cells in true lengths, as seen from `target`.
  virtual Vector3 TrueOffsetOf(const FlowDomain&, const Vector3& node, const Target&) const {
    return node;
  }
};

// For the searches.

/// Where a lane is sampled.
Vector3 ProbeOf(const FlowDomain& domain, const Batch& batch, int lane);
/// Tells the step control how wide a lane's cell is.
void SetWidth(Batch& batch, int axis, int lane, double width);
/// Sets a lane's cell and fractions along the first `axes`.
void SetPlace(Batch& batch, int lane, const Index3& cell, const Vector3& fraction, int axes);

} // namespace sluice
