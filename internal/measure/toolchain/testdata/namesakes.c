/* A library that has some of MPI's and OpenSHMEM's names, as serial stubs and
 * unrelated libraries do, and a program that calls it. */
#include <stdio.h>

int MPI_Init(int *argc, char ***argv);
long double shmem_init(int a, int b, int c, int d, int e, int f, int g, int h, int i, double x, float y, long double z);

#ifdef LIBRARY
int MPI_Init(int *argc, char ***argv) { return argv ? *argc : -1; }

long double shmem_init(int a, int b, int c, int d, int e, int f, int g, int h, int i, double x, float y, long double z) {
    printf("%d%d%d%d%d%d%d%d%d %g %g ", a, b, c, d, e, f, g, h, i, x, y);
    return 2 * z;
}
#else
int main(int argc, char **argv) {
    for (int call = 0; call < 2; call++) printf("%Lg\n", shmem_init(1, 2, 3, 4, 5, 6, 7, 8, 9, 0.5, 0.25f, 1.5L));
    return MPI_Init(&argc, &argv) != argc;
}
#endif
