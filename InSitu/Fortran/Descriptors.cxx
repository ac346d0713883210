// Turns Fortran's array descriptors into those of sluice.h, so that a section needs no copy.

#include "InSitu/Api/Refusal.h"

#include <ISO_Fortran_binding.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <tuple>

namespace {

using sluice::insitu::Refuse;

/// 0 for any other.
int TypeOf(const CFI_cdesc_t* array) {
  return array->type == CFI_type_float     ? SLUICE_FLOAT32
         : array->type == CFI_type_double  ? SLUICE_FLOAT64
         : array->type == CFI_type_int32_t ? SLUICE_INT32
         : array->type == CFI_type_int64_t ? SLUICE_INT64
                                           : 0;
}

/// -1 unless the array is contiguous.
CFI_index_t SizeOf(const CFI_cdesc_t* array) {
  CFI_index_t size = 1;
  bool contiguous = true;
  for (int d = 0; d < array->rank; size *= array->dim[d++].extent)
    contiguous &= array->dim[d].extent < 2 ||
                  array->dim[d].sm == size * static_cast<CFI_index_t>(array->elem_len);
  return contiguous || size == 0 ? size : -1;
}

bool AreAlike(const CFI_cdesc_t* a, const CFI_cdesc_t* b) {
  return a->type == b->type && a->rank == b->rank &&
         std::equal(a->dim, a->dim + a->rank, b->dim, [](const CFI_dim_t& x, const CFI_dim_t& y) {
           return x.extent == y.extent && x.sm == y.sm;
         });
}

/// How many numbers the cells take; -1 if their shapes do not tell, or are none.
CFI_index_t LengthOf(const sluice_cells& cells) try {
  return sluice::insitu::ConnectivityLength(cells);
} catch (const std::exception&) {
  return -1;
}

/// Nothing if the arrays cannot be a field.
std::optional<sluice_field> FieldOf(const int* ghosts, bool interleaved, const CFI_cdesc_t* values,
                                    const CFI_cdesc_t* y, const CFI_cdesc_t* z) {
  sluice_field field{nullptr,
                     {values->base_addr, y ? y->base_addr : nullptr, z ? z->base_addr : nullptr},
                     TypeOf(values)};
  const int skipped = interleaved ? 1 : 0;
  if (field.type == 0 || values->rank < 1 + skipped || values->rank > 3 + skipped ||
      (y && (interleaved || !AreAlike(values, y))) || (z && !AreAlike(values, z)) ||
      (interleaved && values->dim[0].sm != static_cast<CFI_index_t>(values->elem_len)))
    return std::nullopt;
  field.components = interleaved ? static_cast<int>(values->dim[0].extent) : 0;
  for (int axis = 0; axis < 3; ++axis) {
    const bool has = axis + skipped < values->rank;
    field.ghosts[axis] = ghosts[axis];
    // An empty array must not pass for one of unknown size.
    field.shape[axis] = !has ? 1
                        : values->dim[axis + skipped].extent > 0
                            ? values->dim[axis + skipped].extent
                            : -1;
    field.strides[axis] = has ? values->dim[axis + skipped].sm : 0;
  }
  return field;
}

} // namespace

extern "C" {

int sluice_fortran_refuse(const char* message) {
  return Refuse(message);
}

int sluice_fortran_initialize(const char* settings, MPI_Fint job, MPI_Fint* simulation) {
  int started = 0;
  MPI_Initialized(&started);
  MPI_Comm mine = MPI_COMM_NULL;
  const int status = sluice_initialize(settings, started ? MPI_Comm_f2c(job) : mine, &mine);
  *simulation = started ? MPI_Comm_c2f(mine) : job;
  return status;
}

int sluice_fortran_add_cells(int* part, const CFI_cdesc_t* points, const CFI_cdesc_t* connectivity,
                             const int* shape, const CFI_cdesc_t* shapes,
                             const CFI_cdesc_t* offsets, const CFI_cdesc_t* ghostPoints,
                             const CFI_cdesc_t* ghostCells) {
  *part = -1;
  sluice_cells cells{SizeOf(points) / 3,
                     points->base_addr,
                     TypeOf(points),
                     0,
                     connectivity->base_addr,
                     TypeOf(connectivity),
                     1,
                     shape ? *shape : 0};
  cells.cell_count = shapes                    ? SizeOf(shapes)
                     : offsets                 ? SizeOf(offsets) - 1
                     : connectivity->rank == 2 ? connectivity->dim[1].extent
                                               : -1;
  bool fits = points->rank == 2 && points->dim[0].extent == 3 && SizeOf(points) >= 0 &&
              cells.point_type != 0 && cells.index_type != 0 && cells.cell_count >= 0 &&
              (!offsets ||
               (offsets->type == connectivity->type && SizeOf(offsets) == cells.cell_count + 1));
  const auto bytesOf = [&](const CFI_cdesc_t* array, CFI_index_t count) {
    fits = fits && (!array || (array->elem_len == 1 && SizeOf(array) == count));
    return array ? static_cast<const std::uint8_t*>(array->base_addr) : nullptr;
  };
  cells.shapes = bytesOf(shapes, cells.cell_count);
  cells.offsets = offsets ? offsets->base_addr : nullptr;
  cells.ghost_points = bytesOf(ghostPoints, cells.point_count);
  cells.ghost_cells = bytesOf(ghostCells, cells.cell_count);
  if (!fits || SizeOf(connectivity) < 0)
    return Refuse("Cells need contiguous arrays: reals `points(3, n)`; integers `connectivity(k, "
                  "cells)`, or all in a row with `shapes` or `offsets`; and a byte each for shapes "
                  "and ghosts.");
  if (const CFI_index_t length = LengthOf(cells); length >= 0 && length != SizeOf(connectivity))
    return Refuse("The cells' shapes or offsets take " + std::to_string(length) +
                  " points in all, and `connectivity` has " + std::to_string(SizeOf(connectivity)) +
                  ".");
  return sluice_add_cells(&cells, part);
}

int sluice_fortran_add_field(int part, const char* name, int place, const int* ghosts,
                             const char* units, bool interleaved, const CFI_cdesc_t* values,
                             const CFI_cdesc_t* y, const CFI_cdesc_t* z) {
  std::optional<sluice_field> field = FieldOf(ghosts, interleaved, values, y, z);
  if (!field)
    return Refuse(std::string("The field \"") + name +
                  "\" must be reals or integers of 4 or 8 bytes, with one dimension per axis. A "
                  "vector is arrays that are alike, or has a contiguous first dimension besides.");
  std::tie(field->name, field->place, field->units) = std::tie(name, place, units);
  return sluice_add_field(part, &*field);
}

int sluice_fortran_add_curvilinear_block(int* part, const int* first, const int* ghosts,
                                         const CFI_cdesc_t* x, const CFI_cdesc_t* y,
                                         const CFI_cdesc_t* z) {
  *part = -1;
  const std::optional<sluice_field> places = FieldOf(ghosts, false, x, y, z);
  if (!places)
    return Refuse("The places of a block's points must be arrays of reals that are alike, with one "
                  "dimension per axis.");
  sluice_block block{x->rank};
  for (int axis = 0; axis < x->rank; ++axis) {
    block.first[axis] = first[axis];
    block.points[axis] = x->dim[axis].extent - 2 * CFI_index_t{ghosts[axis]};
  }
  return sluice_add_curvilinear_block(&block, &*places, part);
}
}
