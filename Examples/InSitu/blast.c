/* A blast of dense gas, carried and wound up by a swirling flow in the unit cube.
 *
 * Finite volumes with limited slopes, one axis at a time; each rank has a slab along z.
 * Usage: blast SETTINGS [CELLS [STEPS]] */
#include <sluice.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { GHOSTS = 2 };

typedef struct {
  MPI_Comm comm;
  int rank, ranks;
  long size[3], first_z, stride[3];
  double h;
  /* With ghost layers. */
  double* density;
  /* At the cells' centres, interleaved. */
  float* velocity;
} Slab;

static double* at(const Slab* s, long i, long j, long k) {
  return s->density + (i + GHOSTS) + (j + GHOSTS) * s->stride[1] + (k + GHOSTS) * s->stride[2];
}

/* Two rolls at right angles. No gas crosses a wall, and none is compressed. */
static double speed(int axis, const double p[3], double time) {
  const double x = M_PI * p[0], y = M_PI * p[1], z = M_PI * p[2], roll = 0.5 * cos(time);
  return axis == 0   ? sin(x) * (cos(y) + roll * cos(z))
         : axis == 1 ? -cos(x) * sin(y)
                     : -roll * cos(x) * sin(z);
}

static void centre(const Slab* s, const long cell[3], double p[3]) {
  for (int axis = 0; axis < 3; ++axis)
    p[axis] = ((double)(cell[axis] + (axis == 2 ? s->first_z : 0)) + 0.5) * s->h;
}

/* Sets `cell` to the slab's n-th, and tells whether it has one. */
static int find_cell(const Slab* s, long n, long cell[3]) {
  cell[0] = n % s->size[0];
  cell[1] = n / s->size[0] % s->size[1];
  cell[2] = n / s->size[0] / s->size[1];
  return cell[2] < s->size[2];
}

static void exchange(Slab* s) {
  const int count = (int)(GHOSTS * s->stride[2]);
  const int below = s->rank > 0 ? s->rank - 1 : MPI_PROC_NULL;
  const int above = s->rank + 1 < s->ranks ? s->rank + 1 : MPI_PROC_NULL;
  double* bottom = s->density + count;
  double* top = s->density + s->size[2] * s->stride[2];
  MPI_Sendrecv(bottom, count, MPI_DOUBLE, below, 0, top + count, count, MPI_DOUBLE, above, 0,
               s->comm, MPI_STATUS_IGNORE);
  MPI_Sendrecv(top, count, MPI_DOUBLE, above, 0, s->density, count, MPI_DOUBLE, below, 0, s->comm,
               MPI_STATUS_IGNORE);
}

/* The value that crosses the face before `q` in one step, with van Leer's limiter. */
static double upwind(const double* q, long stride, double courant) {
  const double* from = courant > 0 ? q - stride : q;
  const double left = from[0] - from[-stride], right = from[stride] - from[0];
  const double slope = left * right > 0 ? 2 * left * right / (left + right) : 0;
  return from[0] + 0.5 * (copysign(1, courant) - courant) * slope;
}

static void advance(Slab* s, double time, double dt, double* change) {
  for (int axis = 0; axis < 3; ++axis) {
    if (axis == 2)
      exchange(s);
    for (long n = 0, c[3]; find_cell(s, n, c); ++n) {
      const double* q = at(s, c[0], c[1], c[2]);
      double p[3];
      centre(s, c, p);
      change[n] = 0;
      for (int side = 0; side < 2; ++side) {
        double face[3] = {p[0], p[1], p[2]};
        face[axis] += (side - 0.5) * s->h;
        const double courant = speed(axis, face, time) * dt / s->h;
        change[n] +=
            (1 - 2 * side) * courant * upwind(q + side * s->stride[axis], s->stride[axis], courant);
      }
    }
    for (long n = 0, c[3]; find_cell(s, n, c); ++n) {
      *at(s, c[0], c[1], c[2]) += change[n];
    }
  }
}

