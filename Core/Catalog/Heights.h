#pragma once

#include "Core/Catalog/Catalog.h"

namespace sluice {

/// The variable in which a pack keeps the true heights.
constexpr const char* PackedHeights = "true_z";

/// For data on `grid` that has its times, its cut axes, `Nearby` and its masks: gives it true
/// heights if its levels call for them and the files have what that takes. If they lack something,
/// the grid's `HeightsProblem` says what. Throws IoError.
void AddHeights(const Catalog& catalog, const ArrayGrid& grid, DataSet& data);

/// For FileHeader::LevelsHash. Throws Error.
std::uint64_t HashOfLevels(const FileHeader& file);

/// Whether two files' values of a term differ by no more than packing them into 16 bits explains.
/// Invalid ones are not compared.
bool AreAlike(const std::vector<double>& a, const std::vector<double>& b);

/// The z of the levels, as a field.
Field LevelsAsField(const DataSet& data);

/// Midway between two or more points, and as far beyond the ends.
std::vector<double> FacesAround(const std::vector<double>& points);

/// The faces between and around the points of an axis: where the files put them, and else midway.
/// The highest face of an ocean's levels is the surface, if that is near.
std::vector<double> FacesAlong(const DataSet& data, int axis);

} // namespace sluice
