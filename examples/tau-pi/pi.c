/* Pi by the midpoint rule, timed with TAU's macros. Each rank takes more terms than the one before. */
#include <mpi.h>
#include <stdio.h>

#include <TAU.h>

enum { TERMS = 50000000 };

static double integrate(double from, double to) {
    TAU_PROFILE_TIMER(timer, "integrate", "", TAU_USER);
    TAU_PROFILE_START(timer);
    double sum = 0;
    for (long i = (long)(from * TERMS); i < (long)(to * TERMS); i++) {
        double x = (i + 0.5) / TERMS;
        sum += 4 / (1 + x * x);
    }
    TAU_PROFILE_STOP(timer);
    return sum / TERMS;
}

static double square(double x) { return x * x; }

int main(int argc, char **argv) {
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    TAU_PROFILE_SET_NODE(rank);

    double part = integrate(square((double)rank / size), square((rank + 1.0) / size)), pi;
    MPI_Allreduce(&part, &pi, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0) printf("pi is %.8f\n", pi);
    return MPI_Finalize();
}
