/* Waits for time to pass, and for other processes. A call that is asked not to wait is left to the samples. */
#undef _FORTIFY_SOURCE /* which defines some of these inline */
#include <poll.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/file.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "core/descriptors.h"
#include "core/ledger.h"
#include "sources/waits/source.h"

WAIT(SLEEP_GROUP, true, unsigned, sleep, (unsigned seconds), (seconds))

static uint64_t in_nanoseconds(const struct timespec *time) { return (uint64_t)time->tv_sec * 1000000000 + (uint64_t)time->tv_nsec; }

/* It reads the time that was asked for only once the call has succeeded, since a bad pointer must give EFAULT. */
#define SLEEP(function, parameters, arguments, clock, is_absolute, asked)                                        \
    RUNTIME_API int function parameters {                                                                        \
        struct node *n = WAIT_BEGIN(#function "()", SLEEP_GROUP, true);                                          \
        if (!n) return NEXT(function) arguments;                                                                 \
        struct timespec now;                                                                                     \
        bool is_wall_time = (clock == CLOCK_MONOTONIC || clock == CLOCK_REALTIME) && !LOAD(is_sandboxed) && clock_gettime(clock, &now) == 0; \
        int result = NEXT(function) arguments;                                                                   \
        if (result == 0 && is_wall_time) {                                                                       \
            uint64_t began = in_nanoseconds(&now), deadline = (is_absolute ? 0 : began) + asked;                 \
            CALL_SOURCES(after_sleep, deadline, deadline > began ? deadline - began : 0);                        \
        }                                                                                                        \
        leaf_end(n);                                                                                             \
        return result;                                                                                           \
    }

SLEEP(usleep, (useconds_t length), (length), CLOCK_MONOTONIC, false, UINT64_C(1000) * length)
SLEEP(nanosleep, (const struct timespec *length, struct timespec *left), (length, left), CLOCK_MONOTONIC, false, in_nanoseconds(length))
SLEEP(clock_nanosleep, (clockid_t clock, int flags, const struct timespec *length, struct timespec *left), (clock, flags, length, left),
      clock, flags & TIMER_ABSTIME, in_nanoseconds(length))
#if __GLIBC_PREREQ(2, 28)
SLEEP(thrd_sleep, (const struct timespec *length, struct timespec *left), (length, left), CLOCK_MONOTONIC, false, in_nanoseconds(length))
#endif

/* With nothing to watch, these only sleep. A timeout behind a pointer is not read, since a bad one must give EFAULT. */
#define POLL(label, may_wait, count, function, parameters, arguments)                                                                      \
    RUNTIME_API int function parameters {                                                                                                  \
        struct node *n = count ? WAIT_BEGIN(label "()", WAIT_GROUP, may_wait) : WAIT_BEGIN(label "() [sleep]", SLEEP_GROUP, may_wait);     \
        int result = NEXT(function) arguments;                                                                                             \
        leaf_end(n);                                                                                                                       \
        return result;                                                                                                                     \
    }

POLL("poll", timeout != 0, count, poll, (struct pollfd *fds, nfds_t count, int timeout), (fds, count, timeout))
POLL("poll", timeout != 0, count, __poll_chk, (struct pollfd *fds, nfds_t count, int timeout, size_t room), (fds, count, timeout, room))
POLL("ppoll", true, count, ppoll, (struct pollfd *fds, nfds_t count, const struct timespec *timeout, const sigset_t *mask), (fds, count, timeout, mask))
POLL("ppoll", true, count, __ppoll_chk, (struct pollfd *fds, nfds_t count, const struct timespec *timeout, const sigset_t *mask, size_t room),
     (fds, count, timeout, mask, room))
POLL("select", true, count, select, (int count, fd_set *in, fd_set *out, fd_set *odd, struct timeval *timeout), (count, in, out, odd, timeout))
POLL("pselect", true, count, pselect, (int count, fd_set *in, fd_set *out, fd_set *odd, const struct timespec *timeout, const sigset_t *mask),
     (count, in, out, odd, timeout, mask))

WAIT(WAIT_GROUP, timeout != 0, int, epoll_wait, (int fd, struct epoll_event *events, int room, int timeout), (fd, events, room, timeout))
WAIT(WAIT_GROUP, timeout != 0, int, epoll_pwait, (int fd, struct epoll_event *events, int room, int timeout, const sigset_t *mask), (fd, events, room, timeout, mask))

#define SOCKET(label, type, function, parameters, arguments) WAIT_AS(label "()", WAIT_GROUP, !(flags & MSG_DONTWAIT), type, function, parameters, arguments)

SOCKET("recv", ssize_t, recv, (int fd, void *bytes, size_t size, int flags), (fd, bytes, size, flags))
SOCKET("recv", ssize_t, __recv_chk, (int fd, void *bytes, size_t size, size_t room, int flags), (fd, bytes, size, room, flags))
SOCKET("recvfrom", ssize_t, recvfrom, (int fd, void *bytes, size_t size, int flags, __SOCKADDR_ARG peer, socklen_t *length), (fd, bytes, size, flags, peer, length))
SOCKET("recvfrom", ssize_t, __recvfrom_chk, (int fd, void *bytes, size_t size, size_t room, int flags, struct sockaddr *peer, socklen_t *length),
       (fd, bytes, size, room, flags, peer, length))
SOCKET("recvmsg", ssize_t, recvmsg, (int fd, struct msghdr *message, int flags), (fd, message, flags))
SOCKET("send", ssize_t, send, (int fd, const void *bytes, size_t size, int flags), (fd, bytes, size, flags))
SOCKET("sendto", ssize_t, sendto, (int fd, const void *bytes, size_t size, int flags, __CONST_SOCKADDR_ARG peer, socklen_t length), (fd, bytes, size, flags, peer, length))
SOCKET("sendmsg", ssize_t, sendmsg, (int fd, const struct msghdr *message, int flags), (fd, message, flags))
WAIT(WAIT_GROUP, true, int, accept, (int fd, __SOCKADDR_ARG peer, socklen_t *length), (fd, peer, length))
WAIT(WAIT_GROUP, true, int, accept4, (int fd, __SOCKADDR_ARG peer, socklen_t *length, int flags), (fd, peer, length, flags))
WAIT(WAIT_GROUP, true, int, connect, (int fd, __CONST_SOCKADDR_ARG peer, socklen_t length), (fd, peer, length))
WAIT(WAIT_GROUP, !(how & (LOCK_NB | LOCK_UN)), int, flock, (int fd, int how), (fd, how))

/* A child is measured too, so to wait for one is like joining a thread. That is not worth a ledger for each shell of a build. */
#define AWAIT_CHILD(may_wait, ...) WAIT(THREAD_GROUP, may_wait && LOAD(ledger), __VA_ARGS__)

AWAIT_CHILD(true, pid_t, wait, (int *status), (status))
AWAIT_CHILD(!(flags & WNOHANG), pid_t, waitpid, (pid_t child, int *status, int flags), (child, status, flags))
AWAIT_CHILD(!(flags & WNOHANG), pid_t, wait3, (int *status, int flags, struct rusage *usage), (status, flags, usage))
AWAIT_CHILD(!(flags & WNOHANG), pid_t, wait4, (pid_t child, int *status, int flags, struct rusage *usage), (child, status, flags, usage))
AWAIT_CHILD(!(flags & WNOHANG), int, waitid, (idtype_t kind, id_t child, siginfo_t *status, int flags), (kind, child, status, flags))
AWAIT_CHILD(true, int, system, (const char *command), (command))
