/* The source files times the calls of POSIX and stdio that open, read, write and close. docs/files.md has the design. */
#include "core/calltree.h"
#include "sources/files/call.h"

/* Stacks, files and sizes multiply. Past this many cells, a new use has no name. */
enum { NAMED_USES = 1 << 15 };

bool files_are_wanted, blocking_is_wanted;
static uint32_t use_count;

struct node *use_find(struct node *call, int fd, unsigned name, uint32_t class) {
    struct node *use = lane_known_child(&own_tree->leaves, call, name << CLASS_BITS | class);
    if (use) return use;
    if (LOAD(use_count) >= NAMED_USES) return leaf_child(call, UNNAMED << CLASS_BITS | class, KIND_FILE_USE);
    /* A bare system call may have closed the file, and a socket have taken its number. */
    if (fd >= 0 && descriptor_examine(fd) < UNNAMED) return NULL;
    __atomic_add_fetch(&use_count, 1, __ATOMIC_RELAXED);
    return leaf_child(call, name << CLASS_BITS | class, KIND_FILE_USE);
}

/* The path of a call that has failed may not be readable. */
void end_open(struct node *call, int fd, const char *path) {
    descriptor_forget(fd);
    if (is_open(call)) end_on_file(call, -1, fd < 0 ? name_of("(not opened)") : descriptor_name(fd, path), 0, 0);
}

unsigned begin_close(struct node *call, int fd) {
    unsigned name = descriptor_known(fd);
    if (name == UNNAMED && is_open(call)) name = descriptor_name(fd, NULL);
    descriptor_forget(fd);
    return name;
}

static void load(void) {
    STORE(files_are_wanted, source_is_wanted("files"));
    STORE(blocking_is_wanted, source_is_wanted("waits"));
}

static void after_fork(void) {
    use_count = 0;
    table_after_fork();
}

static const struct source files = {.name = "files", .load = load, .after_fork = after_fork};
REGISTER_SOURCE(files);
