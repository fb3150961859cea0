/* Asks for samples from outside. internal/measure/perfsample describes the request, and answers it. */
#include "sources/cpu/external.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "core/compiler.h"
#include "core/descriptors.h"
#include "core/layout.h"

static char ledger_dir[PATH_MAX]; /* empty unless the run takes samples */

void external_prepare(void) {
    const char *dir = getenv(LEDGER_DIR_VARIABLE);
    if (dir && strlen(dir) < sizeof ledger_dir) strcpy(ledger_dir, dir);
}

void external_stop(void) { STORE(ledger_dir[0], '\0'); }

static bool read_at(int fd, void *into, size_t size, uint64_t offset) { return pread(fd, into, size, (off_t)offset) == (ssize_t)size; }

static bool read_header(int fd, Elf64_Ehdr *header) {
    return read_at(fd, header, sizeof *header, 0) && memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 && header->e_ident[EI_CLASS] == ELFCLASS64;
}

static bool is_go(int fd, const Elf64_Ehdr *header) {
    static const char section[] = ".go.buildinfo";
    Elf64_Shdr table;
    char names[1024];
    if (!read_at(fd, &table, sizeof table, header->e_shoff + header->e_shstrndx * sizeof table)) return false;
    size_t size = table.sh_size < sizeof names ? table.sh_size : sizeof names;
    return read_at(fd, names, size, table.sh_offset) && memmem(names, size, section, sizeof section);
}

static bool is_static(int fd, const Elf64_Ehdr *header) {
    Elf64_Phdr segment;
    for (size_t i = 0; i < header->e_phnum; i++)
        if (!read_at(fd, &segment, sizeof segment, header->e_phoff + i * sizeof segment) || segment.p_type == PT_INTERP) return false;
    return true;
}

static int open_program(const char *path) { return open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC); }

bool process_is_go(void) {
    int saved_errno = errno, fd = open_program("/proc/self/exe");
    Elf64_Ehdr header;
    bool go = fd >= 0 && read_header(fd, &header) && is_go(fd, &header);
    if (fd >= 0) close(fd);
    errno = saved_errno;
    return go;
}

/* Waits for a moment, as the sampler cannot follow the threads that a program has started already. */
static void send_request(const char *path) {
    enum { PAUSE = 200 * 1000, MAX_PAUSES = 10 * 1000 };
    const char *slash = strrchr(path, '/');
    char fifo[strlen(ledger_dir) + 32], link[sizeof fifo], request[128] = "", digits[16] = "", *thread = digits + sizeof digits - 1;
    int length = (int)readlink("/proc/self/ns/pid", request, 32);
    char *end = request + (length > 0 ? length : 0);
    *end++ = ' ';
    memcpy(end, slash ? slash + 1 : path, strnlen(slash ? slash + 1 : path, 64));
    for (long id = syscall(SYS_gettid); id > 0; id /= 10) *--thread = (char)('0' + id % 10);
    strcpy(stpcpy(fifo, ledger_dir), "/requests");
    strcpy(stpcpy(stpcpy(link, ledger_dir), "/sample."), thread);

    /* The first open fails if no one listens. The second is a reader too, so that writing raises no SIGPIPE. */
    int fd = open(fifo, O_WRONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0) return;
    close(fd);
    if ((fd = open(fifo, O_RDWR | O_NONBLOCK | O_CLOEXEC)) < 0) return;
    bool asked = symlink(request, link) == 0 && write(fd, "\n", 1) == 1;
    close(fd);
    struct stat status;
    for (int i = 0; asked && i < MAX_PAUSES && lstat(link, &status) == 0; i++) nanosleep(&(struct timespec){.tv_nsec = PAUSE}, NULL);
    unlink(link);
}

/* A script counts as its interpreter. */
static void consider(const char *path, bool may_be_script) {
    Elf64_Ehdr header;
    char line[256] = "";
    int fd = open_program(path);
    if (fd < 0) return;
    bool elf = read_header(fd, &header), wanted = elf && (is_static(fd, &header) || is_go(fd, &header));
    bool script = !elf && may_be_script && read(fd, line, sizeof line - 1) > 2 && memcmp(line, "#!", 2) == 0;
    close(fd);
    if (wanted) send_request(path);
    if (script) {
        char *interpreter = line + 2 + strspn(line + 2, " \t");
        interpreter[strcspn(interpreter, " \t\n")] = '\0';
        consider(interpreter, false);
    }
}

static void consider_in_path(const char *name) {
    for (const char *dirs = getenv("PATH") ? getenv("PATH") : "/bin:/usr/bin";; dirs++) {
        size_t length = strcspn(dirs, ":");
        if (length + strlen(name) < PATH_MAX) {
            char path[length + strlen(name) + 2];
            strcpy(stpcpy(mempcpy(path, dirs, length), length ? "/" : ""), name);
            if (access(path, X_OK) == 0) {
                consider(path, true);
                return;
            }
        }
        if (!*(dirs += length)) return;
    }
}

void external_request(const char *file, bool search) {
    const char *own = getenv("STINT_BUILDER"); /* stint itself, which builds wrappers and reads selection files for us */
    if (!LOAD(ledger_dir[0]) || !file || (own && strcmp(file, own) == 0)) return;
    int saved_errno = errno, cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    if (search && !strchr(file, '/'))
        consider_in_path(file);
    else
        consider(file, true);
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
}