static void check(int status, int rank) {
  if (status != SLUICE_OK && rank == 0)
    fprintf(stderr, "blast: %s\n", sluice_last_error());
}

/* All that the solver has to do for Sluice at each step. */
static void show(const Slab* s, int step, double time) {
  const sluice_block block = {.first = {0, 0, s->first_z},
                              .points = {s->size[0] + 1, s->size[1] + 1, s->size[2] + 1},
                              .spacing = {s->h, s->h, s->h}};
  const sluice_field density = {.name = "density",
                                .values = {s->density},
                                .type = SLUICE_FLOAT64,
                                .place = SLUICE_CELLS,
                                .ghosts = {GHOSTS, GHOSTS, GHOSTS}};
  const sluice_field velocity = {.name = "velocity",
                                 .values = {s->velocity},
                                 .type = SLUICE_FLOAT32,
                                 .place = SLUICE_CELLS,
                                 .components = 3};
  int part = 0;
  check(sluice_begin_step(step, time), s->rank);
  sluice_add_block(&block, &part);
  sluice_add_field(part, &density);
  sluice_add_field(part, &velocity);
  /* It also tells of any mistake in the three calls above. */
  check(sluice_end_step(), s->rank);
}

static int simulate(MPI_Comm comm, long cells, int steps) {
  Slab s = {.comm = comm, .h = 1.0 / (double)cells};
  MPI_Comm_rank(comm, &s.rank);
  MPI_Comm_size(comm, &s.ranks);
  if (cells < (long)GHOSTS * s.ranks) {
    fprintf(stderr, "blast: give each rank %d layers of cells or more.\n", GHOSTS);
    return 1;
  }
  s.first_z = cells * s.rank / s.ranks;
  s.size[0] = s.size[1] = cells;
  s.size[2] = cells * (s.rank + 1) / s.ranks - s.first_z;
  s.stride[0] = 1;
  s.stride[1] = cells + 2 * GHOSTS;
  s.stride[2] = s.stride[1] * s.stride[1];
  const long count = cells * cells * s.size[2];
  s.density = calloc(s.stride[2] * (s.size[2] + 2 * GHOSTS), sizeof(double));
  s.velocity = malloc(3 * count * sizeof(float));
  double* change = malloc(count * sizeof(double));
  const double dt = 0.5 * s.h;
  double p[3];
  for (long n = 0, c[3]; find_cell(&s, n, c); ++n) {
    centre(&s, c, p);
    const double radius = hypot(hypot(p[0] - 0.5, p[1] - 0.28), p[2] - 0.5);
    *at(&s, c[0], c[1], c[2]) = 0.5 - 0.5 * tanh((radius - 0.2) / s.h);
  }
  for (int step = 0; step <= steps; ++step) {
    if (step > 0)
      advance(&s, (step - 0.5) * dt, dt, change);
    for (long n = 0, c[3]; find_cell(&s, n, c); ++n) {
      centre(&s, c, p);
      for (int axis = 0; axis < 3; ++axis)
        s.velocity[3 * n + axis] = (float)speed(axis, p, step * dt);
    }
    show(&s, step, step * dt);
  }
  free(s.density);
  free(s.velocity);
  free(change);
  return 0;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm comm = MPI_COMM_NULL;
  int status = sluice_initialize(argc > 1 ? argv[1] : "inline.toml", MPI_COMM_WORLD, &comm);
  int failed = 0;
  if (status == SLUICE_OK) {
    /* A stager gets here only when the simulation is over. */
    if (comm != MPI_COMM_NULL)
      failed = simulate(comm, argc > 2 ? strtol(argv[2], NULL, 10) : 48,
                        argc > 3 ? (int)strtol(argv[3], NULL, 10) : 120);
    status = sluice_finalize();
  }
  check(status, rank);
  MPI_Finalize();
  return failed || status != SLUICE_OK;
}
