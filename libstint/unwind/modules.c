/* The code that samples have met, as /proc/self/maps tells of it. The loader knows
 * too, but a sample may have interrupted it, and asking would then deadlock. */
#include "unwind/modules.h"

#include <errno.h>
#include <limits.h>
#include <link.h>
#include <sys/stat.h>

#include "core/bytes.h"
#include "core/clock.h"
#include "core/descriptors.h"
#include "core/ledger.h"
#include "core/lock.h"
#include "core/source.h"
#include "core/sys.h"

enum { MAX_MODULES = 4096, SMALLEST_PAGE = 4096, ELF_MAGIC = 0x464c457f };

/* Entries are added under the lock and never move, so finding one takes none. */
static struct module modules[MAX_MODULES];
static uint32_t module_count, unloads_scanned;
uint32_t stint_rt_unloads;

/* rt_sigprocmask reads its set before it refuses a wrong request, and no sandbox forbids it. */
bool is_readable(uintptr_t address, size_t size) {
    enum { NO_REQUEST = -1, SET_SIZE = 8 };
    if (address < SMALLEST_PAGE || address + size < address) return false;
    for (uintptr_t page = address & -(uintptr_t)SMALLEST_PAGE; page < address + size; page += SMALLEST_PAGE)
        if (sys(rt_sigprocmask, NO_REQUEST, page, NULL, SET_SIZE) != -EINVAL) return false;
    return true;
}

struct mapping {
    uintptr_t start, end, offset;
    uint64_t inode;
    bool executable;
    const char *path;
};

/* Takes the character after the number too. */
static uint64_t parse_number(const char **text, unsigned base) {
    uint64_t value = 0;
    for (char c; (c = **text) && (++*text, (c >= '0' && c <= '9') || (c >= 'a' && c <= 'f'));) value = value * base + (unsigned)(c <= '9' ? c - '0' : c - 'a' + 10);
    return value;
}

/* A line reads "start-end r-xp offset major:minor inode path". */
static struct mapping parse_mapping(const char *line) {
    struct mapping m = {.start = parse_number(&line, 16)};
    m.end = parse_number(&line, 16);
    if (bytes_index(line, 5, '\0') < 5) return (struct mapping){0};
    m.executable = line[2] == 'x';
    line += 5;
    m.offset = parse_number(&line, 16);
    parse_number(&line, 16);
    parse_number(&line, 16);
    m.inode = parse_number(&line, 10);
    for (m.path = line; *m.path == ' ';) m.path++;
    return m;
}

/* Finds the bias and the index from the file's program headers. */
static void read_headers(struct module *module, uintptr_t file_start, const struct mapping *code) {
    const ElfW(Ehdr) *file = (const void *)file_start;
    if (!is_readable(file_start, sizeof *file) || *(const uint32_t *)file != ELF_MAGIC) return;
    const ElfW(Phdr) *segments = (const void *)(file_start + file->e_phoff), *index = NULL, *text = NULL;
    if (!is_readable((uintptr_t)segments, file->e_phnum * sizeof *segments)) return;
    for (const ElfW(Phdr) *s = segments; s < segments + file->e_phnum; s++) {
        bool overlaps = s->p_offset < code->offset + (code->end - code->start) && code->offset < s->p_offset + s->p_filesz;
        if (s->p_type == PT_LOAD && (s->p_flags & PF_X) && overlaps) text = s;
        if (s->p_type == PT_GNU_EH_FRAME) index = s;
    }
    if (!text) return;
    module->bias = code->start - code->offset + text->p_offset - text->p_vaddr;
    module->index = index ? module->bias + index->p_vaddr : 0;
}

/* The size and time let the reader tell whether the file is still the one that ran. */
static bool record(uint32_t id, const char *path, const struct stat *file) {
    char identity[48] = "";
    bytes_put_decimal(bytes_copy(bytes_put_decimal(identity, (uint64_t)file->st_size), " ", 1), (uint64_t)file->st_mtime);
    return ledger_write_text(KIND_MODULE, id, 0, path, identity);
}

