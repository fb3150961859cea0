/* Ways to use files. The argument chooses. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wchar.h>

#include "../sample/busy.h"

#define MUST(holds) ((holds) ? (void)0 : abort())

static char bytes[1 << 16];

SEPARATE static void descriptors(void) {
    int fd = open("plain", O_RDWR | O_CREAT, 0600);
    for (int i = 0; i < 100; i++) MUST(write(fd, bytes, 8) == 8);
    MUST(pwrite(fd, bytes, 5000, 800) == 5000 && writev(fd, (struct iovec[]){{bytes, 10}, {bytes, 20}}, 2) == 30 && fsync(fd) == 0);
    MUST(pread(fd, bytes, sizeof bytes, 0) == 5800);
    close(fd);
}

/* Each way of writing adds 30,000 bytes. */
SEPARATE static void writing(void) {
    FILE *f = fopen("text", "w");
    for (int i = 0; i < 5000; i++) fprintf(f, "%5d\n", i);
    for (int i = 0; i < 5000; i++) fwrite("12345\n", 3, 2, f);
    for (int i = 0; i < 5000; i++) fputs("1234", f), putc('5', f), putc_unlocked('\n', f);
    for (int i = 0; i < 5000; i++) fputs("12345\n", f), fflush(f);
    fclose(f);
}

SEPARATE static void reading(void) {
    FILE *f = fopen("text", "r");
    char *line = NULL;
    size_t size = 0;
    for (int i = 0, number; i < 5000; i++) MUST(fscanf(f, "%d\n", &number) == 1);
    for (int i = 0; i < 5000; i++) MUST(fread(bytes, 6, 1, f) == 1);
    for (int i = 0; i < 2500; i++) MUST(fgets(bytes, 100, f) && getline(&line, &size, f) == 6);
    while (getc(f) != EOF && getc_unlocked(f) != EOF) continue;
    fclose(f);
}

/* One number is a file, then a pipe, then another file, and then a socket. */
SEPARATE static void reusing(void) {
    int fd = creat("first", 0600), ends[2], second = creat("second", 0600);
    MUST(write(fd, bytes, 1) == 1 && pipe(ends) == 0 && dup2(ends[1], fd) == fd && write(fd, bytes, 2) == 2);
    MUST(dup2(second, fd) == fd && write(fd, bytes, 4) == 4 && syscall(SYS_close, fd) == 0);
    MUST(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 && ends[0] == fd && write(fd, bytes, 8) == 8);
}

SEPARATE static void counts(void) {
    descriptors(), writing(), reading(), reusing();
    BUSY(0.1);
}

SEPARATE static void many(void) {
    for (int i = 0; i < 6000; i++) {
        sprintf(bytes, i < 2000 ? "part-%d" : "%x-rest", i);
        for (char *c = bytes; i >= 2000 && *c != '-'; c++) *c += *c <= '9' ? 'A' - '0' : 0;
        int fd = creat(bytes, 0600);
        MUST(write(fd, "x", 1) == 1 && close(fd) == 0 && unlink(bytes) == 0);
    }
    BUSY(0.1);
}

/* The rest prints what a program can see of the calls. */
#define SHOW(call) errno = EDOM, printf("%s: %ld", #call, (long)(call)), printf(", errno %d\n", errno)

