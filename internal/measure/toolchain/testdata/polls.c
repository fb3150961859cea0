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

static FUNCTION int probe(void) {
    int flag;
    MPI_Iprobe(0, 1, MPI_COMM_SELF, &flag, MPI_STATUS_IGNORE);
    return flag;
}

static FUNCTION int odd(void) { return probe() + 1; }
static FUNCTION int even(void) { return probe() + 2; }

int main(int argc, char **argv) {
    int word = 0;
    MPI_Init(&argc, &argv);
    MPI_Irecv(&word, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &request);
    for (int i = 0, sum = 0; i < 60000; i++) word = (sum += i / 7 % 3 ? odd() : even()) < 0;
    long few = briefly();
    printf("%ld %ld\n", few, patiently(1.0));
    MPI_Finalize();
    return word != 1;
}
