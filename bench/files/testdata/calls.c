/* Prints for each kind of call its name, and the median nanoseconds through stint and past it, with tabs between. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { ROUNDS = 101 };

/* The C library's second names for these, which stint does not stand in front of. */
void *__libc_malloc(size_t size);
void __libc_free(void *block);
ssize_t __write(int fd, const void *bytes, size_t size);
size_t _IO_fwrite(const void *items, size_t size, size_t count, FILE *stream);
int _IO_fprintf(FILE *stream, const char *format, ...);

static void *volatile block;
static int file;
static FILE *stream;

static double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return 1e9 * (double)t.tv_sec + (double)t.tv_nsec;
}

static int ascending(const void *a, const void *b) { return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b); }

static double median(double *times) { return qsort(times, ROUNDS, sizeof *times, ascending), times[ROUNDS / 2]; }

#define TIME(count, call, into)                 \
    do {                                        \
        lseek(file, 0, SEEK_SET), rewind(stream); \
        double began = now();                   \
        for (int i = 0; i < count; i++) call;   \
        into = (now() - began) / count;         \
    } while (0)

#define COMPARE(name, count, through, past)                                                             \
    do {                                                                                                \
        double with[ROUNDS], without[ROUNDS];                                                           \
        for (int round = 0; round < ROUNDS; round++) {                                                  \
            TIME(count, past, without[round]);                                                          \
            TIME(count, through, with[round]);                                                          \
        }                                                                                               \
        printf("%s\t%f\t%f\n", name, median(with), median(without));                                    \
    } while (0)

int main(void) {
    file = open("bytes", O_WRONLY | O_CREAT, 0600);
    if (file < 0 || !(stream = fopen("text", "w"))) return 1;
    COMPARE("malloc and free of 64 bytes, over the bare calls", 500000, free(block = malloc(64)), __libc_free(block = __libc_malloc(64)));
    COMPARE("the same of 64 KiB", 200000, free(block = malloc(1 << 16)), __libc_free(block = __libc_malloc(1 << 16)));
    COMPARE("a write of one byte to a file, over the bare call", 10000, (void)!write(file, "x", 1), __write(file, "x", 1));
    COMPARE("a buffered fwrite of 8 bytes", 200000, fwrite("12345678", 8, 1, stream), _IO_fwrite("12345678", 8, 1, stream));
    COMPARE("a buffered fprintf of one integer", 50000, fprintf(stream, "%d\n", i), _IO_fprintf(stream, "%d\n", i));
    return 0;
}
