/* The ledger's memory: a file or plain pages, in segments that never move. */
#include "runtime.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FIRST_SEGMENT = 64 << 10, LARGEST_SEGMENT = 4 << 20, MAX_SEGMENTS = MAX_BYTES / LARGEST_SEGMENT + 8 };

struct header *ledger;

static struct {
    struct node *cells;
    uint32_t count;
} segments[MAX_SEGMENTS];
static uint32_t segment_count, capacity, free_count;

/* The descriptor only holds the lock. Programs close descriptors that they do
 * not know, so growing opens the file again by name. */
static char path[PATH_MAX];
static int lock_fd = -1;
static struct stat identity;

bool ledger_is_file(void) { return path[0] != '\0'; }

/* Reserves before it maps, or a full disk would be a SIGBUS. */
static void *map_file(int fd, size_t offset, size_t size) {
    struct rlimit limit;
    bool too_large = getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < offset + size; /* would raise SIGXFSZ */
    do errno = too_large ? EFBIG : posix_fallocate(fd, (off_t)offset, (off_t)size);
    while (errno == EINTR);
    return errno ? MAP_FAILED : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, (off_t)offset);
}

static void *map_segment(size_t offset, size_t size) {
    if (!ledger_is_file()) return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    /* A mapping of the locked descriptor keeps the lock even if the program closes it. */
    if (offset == 0) return map_file(lock_fd, offset, size);
    int fd = open(path, O_RDWR | O_CLOEXEC);
    if (fd < 0) return MAP_FAILED;
    void *memory = map_file(fd, offset, size);
    close(fd);
    return memory;
}

static int grow(void) {
    size_t offset = (size_t)capacity * CELL_SIZE;
    size_t size = offset < FIRST_SEGMENT ? FIRST_SEGMENT : offset < LARGEST_SEGMENT ? offset : LARGEST_SEGMENT;
    if (offset + size > MAX_BYTES) return EFBIG;
    void *memory = map_segment(offset, size);
    if (memory == MAP_FAILED) return errno;
    free_count = (uint32_t)(size / CELL_SIZE);
    capacity += free_count;
    segments[segment_count].cells = memory;
    segments[segment_count++].count = free_count;
    return 0;
}

static int create_file(const char *dir) {
    static const char extension[] = ".ledger";
    if (snprintf(path, sizeof path, "%s/%d-XXXXXX%s", dir, (int)getpid(), extension) >= (int)sizeof path) return ENAMETOOLONG;
    int fd = mkostemps(path, sizeof extension - 1, O_CLOEXEC);
    if (fd < 0) return errno;
    /* A program that runs with a standard stream closed must not write into its ledger. */
    lock_fd = fcntl(fd, F_DUPFD_CLOEXEC, 3);
    close(fd);
    int failed;
    do failed = flock(lock_fd, LOCK_EX);
    while (failed && errno == EINTR);
    int error = failed || fstat(lock_fd, &identity) ? errno : grow();
    if (error) {
        unlink(path);
        close(lock_fd);
    }
    return error;
}

int ledger_open(const char *dir) {
    int error = dir ? create_file(dir) : grow();
    if (error) {
        path[0] = '\0';
        return error;
    }
    ledger = (struct header *)segments[0].cells;
    ledger->version = LEDGER_VERSION;
    ledger->cells = HEADER_CELLS;
    free_count -= HEADER_CELLS;
    return 0;
}

struct node *ledger_allocate(uint32_t count, uint32_t *number) {
    if (free_count < count && ((ledger->flags & FLAG_FULL) || grow() != 0)) {
        STORE(ledger->flags, ledger->flags | FLAG_FULL);
        return NULL;
    }
    struct node *cells = segments[segment_count - 1].cells + segments[segment_count - 1].count - free_count;
    *number = capacity - free_count;
    free_count -= count;
    PUBLISH(ledger->cells, *number + count);
    return cells;
}

static void put_bytes(struct text *head, size_t at, const char *bytes, size_t length) {
    struct more_text *more = (struct more_text *)(head + 1);
    for (size_t i = at; i < at + length; i++) {
        size_t past = i - sizeof head->bytes;
        *(i < sizeof head->bytes ? &head->bytes[i] : &more[past / sizeof more->bytes].bytes[past % sizeof more->bytes]) = *bytes++;
    }
}

bool ledger_write_text(uint32_t kind, uint32_t id, uint32_t flags, const char *first, const char *second) {
    enum { HEAD_BYTES = sizeof(((struct text *)0)->bytes), MORE_BYTES = sizeof(((struct more_text *)0)->bytes) };
    size_t first_length = strnlen(first, MAX_TEXT / 2 - 1), second_length = second ? strnlen(second, MAX_TEXT / 2 - 1) : 0;
    uint32_t length = (uint32_t)(first_length + (second ? 1 + second_length : 0)), number;
    struct text *head = (struct text *)ledger_allocate(1 + (length + MORE_BYTES - 1 - HEAD_BYTES) / MORE_BYTES, &number);
    if (!head) return false;
    head->id = id;
    head->length = length;
    head->flags = flags;
    put_bytes(head, 0, first, first_length);
    put_bytes(head, first_length + 1, second, second_length);
    PUBLISH(head->kind, kind);
    return true;
}

static void copy_node(struct node *to, struct node *from) {
    uint32_t kind = OBSERVE(from->kind);
    if (kind == 0 || kind > KIND_SAMPLES) return;
    *to = (struct node){.kind = kind, .id = from->id, .parent = from->parent, .self = from->self};
    to->calls = LOAD(from->calls);
    to->span = LOAD(from->span);
    to->started = LOAD(from->started);
    to->sent = LOAD(from->sent);
    to->received = LOAD(from->received);
}

struct node *ledger_copy(uint32_t *count) {
    *count = ledger->cells;
    struct node *copy = calloc(*count, sizeof *copy);
    for (uint32_t segment = 0, number = 0; copy && segment < segment_count; segment++)
        for (uint32_t i = 0; i < segments[segment].count && number < *count; i++, number++)
            if (number >= HEADER_CELLS) copy_node(&copy[number], &segments[segment].cells[i]);
    return copy;
}

void ledger_disown(void) {
    /* Fresh pages rather than none, in case the fork came from within a wrapper that still holds a node. */
    for (uint32_t i = 0; i < segment_count; i++)
        mmap(segments[i].cells, (size_t)segments[i].count * CELL_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    struct stat now;
    if (ledger_is_file() && fstat(lock_fd, &now) == 0 && now.st_dev == identity.st_dev && now.st_ino == identity.st_ino) close(lock_fd);
    ledger = NULL;
    path[0] = '\0';
    segment_count = capacity = free_count = 0;
}
