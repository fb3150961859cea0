/* ring.stint is the node's file of: mpicc -g -O1 ring.c -o ring && stint run -- mpirun -np 4 ./ring */
#include <mpi.h>

static volatile double sum;

static __attribute__((noinline)) void work(int steps) {
	for (int i = 0; i < steps; i++) sum += i;
}

int main(int argc, char **argv) {
	int rank, size, token = 0, total;
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	for (int step = 0; step < 20; step++) {
		work(1000000 * (rank + 1));
		MPI_Sendrecv_replace(&token, 1, MPI_INT, (rank + 1) % size, 0, (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
		MPI_Allreduce(&rank, &total, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
	}
	return MPI_Finalize();
}
