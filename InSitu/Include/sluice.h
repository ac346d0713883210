/* In situ analysis and asynchronous output for MPI simulations. See docs/insitu.md.
 *
 * Every call returns a status, and none aborts. Call them from the thread that calls MPI. Members
 * that an initializer leaves out are 0, which always means the default. */
#ifndef SLUICE_H
#define SLUICE_H

#include <mpi.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-use-using) */

enum {
  SLUICE_OK = 0,
  /* A call out of order, or data that cannot be as it is described. */
  SLUICE_BAD_CALL = 1,
  SLUICE_BAD_SETTINGS = 2,
  /* Some output is not on storage. The call itself has done its work. */
  SLUICE_WRITE_FAILED = 3,
  /* Anything else, such as a lack of memory. */
  SLUICE_FAILED = 4
};

/* Types of numbers. */
enum { SLUICE_FLOAT32 = 1, SLUICE_FLOAT64 = 2, SLUICE_INT32 = 3, SLUICE_INT64 = 4 };

/* What a field's values belong to. */
enum { SLUICE_POINTS = 1, SLUICE_CELLS = 2 };

/* Shapes of cells. Their numbers, and the order of their points, are VTK's. */
enum {
  SLUICE_VERTEX = 1,
  SLUICE_LINE = 3,
  SLUICE_TRIANGLE = 5,
  SLUICE_POLYGON = 7,
  SLUICE_QUAD = 9,
  SLUICE_TETRA = 10,
  SLUICE_HEXAHEDRON = 12,
  SLUICE_WEDGE = 13,
  SLUICE_PYRAMID = 14
};

/* A box of one grid that all ranks share. Blocks may share points or not, and may leave holes. */
typedef struct sluice_block {
  /* 1, 2 or 3 [3]. Further axes are flat, and only their origin counts. */
  int dimensions;
  /* The index of its first point, and so of its first cell, on its level. */
  int64_t first[3];
  /* Its points along x, y and z, without ghost layers: one more than its cells. */
  int64_t points[3];
  /* Where the grid's index 0 lies, which is the same for all blocks. */
  double origin[3];
  /* Between its points. */
  double spacing[3];
  /* For a stretched axis, in place of those two: the places of its points, ascending. */
  const double* coordinates[3];
  /* For AMR: its level, 0 being the coarsest, and the ratio of each level's spacing to the next's.
   */
  int level;
  int refinement;
} sluice_block;

/* A piece of an unstructured mesh. */
typedef struct sluice_cells {
  int64_t point_count;
  /* x, y and z of each point in turn. */
  const void* points;
  /* [SLUICE_FLOAT64] */
  int point_type;
  int64_t cell_count;
  /* The numbers of each cell's points in turn. */
  const void* connectivity;
  /* Of `connectivity` and `offsets` [SLUICE_INT64]. */
  int index_type;
  /* The number of the first point, and the first offset: 0, or 1 as in Fortran. */
  int base;
  /* The shape of all cells; or else `shapes` has one for each. */
  int shape;
  const uint8_t* shapes;
  /* Where each cell starts in `connectivity`, and where the last ends. Only polygons need them. */
  const void* offsets;
  /* Null, or a byte for each that is not 0 if another piece owns it. */
  const uint8_t* ghost_points;
  const uint8_t* ghost_cells;
} sluice_cells;

/* Values on a block or a piece. They must stay as they are until sluice_end_step returns. */
typedef struct sluice_field {
  const char* name;
  /* One array, in which any components are interleaved; or an array for each component. */
  const void* values[3];
  int type;
  int place;
  /* [as many as there are arrays] */
  int components;
  /* The ghost layers on each side along x, y and z. `values` points at the first of them. */
  int ghosts[3];
  /* The bytes between neighbours along x, y and z [dense, x fastest]. */
  int64_t strides[3];
  /* If given, the size of the array with its ghost layers is checked against the block's. */
  int64_t shape[3];
  /* As "m/s" [none]. */
  const char* units;
} sluice_field;

/* NOLINTEND(modernize-use-using) */

/* Collective over `job`. Gives the simulation its own communicator, also if it fails. On ranks that
 * the settings set aside, it returns only when the simulation has ended, and gives MPI_COMM_NULL.
 */
int sluice_initialize(const char* settings, MPI_Comm job, MPI_Comm* simulation);

/* Collective over the simulation, like sluice_end_step. */
int sluice_begin_step(int64_t step, double time);

/* The parts that follow are of another mesh, with this name: a channel, as Catalyst says. Each step
 * starts on the channel with no name, which is "". */
int sluice_set_channel(const char* name);

/* Each describes one part of this rank's mesh, and gives its number for sluice_add_field. */
int sluice_add_block(const sluice_block* block, int* part);
int sluice_add_cells(const sluice_cells* cells, int* part);
/* A block whose points each have a place of their own. `places` is like a field on its points, with
 * 2 or 3 real components and no need of a name. Origin, spacing and coordinates are not used. */
int sluice_add_curvilinear_block(const sluice_block* block, const sluice_field* places, int* part);

/* Every part must get the same fields. */
int sluice_add_field(int part, const sluice_field* field);

/* Runs the inline analyses that are due, and hands the step to the stagers. If any rank's
 * description was refused, all ranks get that error, and nothing is done with the step. */
int sluice_end_step(void);

/* Between sluice_begin_step and sluice_end_step: numbers that Catalyst scripts find by this name in
 * `info.catalyst_params`. They are copied, and those of the first rank count. */
int sluice_add_parameter(const char* name, const double* values, int count);

/* The `count` numbers that an inline script's `catalyst_results` has last set by this name, on this
 * rank. If there are none, `values` stay as they are, and the status is SLUICE_BAD_CALL. */
int sluice_get_result(const char* name, double* values, int count);

/* Collective over `job`. Waits until all output is on storage. */
int sluice_finalize(void);

/* Why the last call that failed did so. It holds until another fails. */
const char* sluice_last_error(void);

#ifdef __cplusplus
}
#endif

#endif
