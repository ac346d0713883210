/* The double gyre of Shadden, Lekien and Marsden, with its velocity on cells: those of two levels
 * of AMR, or triangles. Each rank has some rows. The finer level follows the line between the
 * gyres. Usage: gyre SETTINGS amr|triangles */
#include <sluice.h>

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { COLUMNS = 64, ROWS = 32, CELLS = 2 * COLUMNS * ROWS, POINTS = (COLUMNS + 1) * (ROWS + 1) };
static const double spacing = 1.0 / ROWS;

static double sway(double time) {
  return 0.25 * sin(0.2 * M_PI * time);
}

static void flow(double x, double y, double time, double velocity[2]) {
  const double a = sway(time), f = a * x * x + (1 - 2 * a) * x;
  velocity[0] = -0.1 * M_PI * sin(M_PI * f) * cos(M_PI * y);
  velocity[1] = 0.1 * M_PI * cos(M_PI * f) * sin(M_PI * y) * (2 * a * x + 1 - 2 * a);
}

static void add_velocity(int part, const void* values) {
  const sluice_field field = {.name = "velocity",
                              .values = {values},
                              .type = SLUICE_FLOAT64,
                              .place = SLUICE_CELLS,
                              .components = 2};
  sluice_add_field(part, &field);
}

static void add_levels(int first_row, int rows, double time) {
  static double velocity[2][CELLS][2];
  for (int level = 0; level < 2; ++level) {
    const int scale = 1 << level, columns = level == 0 ? COLUMNS : COLUMNS / 2;
    const int first = level == 0 ? 0 : 2 * (int)((0.75 + sway(time)) / spacing);
    const double h = spacing / scale;
    for (int j = 0; j < rows * scale; ++j)
      for (int i = 0; i < columns; ++i)
        flow((first + i + 0.5) * h, (first_row * scale + j + 0.5) * h, time,
             velocity[level][j * columns + i]);
    const sluice_block block = {.dimensions = 2,
                                .first = {first, (int64_t)first_row * scale},
                                .points = {columns + 1, rows * scale + 1},
                                .spacing = {h, h},
                                .level = level,
                                .refinement = 2};
    int part = 0;
    sluice_add_block(&block, &part);
    add_velocity(part, velocity[level]);
  }
}

static void add_triangles(int first_row, int rows, double time) {
  static double points[POINTS][3], velocity[CELLS][2];
  static int64_t corners[CELLS][3];
  int64_t count = 0;
  for (int j = 0; j <= rows; ++j)
    for (int i = 0; i <= COLUMNS; ++i) {
      const int point = j * (COLUMNS + 1) + i;
      points[point][0] = i * spacing;
      points[point][1] = (first_row + j) * spacing;
      for (int upper = 0; upper < 2 && i < COLUMNS && j < rows; ++upper, ++count) {
        corners[count][0] = point;
        corners[count][1] = point + (upper ? COLUMNS + 2 : 1);
        corners[count][2] = point + COLUMNS + 2 - upper;
        flow((i + (2.0 - upper) / 3) * spacing, (first_row + j + (1.0 + upper) / 3) * spacing, time,
             velocity[count]);
      }
    }
  const sluice_cells cells = {.point_count = (int64_t)(rows + 1) * (COLUMNS + 1),
                              .points = points,
                              .cell_count = count,
                              .connectivity = corners,
                              .shape = SLUICE_TRIANGLE};
  int part = 0;
  sluice_add_cells(&cells, &part);
  add_velocity(part, velocity);
}

static int simulate(MPI_Comm comm, int on_triangles) {
  int rank = 0, ranks = 1, status = SLUICE_OK;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &ranks);
  const int first_row = ROWS * rank / ranks, rows = ROWS * (rank + 1) / ranks - first_row;
  for (int step = 0; step <= 20 && status == SLUICE_OK; ++step) {
    sluice_begin_step(step, 0.5 * step);
    if (rows > 0)
      (on_triangles ? add_triangles : add_levels)(first_row, rows, 0.5 * step);
    /* It also tells of any mistake in the calls before. */
    status = sluice_end_step();
  }
  return status;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm comm = MPI_COMM_NULL;
  int status = sluice_initialize(argc > 1 ? argv[1] : "gyre.toml", MPI_COMM_WORLD, &comm);
  if (status == SLUICE_OK) {
    if (comm != MPI_COMM_NULL)
      status = simulate(comm, argc > 2 && strcmp(argv[2], "triangles") == 0);
    status = sluice_finalize() == SLUICE_OK ? status : SLUICE_OK + 1;
  }
  if (status != SLUICE_OK)
    fprintf(stderr, "gyre: %s\n", sluice_last_error());
  MPI_Finalize();
  return status != SLUICE_OK;
}
