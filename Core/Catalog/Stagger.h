#pragma once

// Staggered grids: how values on the faces or corners of cells are averaged to the centres.

#include "Core/Catalog/Series.h"

namespace sluice {

/// A value at grid point p is the mean of the stored values at p plus each of these.
using Shifts = std::vector<Index3>;

/// The shifts that bring values on `own` axes to the points of `centre`, if along each axis they
/// lie on those points or between them.
std::optional<Shifts> ShiftsBetween(const std::array<Axis, 3>& own,
                                    const std::array<Axis, 3>& centre);

/// Each of `shifts` with each of `offsets` along an axis.
Shifts SpreadShifts(const Shifts& shifts, int axis, const std::vector<Index>& offsets);

/// With its levels in the opposite order.
std::shared_ptr<const Series> UpsideDown(const Series& series);

/// For two variables of one shape whose 2-D longitudes and latitudes differ, as in NEMO and POP:
/// reads a few of those, and adds to `shifts`. Throws InputError if they are not half a cell apart.
Shifts AddShiftsByLonLat(const Shifts& shifts, const FileVariable& own, const FileVariable& centre);

/// Whether the 2-D longitudes and latitudes of two variables of one shape are less than a cell
/// apart, by a few of them.
bool HasPlacesOf(const FileVariable& own, const FileVariable& other);

/// One of a variable's auxiliary coordinates, given the same axes and steps.
FileVariable CoordinateVariable(const FileVariable& variable, const Variable& coordinate);

/// The unpacked values of a 2-D variable on a box of its own grid points, at its first step, x
/// fastest. For coordinates only: it reads through the format's library.
std::vector<double> ReadPlane(const FileVariable& variable, const Box& box);

} // namespace sluice
