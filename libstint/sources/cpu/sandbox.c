/* A program that confines itself: by taking another user's id or root folder, or with a seccomp filter. */
#include "sources/cpu/sandbox.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "core/descriptors.h"
#include "core/ledger.h"
#include "core/lock.h"
#include "core/process.h"
#include "interpose/next.h"
#include "interpose/seccomp.h"
#include "sources/cpu/action.h"
#include "sources/cpu/external.h"
#include "sources/cpu/filter.h"
#include "sources/cpu/sampler.h"

/* A filter passes to the programs that this one starts. The variable is changed in place, since main's envp has it too. */
static void stop_preloading(void) {
    char *list = getenv("LD_PRELOAD"), *kept = list;
    if (!list || !strstr(list, "libstint")) return; /* the program's own value may be a constant */
    for (size_t length; *list; list += length + (list[length] != '\0')) {
        length = strcspn(list, ": ");
        const char *slash = memrchr(list, '/', length);
        if (strncmp(slash ? slash + 1 : list, "libstint", strlen("libstint")) == 0) continue;
        memmove(kept, list, length + 1);
        kept += length + (list[length] != '\0');
    }
    *kept = '\0';
}

void sandbox_enter(const void *filter) {
    static bool was_deadly; /* and then no call is safe */
    if (!sampling_is_on() || LOAD(was_deadly) || !process_is_own()) return;
    filter_added();
    external_stop();
    enum verdict verdict = filter ? filter_verdict(filter) : KILLS;
    if (verdict == KILLS) STORE(was_deadly, true), stop_preloading();
    if (verdict == ALLOWS || LOAD(is_sandboxed)) return;
    sampling_stop();
    STORE(is_sandboxed, true);
    signal_announce_actions();
}

EARLY RUNTIME_API int prctl(int option, ...) {
    va_list rest;
    unsigned long arguments[4];
    va_start(rest, option);
    for (int i = 0; i < 4; i++) arguments[i] = va_arg(rest, unsigned long);
    va_end(rest);
    announce_prctl(option, arguments[0], arguments[1]);
    return NEXT(prctl)(option, arguments[0], arguments[1], arguments[2], arguments[3]);
}

/* The ledger's folder is about to be out of reach, as for the workers of a server that root has started. */
static void make_room_now(void) {
    if (!sampling_is_on() || LOAD(is_sandboxed) || geteuid() != 0 || !process_is_own() || !lock()) return;
    if (process_open_in_handler()) ledger_reserve(1 << 20);
    unlock();
}

#define CONFINING(function, parameters, arguments, confines) \
    RUNTIME_API int function parameters {                    \
        if (confines) make_room_now();                       \
        return NEXT(function) arguments;                     \
    }

static bool is_other_user(uid_t user) { return user != 0 && user != (uid_t)-1; }

CONFINING(setuid, (uid_t user), (user), is_other_user(user))
CONFINING(seteuid, (uid_t user), (user), is_other_user(user))
CONFINING(setreuid, (uid_t real, uid_t user), (real, user), is_other_user(user))
CONFINING(setresuid, (uid_t real, uid_t user, uid_t saved), (real, user, saved), is_other_user(user))
CONFINING(chroot, (const char *folder), (folder), true)