static void errors(void) {
    char *volatile nowhere = NULL;
    int fd;
    struct stat status;
    SHOW(open("missing", O_RDONLY));
    SHOW(open(nowhere + 1, O_RDONLY));
    SHOW(fopen("missing", "r"));
    SHOW(fd = open("file", O_WRONLY | O_CREAT | O_TRUNC, 0640));
    SHOW(fstat(fd, &status) + (status.st_mode & 0777));
    SHOW(write(fd, "text", 4));
    SHOW(read(fd, bytes, 4));
    SHOW(write(-1, "text", 4));
    SHOW(write(1 << 20, "text", 4));
    SHOW(close(fd));
    SHOW(close(fd));
    SHOW(fsync(fd));
    SHOW(fflush(NULL));
    FILE *f = fopen("/dev/full", "w");
    SHOW(fputs("text", f));
    SHOW(fclose(f));
    f = fopen("file", "r");
    SHOW(fprintf(f, "text"));
    SHOW(ungetc('x', f));
    SHOW(strlen(fgets(bytes, 100, f)));
    SHOW(fseek(f, -1, SEEK_SET));
    SHOW(freopen(NULL, "w", f) == f);
    SHOW(fwprintf(f, L"wide"));
    SHOW(fclose(f));
    char *text;
    size_t size;
    f = open_memstream(&text, &size);
    errno = ENOENT;
    fprintf(f, "%m %2$s %1$.1f", 1.5, "and");
    SHOW(fclose(f) + puts(text));
    f = popen("echo 42", "r");
    SHOW(fscanf(f, "%d", &fd) + fd);
    SHOW(pclose(f));
}

static int silent[2];
static FILE *silent_stream;
static sigjmp_buf way_out;

static void say(void *words) { puts(words); }

static void *waiting(void *with_stream) {
    pthread_cleanup_push(say, "cleaned up");
    MUST(with_stream ? !fgets(bytes, 100, silent_stream) : read(silent[0], bytes, 1) == 0);
    pthread_cleanup_pop(0);
    return NULL;
}

static void *opening(void *unused) {
    pthread_cancel(pthread_self());
    close(creat("cancelled", 0600));
    return unused;
}

static void jump(int number) { siglongjmp(way_out, number); }
static void log_signal(int number) { MUST(write(silent[1], &number, 0) == 0); }

SEPARATE static void work(void) { BUSY(0.2); }

static void leaving(void) {
    MUST(pipe(silent) == 0 && (silent_stream = fdopen(silent[0], "r")));
    for (long i = 0; i < 3; i++) {
        pthread_t thread;
        void *result;
        pthread_create(&thread, NULL, i < 2 ? waiting : opening, (void *)i);
        usleep(20000);
        pthread_cancel(thread);
        pthread_join(thread, &result);
        SHOW(result == PTHREAD_CANCELED);
    }
    SHOW(ftrylockfile(silent_stream));
    struct itimerval often = {{0, 500}, {0, 500}}, never = {{0, 0}, {0, 0}};
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = log_signal}, NULL);
    setitimer(ITIMER_REAL, &often, NULL);
    SHOW(read(silent[0], bytes, 1));
    int fd = creat("interrupted", 0600);
    for (int i = 0; i < 20000; i++) MUST(write(fd, "x", 1) == 1);
    if (!sigsetjmp(way_out, 1)) signal(SIGALRM, jump), MUST(read(silent[0], bytes, 1) == 0);
    setitimer(ITIMER_REAL, &never, NULL);
    work();
}

SEPARATE static void forking(void) {
    int fd = creat("shared", 0600), status;
    MUST(write(fd, "parent", 6) == 6);
    printf("once for each of two\n");
    if (fork() == 0) work(), MUST(write(fd, "child", 5) == 5), exit(0);
    wait(&status);
    if (vfork() == 0) close(fd), creat("other", 0600), _exit(0);
    wait(&status);
    MUST(write(fd, "again", 5) == 5);
    SHOW(lseek(fd, 0, SEEK_CUR));
    work();
}

static void unclosed(void) {
    FILE *stream = fopen("unclosed", "w");
    for (int i = 0; i < 1000; i++) fprintf(stream, "%5d", i);
    for (int i = 0; i < 2000; i++) fputs("more", fdopen(fileno(stream), "w"));
    work();
}

int main(int argc, char **argv) {
#define CASE(name) if (argc > 1 && !strcmp(argv[1], #name)) name()
    CASE(counts); CASE(many); CASE(errors); CASE(leaving); CASE(forking); CASE(unclosed);
    return 0;
}
