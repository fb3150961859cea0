/* A wave on a square membrane, stepped in the phases of a Cactus simulation. Each rank has a strip of rows.
 *
 *     mpicc -O2 wave.c -o wave $(stint config --cflags --libs) -lm
 *     stint run --wait --cactus wave.par -- mpirun -np 2 ./wave
 *
 * It counts its own floating-point operations, so the plot is in MFLOP/s on any machine.
 * The arguments are the number of steps, and of points on a side. */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#include <stint.h>

/* Rows 0 and rows + 1 are copies of the neighbours' edges. The membrane's own edge stays at 0. */
struct strip {
    int side, rows, first_row, above, below;
    double *now, *before;
};

static stint_counter *flops;

static double *row_of(double *field, const struct strip *s, int row) { return field + (size_t)row * (s->side + 2); }

static uint64_t points(const struct strip *s) { return (uint64_t)s->rows * s->side; }

static void pluck(struct strip *s) {
    STINT_SCOPE("pluck");
    for (int row = 1; row <= s->rows; row++)
        for (int i = 1; i <= s->side; i++) {
            double x = (double)i / s->side - 0.4, y = (double)(s->first_row + row) / s->side - 0.3;
            row_of(s->now, s, row)[i] = row_of(s->before, s, row)[i] = exp(-200 * (x * x + y * y));
        }
    stint_count(flops, 8 * points(s)); /* without those inside exp */
}

static void exchange_edges(struct strip *s) {
    STINT_SCOPE("exchange_edges");
    MPI_Sendrecv(row_of(s->now, s, 1), s->side + 2, MPI_DOUBLE, s->above, 0,
                 row_of(s->now, s, s->rows + 1), s->side + 2, MPI_DOUBLE, s->below, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(row_of(s->now, s, s->rows), s->side + 2, MPI_DOUBLE, s->below, 0,
                 row_of(s->now, s, 0), s->side + 2, MPI_DOUBLE, s->above, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/* The leapfrog scheme at a Courant number of 1/2. The new values take the place of the oldest. */
static void leap(struct strip *s) {
    STINT_SCOPE("leap");
    for (int row = 1; row <= s->rows; row++) {
        const double *up = row_of(s->now, s, row - 1), *here = row_of(s->now, s, row), *down = row_of(s->now, s, row + 1);
        double *next = row_of(s->before, s, row);
        for (int i = 1; i <= s->side; i++) next[i] = here[i] - next[i] + 0.25 * (here[i - 1] + here[i + 1] + up[i] + down[i]);
    }
    stint_count(flops, 6 * points(s));
    double *newest = s->before;
    s->before = s->now;
    s->now = newest;
}

static void damp(struct strip *s) {
    STINT_SCOPE("damp");
    for (int row = 1; row <= s->rows; row++) {
        double *now = row_of(s->now, s, row), *before = row_of(s->before, s, row);
        for (int i = 1; i <= s->side; i++) now[i] -= 1e-4 * (now[i] - before[i]);
    }
    stint_count(flops, 3 * points(s));
}

static double kinetic_energy(struct strip *s) {
    STINT_SCOPE("kinetic_energy");
    double own = 0, all;
    for (int row = 1; row <= s->rows; row++)
        for (int i = 1; i <= s->side; i++) {
            double speed = row_of(s->now, s, row)[i] - row_of(s->before, s, row)[i];
            own += speed * speed;
        }
    stint_count(flops, 3 * points(s));
    MPI_Allreduce(&own, &all, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return all;
}

int main(int argc, char **argv) {
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int steps = argc > 1 ? atoi(argv[1]) : 40000, side = argc > 2 ? atoi(argv[2]) : 800;
    flops = stint_counter_new("flops");
    stint_event *energy = stint_event_new("kinetic energy");

    stint_mark("initial");
    struct strip s = {
        .side = side,
        .first_row = rank * side / ranks,
        .rows = (rank + 1) * side / ranks - rank * side / ranks,
        .above = rank > 0 ? rank - 1 : MPI_PROC_NULL,
        .below = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL,
    };
    s.now = calloc((size_t)(s.rows + 2) * (side + 2), sizeof *s.now);
    s.before = calloc((size_t)(s.rows + 2) * (side + 2), sizeof *s.before);
    if (side < ranks || !s.now || !s.before) {
        fprintf(stderr, "wave: cannot make a membrane of side %d on %d ranks\n", side, ranks);
        MPI_Abort(MPI_COMM_WORLD, 2);
    }
    pluck(&s);

    for (int step = 0; step < steps; step++) {
        stint_mark("prestep");
        exchange_edges(&s);
        stint_mark("evol");
        leap(&s);
        stint_mark("poststep");
        damp(&s);
        /* The energy is followed closely for a while, and otherwise now and then. */
        if (step % 10000 >= 7500 || step % 20 == 0) {
            stint_mark("analysis");
            stint_trigger(energy, kinetic_energy(&s));
        }
    }

    stint_mark("default");
    double last = kinetic_energy(&s);
    if (rank == 0) printf("kinetic energy after %d steps: %.6g\n", steps, last);
    free(s.now);
    free(s.before);
    MPI_Finalize();
}
