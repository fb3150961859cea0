/* The ledger's memory: a file or plain pages, in segments that never move. */
#include "core/ledger.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "core/bytes.h"
#include "core/clock.h"
#include "core/compiler.h"
#include "core/descriptors.h"
#include "core/sys.h"

enum { FIRST_SEGMENT = 64 << 10, LARGEST_SEGMENT = 4 << 20, MAX_SEGMENTS = MAX_BYTES / LARGEST_SEGMENT + 8 };

struct header *ledger;

static struct {
    struct node *cells;
    uint32_t count;
} segments[MAX_SEGMENTS];
static uint32_t segment_count, capacity, free_count;
static int growth_error;

/* No descriptor stays open, where the program could see it, close it or write to it.
 * The first segment's mapping holds the file's lock, and growing opens the file again by name. */
static char path[PATH_MAX];

bool ledger_is_file(void) { return path[0] != '\0'; }

bool ledger_is_full(void) { return LOAD(growth_error) != 0; }

/* Without this, a full disk would be a SIGBUS. */
static int reserve(int fd, size_t offset, size_t size) {
    enum { SMALLEST_BLOCK = 4096 };
    if (soft_limit(RLIMIT_FSIZE) < offset + size) return EFBIG; /* trying would raise SIGXFSZ */
    long result;
    do result = sys(fallocate, fd, 0, offset, size);
    while (result == -EINTR);
    if (result == -EOPNOTSUPP)
        for (size_t end = offset + SMALLEST_BLOCK; end <= offset + size && (result = sys(pwrite64, fd, "", 1, end - 1)) > 0;) end += SMALLEST_BLOCK;
    return result < 0 ? (int)-result : 0;
}

/* Takes the file's descriptor, or -1 for plain memory. */
static int add_segment(int fd) {
    size_t offset = (size_t)capacity * CELL_SIZE;
    size_t size = offset < FIRST_SEGMENT ? FIRST_SEGMENT : offset < LARGEST_SEGMENT ? offset : LARGEST_SEGMENT;
    int error = offset + size > MAX_BYTES ? EFBIG : fd < 0 ? 0 : reserve(fd, offset, size);
    if (error) return error;
    void *memory = fd < 0 ? sys_map_zeros(size) : sys_map(NULL, size, MAP_SHARED, fd, offset);
    if (!memory) return ENOMEM;
    free_count = (uint32_t)(size / CELL_SIZE);
    capacity += free_count;
    segments[segment_count].cells = memory;
    segments[segment_count++].count = free_count;
    return 0;
}

static int extend_file(void) {
    /* If someone has emptied the node's local storage, the collector puts the file back at its next round. */
    enum { PAUSE = 10 * 1000 * 1000, MAX_PAUSES = 100 };
    int fd;
    for (int i = 0; (fd = sys_open(path, O_RDWR)) == -ENOENT && i < MAX_PAUSES; i++) sys(nanosleep, &(struct timespec){.tv_nsec = PAUSE}, NULL);
    if (fd < 0) return -fd;
    int error = add_segment(fd);
    sys(close, fd);
    return error;
}

static int create_file(const char *dir) {
    static const char extension[] = ".ledger";
    enum { LONGEST_NAME = 64 };
    size_t length = bytes_index(dir, sizeof path, '\0');
    if (length + LONGEST_NAME > sizeof path) return ENAMETOOLONG;
    char *end = bytes_copy(bytes_copy(path, dir, length), "/", 1);
    end = bytes_copy(bytes_put_decimal(end, (uint64_t)sys(getpid)), "-", 1);
    bytes_copy(bytes_put_decimal(end, nanoseconds(CLOCK_MONOTONIC)), extension, sizeof extension);
    int fd = sys_open(path, O_RDWR | O_CREAT | O_EXCL), error;
    if (fd == -ENOENT) { /* the node's local storage may have just been emptied */
        sys(mkdirat, AT_FDCWD, dir, 0700);
        fd = sys_open(path, O_RDWR | O_CREAT | O_EXCL);
    }
    if (fd < 0) return -fd;
    do error = (int)-sys(flock, fd, LOCK_EX);
    while (error == EINTR);
    if (error || (error = add_segment(fd))) sys(unlinkat, AT_FDCWD, path, 0);
    sys(close, fd);
    return error;
}

static void extend_privately(void *error) { *(int *)error = extend_file(); }

static int grow(void) {
    if (!ledger_is_file()) return add_segment(-1);
    int error;
    with_private_descriptors(extend_privately, &error);
    return error;
}

struct creation {
    const char *dir;
    int error;
};

static void create_privately(void *creation) {
    struct creation *c = creation;
    c->error = create_file(c->dir);
}

void ledger_reserve(size_t size) {
    while ((size_t)segments[segment_count - 1].count * CELL_SIZE < size && grow() == 0) continue;
}

int ledger_open(const char *dir) {
    struct creation creation = {dir, 0};
    if (dir) with_private_descriptors(create_privately, &creation);
    int error = dir ? creation.error : grow();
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
    if (free_count < count && (!growth_error || is_lack_of_descriptors(growth_error))) STORE(growth_error, grow());
    if (free_count < count) {
        STORE(ledger->flags, ledger->flags | FLAG_FULL);
        return NULL;
    }
    struct node *cells = segments[segment_count - 1].cells + segments[segment_count - 1].count - free_count;
    *number = capacity - free_count;
    free_count -= count;
    PUBLISH(ledger->cells, *number + count);
    return cells;
}

struct node *ledger_cell(uint32_t number) {
    uint32_t segment = 0;
    for (; number >= segments[segment].count; segment++) number -= segments[segment].count;
    return &segments[segment].cells[number];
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
    size_t first_length = bytes_index(first, MAX_TEXT / 2 - 1, '\0'), second_length = second ? bytes_index(second, MAX_TEXT / 2 - 1, '\0') : 0;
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
        sys_map(segments[i].cells, (size_t)segments[i].count * CELL_SIZE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    ledger = NULL;
    path[0] = '\0';
    segment_count = capacity = free_count = 0;
    growth_error = 0;
}
