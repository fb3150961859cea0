/* Polls from two callers for a message that comes only afterwards, and prints how often and how long. */
#include <mpi.h>
#include <stdio.h>

#define FUNCTION __attribute__((noinline))

static MPI_Request request;

static FUNCTION int arrived(void) {
    int index, flag;
    MPI_Testany(1, &request, &index, &flag, MPI_STATUS_IGNORE);
    return flag;
}

static FUNCTION long briefly(void) {
    long polls = 0;
    while (polls < 10000) polls += 1 + arrived();
    return polls;
}

static FUNCTION long patiently(double seconds) {
    long polls = 0;
    for (double end = MPI_Wtime() + seconds; polls % 1024 || MPI_Wtime() < end;) polls += 1 + arrived();
    for (int word = 1, sent = 0; polls++, !arrived(); sent = 1)
        if (!sent) MPI_Send(&word, 1, MPI_INT, 0, 0, MPI_COMM_SELF);
    return polls;
}

int main(int argc, char **argv) {
    int word = 0;
    MPI_Init(&argc, &argv);
    MPI_Irecv(&word, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &request);
    long few = briefly();
    printf("%ld %ld\n", few, patiently(1.0));
    MPI_Finalize();
    return word != 1;
}
