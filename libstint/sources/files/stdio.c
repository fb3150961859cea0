/* The calls that take a stream. The C library's own reads and writes reach no wrapper, so a call's bytes are
 * worked out from what it was handed or has returned, and from how the stream's buffer has changed. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "core/ledger.h"
#include "sources/files/call.h"

#ifdef __GLIBC__

/* Returns -1 for a stream in memory. */
static ALWAYS_INLINE int descriptor_of(const FILE *stream) {
    enum { HAS_DESCRIPTOR = 0x2000 };
    return stream && stream->_flags & HAS_DESCRIPTOR ? stream->_fileno : -1;
}

/* These look without the stream's lock, which cancellation would leave taken. What they see decides only what is counted. */
static ALWAYS_INLINE int64_t unwritten(const FILE *stream) { return stream->_IO_write_ptr - stream->_IO_write_base; }
static ALWAYS_INLINE int64_t unread(const FILE *stream) { return stream->_IO_read_end - stream->_IO_read_ptr; }
static ALWAYS_INLINE int64_t room(const FILE *stream) { return stream->_IO_write_end - stream->_IO_write_ptr; }
static ALWAYS_INLINE bool holds(int64_t have, size_t size) { return have > 0 && (size_t)have >= size; }

/* ungetc may swap the buffer for one that another thread then frees. */
static ALWAYS_INLINE bool has_line(const FILE *stream, int end) {
    const char *from = LOAD(stream->_IO_read_ptr), *to = LOAD(stream->_IO_read_end);
    return from >= stream->_IO_buf_base && to <= stream->_IO_buf_end && from < to && memchr(from, end, (size_t)(to - from));
}

/* The buffer of a terminal has no room, so that each character is looked at. */
static ALWAYS_INLINE bool takes(const FILE *stream, int c) {
    enum { LINE_BUFFERED = 0x200 };
    return LIKELY(room(stream) > 0) || (stream->_flags & LINE_BUFFERED && c != '\n' && stream->_IO_write_ptr < stream->_IO_buf_end);
}

struct buffer {
    int64_t unwritten, unread, offset;
    const char *next, *end;
};

/* Defines result. Its expressions can use the buffer as it was. */
#define TIMED(type, real_call, stream, handed, read)                                                                      \
    struct node *call = call_begin(timer, CALLER);                                                                        \
    struct buffer was = {unwritten(stream), unread(stream), stream->_offset, stream->_IO_read_ptr, stream->_IO_read_end}; \
    type result = real_call;                                                                                              \
    call_end(call, fd, was.unwritten + (int64_t)(handed) - unwritten(stream), read)

/* The bytes that were read: by a call that has returned so many, or by one that may have filled the buffer anew. */
#define RETURNED(stream, bytes) ((int64_t)(bytes) > 0 ? (int64_t)(bytes) + unread(stream) - was.unread : 0)
#define FILLED(stream, anew) ((anew) ? stream->_IO_read_end - stream->_IO_read_base : 0)

/* A wrapper jumps here, and so needs no room on the stack for this. */
#define TIMED_FORM(type, function, shown, parameters, arguments, stream, handed, read) \
    DECLARED(type, function, parameters);                                              \
    EARLY __attribute__((noinline)) static type timed_##function parameters {          \
        int fd = descriptor_of(stream);                                                \
        struct leaf_timer *timer = timer_for(shown##_timers, fd);                      \
        if (!timer) return REAL(function) arguments;                                   \
        TIMED(type, REAL(function) arguments, stream, handed, read);                   \
        return result;                                                                 \
    }

