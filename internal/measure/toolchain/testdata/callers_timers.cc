// Calls MPI from inlined C++, inside and outside a timer, and writes TAU's files itself.
#include <TAU.h>
#define OMPI_SKIP_MPICXX
#include <mpi.h>

namespace grid {
struct Halo {
    __attribute__((always_inline)) void meet() { MPI_Barrier(MPI_COMM_WORLD); }
    __attribute__((noinline)) void push() { meet(); }
    __attribute__((noinline)) void pull() { meet(), meet(); }
};
}

__attribute__((noinline)) void solve(grid::Halo &halo) {
    TAU_PROFILE("solver", "", TAU_USER);
    halo.push();
    halo.pull();
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    grid::Halo halo;
    solve(halo);
    TAU_DB_PURGE();
    for (int i = 0; i < 3; i++) solve(halo);
    halo.push();
    TAU_DB_DUMP();
    MPI_Finalize();
}
