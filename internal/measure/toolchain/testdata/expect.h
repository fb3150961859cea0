/* A test program says, beside each call, what its profile must hold. The Go side
 * adds up the lines of expected.RANK and compares them with the whole profile. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static FILE *expected;
static int rank, ranks;

static inline void begin_expecting(int own_rank, int job_size) {
    char name[32];
    rank = own_rank, ranks = job_size;
    snprintf(name, sizeof name, "expected.%d", rank);
    expected = fopen(name, "w");
    setlinebuf(expected);
}

/* A large-count call is listed without its _c. */
static inline void expect_call(const char *name, long sent, long received) {
    int length = (int)strlen(name);
    fprintf(expected, "%ld %ld %.*s()\n", sent, received, strcmp(name + length - 2, "_c") ? length : length - 2, name);
}

static inline void expect_event(const char *name, long value) { fprintf(expected, "%ld 0 %s\n", value, name); }

static inline void expect_peer(const char *direction, int peer, long bytes) {
    fprintf(expected, "%ld 0 Message size %s node %d\n", bytes, direction, peer);
}

/* Each makes the call, and has its result. Peers are ranks of the whole job. */
#define MOVES(sent, received, function, ...) (expect_call(#function, sent, received), function(__VA_ARGS__))
#define CALLS(function, ...) MOVES(0, 0, function, __VA_ARGS__)
#define SENDS(bytes, peer, function, ...) (expect_peer("sent to", peer, bytes), MOVES(bytes, 0, function, __VA_ARGS__))
#define FETCHES(bytes, peer, function, ...) (expect_peer("fetched from", peer, bytes), MOVES(0, bytes, function, __VA_ARGS__))
#define EXCHANGES(sent, fetched, peer, function, ...) \
    (expect_peer("sent to", peer, sent), expect_peer("fetched from", peer, fetched), MOVES(sent, fetched, function, __VA_ARGS__))

/* The program checks what it got, since measuring must not change that. */
#define CHECK(condition) ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: not %s\n", __FILE__, __LINE__, #condition), exit(1)))