static void add(const struct mapping *code, uintptr_t file_start) {
    struct stat file = {0};
    if (code->path[0] == '/') sys(newfstatat, AT_FDCWD, code->path, &file, 0);
    struct module fresh = {
        .start = code->start, .end = code->end, .bias = code->start - code->offset,
        .inode = code->inode, .modified = file.st_mtime, .loaded = true, .seen = true,
    };
    for (struct module *old = modules; old < modules + module_count; old++) {
        if (old->inode != fresh.inode || old->modified != fresh.modified) continue;
        if (old->start == fresh.start && old->end == fresh.end) {
            STORE(old->loaded, old->seen = true);
            return;
        }
        if (fresh.inode) fresh.id = old->id;
    }
    if (module_count == MAX_MODULES || (!fresh.id && !record(fresh.id = module_count + 1, code->path, &file))) return;
    read_headers(&fresh, file_start, code);
    modules[module_count] = fresh;
    PUBLISH(module_count, module_count + 1);
}

struct scan {
    uintptr_t wanted;
    bool done;
    struct mapping file_start; /* the latest mapping of the start of a file */
};

/* Only code that is running is added, since a dlopen that fails unloads without dlclose. */
static void visit(struct scan *scan, struct mapping m) {
    if (m.offset == 0 && (m.inode || m.executable)) scan->file_start = m;
    if (!m.executable) return;
    for (struct module *old = modules; old < modules + module_count; old++)
        old->seen |= old->start == m.start && old->end == m.end && old->inode == m.inode;
    if (scan->wanted >= m.start && scan->wanted < m.end) add(&m, scan->file_start.inode == m.inode ? scan->file_start.start : 0);
}

static uint64_t time_spent;

static void read_maps_privately(void *request) {
    struct scan *scan = request;
    uint64_t began = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    static char buffer[2 * PATH_MAX];
    int fd = sys_open("/proc/thread-self/maps", O_RDONLY); /* /proc/self goes blank if the main thread ends */
    if (fd < 0) return;
    ssize_t got;
    for (size_t held = 0; (got = sys(read, fd, buffer + held, sizeof buffer - held)) > 0;) {
        char *line = buffer, *end = buffer + held + got;
        for (char *newline; (newline = line + bytes_index(line, (size_t)(end - line), '\n')) < end; line = newline + 1) {
            *newline = '\0';
            visit(scan, parse_mapping(line));
        }
        bytes_copy(buffer, line, held = (size_t)(end - line));
    }
    sys(close, fd);
    scan->done = got == 0;
    time_spent += nanoseconds(CLOCK_THREAD_CPUTIME_ID) - began;
}

/* A program that never stops loading code loses samples rather than speed. */
static bool can_afford_scan(void) {
    enum { ALLOWANCE = 50 * 1000 * 1000, SHARE = 20 };
    return time_spent < ALLOWANCE || time_spent - ALLOWANCE < nanoseconds(CLOCK_PROCESS_CPUTIME_ID) / SHARE;
}

static bool scan_for(uintptr_t wanted) {
    uint32_t unloads_before = OBSERVE(stint_rt_unloads);
    for (uint32_t i = 0; i < module_count; i++) modules[i].seen = false;
    struct scan scan = {.wanted = wanted};
    if (can_afford_scan()) with_private_descriptors(read_maps_privately, &scan);
    bool done = scan.done;
    for (uint32_t i = 0; done && i < module_count; i++)
        if (!modules[i].seen) STORE(modules[i].loaded, false);
    if (done) PUBLISH(unloads_scanned, unloads_before);
    return done;
}

bool modules_refresh(void) {
    if (OBSERVE(stint_rt_unloads) == OBSERVE(unloads_scanned)) return true;
    if (!lock_briefly()) return false;
    bool fresh = OBSERVE(stint_rt_unloads) == unloads_scanned || scan_for(0);
    unlock_briefly();
    return fresh;
}

const struct module *known_module(uintptr_t pc) {
    for (uint32_t i = 0, count = OBSERVE(module_count); i < count; i++)
        if (pc >= modules[i].start && pc < modules[i].end && LOAD(modules[i].loaded)) return &modules[i];
    return NULL;
}

const struct module *module_at(uintptr_t pc) {
    const struct module *known = known_module(pc);
    if (known || !lock_briefly()) return known;
    if (!known_module(pc)) scan_for(pc);
    unlock_briefly();
    return known_module(pc);
}

/* The child's ledger needs records of its own. New entries also make every cached row miss. */
static void forget_modules(void) {
    for (uint32_t i = 0; i < module_count; i++) modules[i] = (struct module){.inode = UINT64_MAX};
    time_spent = 0;
}

static void count_unload(void) { __atomic_add_fetch(&stint_rt_unloads, 1, __ATOMIC_RELEASE); }

static const struct source hooks = {.name = "unwind", .after_fork = forget_modules, .after_dlclose = count_unload};
REGISTER_SOURCE(hooks);
