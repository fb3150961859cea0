/* A descriptor is examined at its first use, and forgotten when it is closed. */
#include "sources/files/table.h"

#include <limits.h>
#include <sys/stat.h>

#include "core/bytes.h"
#include "core/descriptors.h"
#include "core/ledger.h"
#include "core/process.h"
#include "core/sys.h"
#include "unwind/leaf.h"

/* A program may use millions of files. Past the first limit, names that differ only in their numbers share an id.
 * Past the second, all files in a folder do, and past the third, all further files. */
enum { EXACT_NAMES = 1024, NAME_PATTERNS = 3072, FOLDERS = 3584, NAME_SLOTS = 4096, LONGEST_NAME = 200 };

uint16_t descriptors[MAX_DESCRIPTORS];
static uint32_t used_descriptors; /* none from here on was ever known */

static uint64_t hashes[NAME_SLOTS]; /* of the names, by their ids from FIRST_NAME on */
static uint32_t name_count;

static void set(int fd, unsigned what) {
    for (uint32_t used = LOAD(used_descriptors); used <= (uint32_t)fd;)
        if (__atomic_compare_exchange_n(&used_descriptors, &used, (uint32_t)fd + 1, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) break;
    STORE(descriptors[fd], (uint16_t)what);
}

void descriptors_forget(unsigned first, unsigned last) {
    for (unsigned fd = first; fd <= last && fd < LOAD(used_descriptors); fd++) descriptor_forget((int)fd);
}

static unsigned kind_of(const struct stat *status) {
    enum { MEMORY_DEVICES = 1 }; /* such as /dev/null and /dev/urandom, which only compute */
    switch (status->st_mode & S_IFMT) {
    case S_IFREG:
    case S_IFBLK: return UNNAMED;
    case S_IFIFO: return PIPE;
    case S_IFSOCK: return SOCKET;
    case S_IFDIR: return UNKNOWN; /* closedir would close it unseen */
    }
    return S_ISCHR(status->st_mode) && status->st_rdev >> 8 == MEMORY_DEVICES ? UNTIMED : DEVICE;
}

/* After vfork the table is still the parent's, but the descriptors are not. */
unsigned descriptor_examine(int fd) {
    struct stat status;
    if ((unsigned)fd >= MAX_DESCRIPTORS || LOAD(is_sandboxed) || !process_is_own() || sys(newfstatat, fd, "", &status, AT_EMPTY_PATH) != 0) return UNTIMED;
    unsigned kind = kind_of(&status), known = descriptor_known(fd);
    if (kind == UNNAMED && known > UNNAMED) return known;
    set(fd, kind);
    return kind == UNKNOWN ? UNTIMED : kind;
}

struct naming {
    char name[LONGEST_NAME + 4];
    uint64_t hash;
    unsigned id;
};

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

/* A long name keeps its end. */
static void spell(struct naming *n, const char *path, bool without_numbers, bool only_folder) {
    size_t length = bytes_index(path, PATH_MAX, '\0'), from = length > LONGEST_NAME ? length - LONGEST_NAME : 0;
    char *end = from ? bytes_copy(n->name, "...", 3) : n->name, *file = end;
    for (size_t i = from; i < length; i++) {
        if (!without_numbers || !is_digit(path[i]))
            *end++ = path[i];
        else if (i == from || !is_digit(path[i - 1]))
            *end++ = '*';
        if (path[i] == '/') file = end;
    }
    if (only_folder && file < end) *file = '*', end = file + 1;
    *end = '\0';
    n->hash = UINT64_C(0xcbf29ce484222325);
    for (const char *c = n->name; c < end; c++) n->hash = (n->hash ^ (uint8_t)*c) * UINT64_C(0x100000001b3);
    n->hash |= 1;
}

static uint64_t *slot_for(uint64_t hash) {
    for (uint32_t i = (uint32_t)(hash >> 32);; i++) {
        uint64_t *slot = &hashes[i % NAME_SLOTS], found = OBSERVE(*slot);
        if (!found || found == hash) return slot;
    }
}

static bool is_known(struct naming *n) {
    uint64_t *slot = slot_for(n->hash);
    n->id = FIRST_NAME + (unsigned)(slot - hashes);
    return OBSERVE(*slot) == n->hash;
}

static void add_name(void *naming) {
    struct naming *n = naming;
    if (is_known(n) || name_count >= NAME_SLOTS - 1 || !ledger_write_text(KIND_FILE_NAME, n->id, 0, n->name, NULL)) return;
    PUBLISH(hashes[n->id - FIRST_NAME], n->hash);
    STORE(name_count, name_count + 1);
}

unsigned name_of(const char *path) {
    static const uint32_t limits[] = {EXACT_NAMES, NAME_PATTERNS, FOLDERS};
    struct naming n;
    for (int tier = 0; tier < 3; tier++) {
        spell(&n, path, tier > 0, tier > 1);
        if (!is_known(&n) && LOAD(name_count) < limits[tier]) leaf_with_lock(add_name, &n);
        if (is_known(&n)) return n.id;
    }
    return UNNAMED;
}

unsigned descriptor_name(int fd, const char *path) {
    static const char folder[] = "/proc/thread-self/fd/";
    char link[sizeof folder + 20], target[2 * LONGEST_NAME];
    if (descriptor_examine(fd) < UNNAMED) return path ? name_of(path) : UNNAMED;
    if (!path) {
        *bytes_put_decimal(bytes_copy(link, folder, sizeof folder - 1), (uint64_t)fd) = '\0';
        long length = sys(readlinkat, AT_FDCWD, link, target, sizeof target - 1);
        target[length > 0 ? length : 0] = '\0';
    }
    unsigned id = name_of(path ? path : *target ? target : "(unknown file)");
    set(fd, id == UNNAMED ? id = FIRST_NAME + NAME_SLOTS : id); /* which has no name, and is not asked for again */
    return id;
}

/* The child's ledger has none of the names. */
void table_after_fork(void) {
    descriptors_forget(0, UINT_MAX);
    for (uint32_t i = 0; name_count && i < NAME_SLOTS; i++) STORE(hashes[i], 0);
    name_count = 0;
}