/* A call that the buffer satisfies takes less time than timing it would. It is only counted, and samples give its time. */
#define ON_STREAM(type, function, shown, parameters, arguments, stream, buffered, handed, read) \
    TIMED_FORM(type, function, shown, parameters, arguments, stream, handed, read)              \
    WRAPPER(type, function, parameters) {                                                       \
        struct leaf_timer *timer = timer_for(shown##_timers, descriptor_of(stream));            \
        if (timer && !LIKELY(buffered)) return timed_##function arguments;                      \
        if (timer) call_count(timer, CALLER);                                                   \
        return REAL(function) arguments;                                                        \
    }

TIMERS(fwrite);
TIMERS(fputs);
TIMERS(puts);
TIMERS(fflush);
TIMERS(fseek);
TIMERS(fread);
TIMERS(fgets);
TIMERS(getline);

#define READS_ITEMS(function, parameters, arguments) \
    ON_STREAM(size_t, function, fread, parameters, arguments, stream, holds(unread(stream), size * count), 0, RETURNED(stream, result * size))
#define READS_TEXT(function, parameters, arguments) \
    ON_STREAM(char *, function, fgets, parameters, arguments, stream, has_line(stream, '\n'), 0, RETURNED(stream, result ? strlen(result) : 0))

#define LOCKED_OR_NOT(suffix)                                                                                                                     \
    ON_STREAM(size_t, fwrite##suffix, fwrite, (const void *items, size_t size, size_t count, FILE *stream), (items, size, count, stream), stream, \
              holds(room(stream), size * count), result * size, 0)                                                                                \
    ON_STREAM(int, fputs##suffix, fputs, (const char *text, FILE *stream), (text, stream), stream,                                                \
              holds(room(stream), strlen(text)), result < 0 ? 0 : strlen(text), 0)                                                                \
    ON_STREAM(int, fflush##suffix, fflush, (FILE *stream), (stream), stream, unwritten(stream) == 0, 0, 0)                                        \
    READS_ITEMS(fread##suffix, (void *items, size_t size, size_t count, FILE *stream), (items, size, count, stream))                              \
    READS_ITEMS(__fread##suffix##_chk, (void *items, size_t most, size_t size, size_t count, FILE *stream), (items, most, size, count, stream))   \
    READS_TEXT(fgets##suffix, (char *line, int size, FILE *stream), (line, size, stream))                                                         \
    READS_TEXT(__fgets##suffix##_chk, (char *line, size_t most, int size, FILE *stream), (line, most, size, stream))

LOCKED_OR_NOT()
LOCKED_OR_NOT(_unlocked)

ON_STREAM(int, puts, puts, (const char *text), (text), stdout, holds(room(stdout), strlen(text) + 1), result < 0 ? 0 : strlen(text) + 1, 0)

#define READS_UNTIL(function, parameters, arguments, end) \
    ON_STREAM(ssize_t, function, getline, parameters, arguments, stream, has_line(stream, end), 0, RETURNED(stream, result))

READS_UNTIL(getline, (char **line, size_t *size, FILE *stream), (line, size, stream), '\n')
READS_UNTIL(getdelim, (char **line, size_t *size, int end, FILE *stream), (line, size, end, stream), end)
READS_UNTIL(__getdelim, (char **line, size_t *size, int end, FILE *stream), (line, size, end, stream), end)

#define SEEKS(function, offset_type)                                                                                        \
    ON_STREAM(int, function, fseek, (FILE *stream, offset_type offset, int from), (stream, offset, from), stream, false, 0, \
              FILLED(stream, stream->_offset != was.offset))

SEEKS(fseek, long)
SEEKS(fseeko, long)
SEEKS(fseeko64, int64_t)

/* Many calls for one character are compiled into the program, so only those that reach the kernel are counted. */
#define ON_CHARACTER(function, shown, parameters, arguments, stream, buffered, handed, read) \
    TIMED_FORM(int, function, shown, parameters, arguments, stream, handed, read)            \
    WRAPPER(int, function, parameters) { return LIKELY(buffered) ? REAL(function) arguments : timed_##function arguments; }

TIMERS(putc);
TIMERS(getc);

#define PUTS_ONE(function, parameters, arguments, stream) ON_CHARACTER(function, putc, parameters, arguments, stream, takes(stream, c), result != EOF && c != EOF, 0)
#define GETS_ONE(function, parameters, arguments, stream) ON_CHARACTER(function, getc, parameters, arguments, stream, unread(stream) > 0, 0, RETURNED(stream, result != EOF))

PUTS_ONE(putc, (int c, FILE *stream), (c, stream), stream)
PUTS_ONE(fputc, (int c, FILE *stream), (c, stream), stream)
PUTS_ONE(putchar, (int c), (c), stdout)
PUTS_ONE(__overflow, (FILE *stream, int c), (stream, c), stream)
GETS_ONE(getc, (FILE *stream), (stream), stream)
GETS_ONE(fgetc, (FILE *stream), (stream), stream)
GETS_ONE(getchar, (void), (), stdin)
GETS_ONE(__uflow, (FILE *stream), (stream), stream)

/* No one can tell beforehand how much a format takes. So each such call is timed, and its converting of numbers counts as I/O. */
#define FORMATTED(function, shown, parameters, stream, real_call, handed, read, opening, closing) \
    WRAPPER(int, function, parameters) {                                                          \
        opening;                                                                                  \
        int fd = descriptor_of(stream), outcome;                                                  \
        struct leaf_timer *timer = timer_for(shown##_timers, fd);                                 \
        if (timer) {                                                                              \
            TIMED(int, real_call, stream, handed, read);                                          \
            outcome = result;                                                                     \
        } else {                                                                                  \
            outcome = real_call;                                                                  \
        }                                                                                         \
        closing;                                                                                  \
        return outcome;                                                                           \
    }

#define LIST(...) __VA_ARGS__

/* Defines a function that takes a va_list, and the one that takes the values themselves and passes them to that. */
#define FORMAT_PAIR(function, with_list, shown, parameters, arguments, stream, handed, read)                                      \
    FORMATTED(with_list, shown, (LIST parameters, va_list rest), stream, REAL(with_list)(LIST arguments, rest), handed, read, , ) \
    FORMATTED(function, shown, (LIST parameters, ...), stream, REAL(with_list)(LIST arguments, rest), handed, read,               \
              va_list rest; va_start(rest, format), va_end(rest))

TIMERS(printf);
TIMERS(fprintf);
TIMERS(fscanf);

#define PRINTS(function, with_list, shown, parameters, arguments, stream) \
    FORMAT_PAIR(function, with_list, shown, parameters, arguments, stream, result > 0 ? result : 0, 0)
#define SCANS(function, with_list, parameters, arguments, stream)              \
    FORMAT_PAIR(function, with_list, fscanf, parameters, arguments, stream, 0, \
                FILLED(stream, stream->_IO_read_ptr < was.next || stream->_IO_read_end != was.end))

PRINTS(printf, vprintf, printf, (const char *format), (format), stdout)
PRINTS(__printf_chk, __vprintf_chk, printf, (int level, const char *format), (level, format), stdout)
PRINTS(fprintf, vfprintf, fprintf, (FILE *stream, const char *format), (stream, format), stream)
PRINTS(__fprintf_chk, __vfprintf_chk, fprintf, (FILE *stream, int level, const char *format), (stream, level, format), stream)

#define ALL_SCANS(prefix)                                                       \
    SCANS(prefix##scanf, prefix##vscanf, (const char *format), (format), stdin) \
    SCANS(prefix##fscanf, prefix##vfscanf, (FILE *stream, const char *format), (stream, format), stream)

ALL_SCANS()
ALL_SCANS(__isoc99_)
#if __GLIBC__ > 2 || __GLIBC_MINOR__ >= 38
ALL_SCANS(__isoc23_)
#endif

static struct leaf_timer fopen_timer = {.name = "fopen()", .group = "IO"}, fclose_timer = {.name = "fclose()", .group = "IO"};

#define OPENS(function, parameters, arguments, old)                                           \
    WRAPPER(FILE *, function, parameters) {                                                   \
        descriptor_forget(descriptor_of(old));                                                \
        struct node *call = call_begin(LOAD(files_are_wanted) ? &fopen_timer : NULL, CALLER); \
        FILE *opened = REAL(function) arguments;                                              \
        call_end_open(call, descriptor_of(opened), path);                                     \
        return opened;                                                                        \
    }

OPENS(fopen, (const char *path, const char *mode), (path, mode), NULL)
OPENS(fopen64, (const char *path, const char *mode), (path, mode), NULL)
OPENS(freopen, (const char *path, const char *mode, FILE *stream), (path, mode, stream), stream)
OPENS(freopen64, (const char *path, const char *mode, FILE *stream), (path, mode, stream), stream)

WRAPPER(int, fclose, (FILE *stream)) {
    int fd = descriptor_of(stream);
    if (descriptor_known(fd) < UNNAMED || !LOAD(files_are_wanted)) return descriptor_forget(fd), REAL(fclose)(stream);
    struct node *call = call_begin(&fclose_timer, CALLER);
    unsigned name = call_prepare_close(call, fd);
    int64_t flushed = unwritten(stream);
    int result = REAL(fclose)(stream);
    call_end_close(call, name, result == 0 ? flushed : 0);
    return result;
}

WRAPPER(int, pclose, (FILE *stream)) { return descriptor_forget(descriptor_of(stream)), REAL(pclose)(stream); }

extern FILE *_IO_list_all;
void _IO_list_lock(void), _IO_list_unlock(void);

enum { STREAMS_AT_ONCE = 256 };
struct held { int fd; int64_t bytes; };

/* Lists the streams that hold output, after passing over some of them. */
static size_t list_unwritten(struct held held[STREAMS_AT_ONCE], size_t passed) {
    size_t count = 0;
    _IO_list_lock(); /* as exit is about to */
    for (const FILE *stream = _IO_list_all; stream && count < STREAMS_AT_ONCE; stream = stream->_chain) {
        if (unwritten(stream) <= 0 || descriptor_known(descriptor_of(stream)) < UNNAMED) continue;
        if (passed > 0)
            passed--;
        else
            held[count++] = (struct held){descriptor_of(stream), unwritten(stream)};
    }
    _IO_list_unlock();
    return count;
}

/* exit writes what the streams still hold only after all destructors. Flushing them now would change the order of the output. */
__attribute__((destructor)) static void count_unwritten(void) {
    static struct leaf_timer timer = {.name = "exit()", .group = "IO"};
    if (!LOAD(files_are_wanted) || !is_watched() || !LOAD(ledger)) return;
    static struct held held[STREAMS_AT_ONCE]; /* recorded outside the list's lock, since fork takes ours first */
    for (size_t done = 0, count = STREAMS_AT_ONCE; count == STREAMS_AT_ONCE; done += count) {
        count = list_unwritten(held, done);
        for (size_t i = 0; i < count; i++) call_end(call_begin(&timer, CALLER), held[i].fd, held[i].bytes, 0);
    }
}

#endif
