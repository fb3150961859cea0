/* Masks passwords and tokens before they are recorded. This follows Go's internal/profile/secret
 * function by function, and that explains the rules. A test holds the two to the same results. */
#include "core/secret.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "core/memory.h"

#define MASK "***"
#define DIGITS "0123456789"
#define NAME_BYTES "abcdefghijklmnopqrstuvwxyz" DIGITS "-_.ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define BLANKS " \t\r\n"
#define QUOTES "'\"\\"

enum { MAX_REACH = 8192, PORT_DIGITS = 5 };

#define WORDS(list, words) static const char list[] = words;
#define OPTION(option, programs)
#include "core/secrets.def"
#undef WORDS
#undef OPTION

static const struct {
    const char *option, *programs;
} options[] = {
#define WORDS(list, words)
#define OPTION(option, programs) {option, programs},
#include "core/secrets.def"
};

struct range {
    long from, to;
};

static const struct range none;

/* A NUL in the text ends an argument. */
struct scanner {
    const char *text;
    long length;
    const char *option;
};

static char at(const struct scanner *s, long i) { return i < 0 || i >= s->length ? ' ' : s->text[i]; }

static bool is(const struct scanner *s, long i, const char *set) { return at(s, i) && strchr(set, at(s, i)); }

static bool is_blank(const struct scanner *s, long i) { return !at(s, i) || is(s, i, BLANKS); }

static bool has_bytes(const struct scanner *s, long i, const char *prefix, long length) {
    return i >= 0 && i + length <= s->length && memcmp(s->text + i, prefix, (size_t)length) == 0;
}

static bool has(const struct scanner *s, long i, const char *prefix) { return has_bytes(s, i, prefix, (long)strlen(prefix)); }

static bool ends_with(const struct scanner *s, struct range r, const char *suffix) {
    long start = r.to - (long)strlen(suffix);
    return start >= r.from && has(s, start, suffix);
}

static long skip(const struct scanner *s, long i, const char *set) {
    while (i < s->length && is(s, i, set)) i++;
    return i;
}

static long find(const struct scanner *s, long i, const char *set) {
    for (long end = i + MAX_REACH; i < end && i < s->length && s->text[i] && !is(s, i, set);) i++;
    return i;
}

static bool is_number(const struct scanner *s, struct range r, long max_digits) {
    return r.from < r.to && r.to - r.from <= max_digits && skip(s, r.from, DIGITS) >= r.to;
}

enum match { EXACT, ANY_CASE, ENDING };

/* It folds case by itself, since the program's locale may fold I to another letter than i. */
static bool listed(const char *list, const struct scanner *s, struct range word, enum match match) {
    for (long length; *list; list += length + (list[length] == ' ')) {
        length = (long)strcspn(list, " ");
        long start = word.to - length, same = 0;
        if (match == ENDING ? start < word.from : start != word.from) continue;
        for (; same < length; same++) {
            char c = s->text[start + same];
            if (list[same] != (match != EXACT && c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c)) break;
        }
        if (same == length) return true;
    }
    return false;
}

static long word_end(const struct scanner *s, long i) {
    while (at(s, i) >= 'A' && at(s, i) <= 'Z') i++;
    while (at(s, i) >= 'a' && at(s, i) <= 'z') i++;
    return i;
}

static bool is_secret(const struct scanner *s, struct range name, bool small_number) {
    if (has(s, name.from, "--no-")) return false;
    struct range previous = none, last = none;
    bool marked = false;
    for (long start = name.from, end; start < name.to; start = end > start ? end : start + 1) {
        if ((end = word_end(s, start)) == start) continue;
        previous = last;
        last = (struct range){start, end};
        marked = marked || listed(secret_endings, s, last, ENDING);
    }
    if (marked) return !listed(describing, s, last, ANY_CASE);
    return listed(last_words, s, last, ANY_CASE) && !listed(qualifying, s, previous, ANY_CASE) && !small_number;
}

static long next_word(const struct scanner *s, long i) {
    while (i < s->length && is_blank(s, i)) i++;
    return has(s, i, "--") || (has(s, i, "-") && is_blank(s, i + 2)) ? s->length : i;
}

static long value_start(const struct scanner *s, struct range name) {
    long closed = skip(s, name.to, QUOTES), next = skip(s, closed, " ");
    if (has(s, closed, "=")) return closed + 1;
    if (has(s, next, "=") || (has(s, closed, ":") && !has(s, closed, "::") && at(s, name.from - 1) != '/')) return skip(s, next + 1, " ");
    if (!is_blank(s, name.to)) return -1;
    bool variable = name.from > 0 && is_blank(s, name.from - 1) &&
                    (is(s, next, QUOTES) || memchr(s->text + name.from, '_', (size_t)(name.to - name.from)));
    return at(s, name.from) == '-' || variable ? next_word(s, name.to) : -1;
}

static char opener_of(const struct scanner *s, long start) {
    while (at(s, start - 1) == '=')
        for (start--; is(s, start - 1, NAME_BYTES);) start--;
    long last = start - 2 - (at(s, start - 2) == ' ');
    bool script = at(s, last) == 'c' && (at(s, last - 1) == '-' || at(s, last - 2) == '-');
    return script ? ' ' : at(s, start - 1);
}

static struct range value(const struct scanner *s, long start, char opener) {
    long from = skip(s, start, QUOTES), limit = find(s, start, ""), length = from - start;
    const char *closer = s->text + start;
    if (has(s, from, MASK)) return none;
    if (!opener || !at(s, start - 1)) return (struct range){start, limit};
    if (has(s, start, "{"))
        closer = "}", length = 1;
    else if (!length && (opener == '\'' || opener == '"'))
        closer = &opener, length = 1;
    else if (!length && opener == ';' && has(s, find(s, start, ";"), ";"))
        return (struct range){start, find(s, start, ";")};
    for (long to = from; length && to < limit; to++)
        if (has_bytes(s, to, closer, length) && at(s, to - 1) != '\\' && !is(s, to + length, NAME_BYTES "\\")) return (struct range){from, to};
    long to = find(s, start, opener == '?' || opener == '&' ? BLANKS "&" : BLANKS);
    while (to > start && is(s, to - 1, QUOTES ";,)}")) to--;
    return (struct range){start, to};
}

static struct range up_to_last_at(const struct scanner *s, long from, long to) {
    while (--to > from && at(s, to) != '@') continue;
    return (struct range){from, to};
}

static struct range in_url(const struct scanner *s, long start, bool web) {
    long colon = find(s, start, BLANKS ":/[");
    if (!has(s, colon, ":")) return web ? up_to_last_at(s, start, colon) : none;
    if (is_number(s, (struct range){colon + 1, find(s, colon, BLANKS "/?,;")}, PORT_DIGITS)) return none;
    return up_to_last_at(s, colon + 1, find(s, colon, BLANKS));
}

static struct range after_user(const struct scanner *s, long start) {
    long colon = find(s, start, BLANKS ":");
    if (!has(s, colon, ":") || has(s, colon, "://") || is_number(s, (struct range){colon + 1, find(s, colon, BLANKS)}, PORT_DIGITS)) return none;
    return value(s, colon + 1, at(s, is(s, start, QUOTES) ? start : start - 1));
}

static struct range secret_after(struct scanner *s, struct range name) {
    for (size_t i = 0; i < sizeof options / sizeof *options; i++)
        if (listed(options[i].programs, s, name, EXACT)) s->option = options[i].option;
    if (has(s, name.to, "://")) return in_url(s, name.to + 3, ends_with(s, name, "http") || ends_with(s, name, "https"));
    if (s->option && has(s, name.from, s->option) && is_blank(s, name.from - 1)) {
        long from = name.from + (long)strlen(s->option);
        s->option = NULL;
        return value(s, is_blank(s, from) ? next_word(s, from) : from, opener_of(s, name.from));
    }
    long from = value_start(s, name);
    if (from >= 0 && is_secret(s, name, is_number(s, (struct range){from, find(s, from, BLANKS QUOTES "&;")}, 3))) {
        struct range word = {from, skip(s, from, NAME_BYTES)};
        if (has(s, word.to, " ") && listed(schemes, s, word, ANY_CASE)) from = word.to + 1;
        return value(s, from, opener_of(s, name.from));
    }
    if (from >= 0 && (listed("-u", s, name, EXACT) || (at(s, name.from) == '-' && ends_with(s, name, "-user")))) return after_user(s, from);
    if (has(s, name.to, ":") && !is(s, name.to + 1, ":/") && at(s, name.from - 1) != '/')
        return up_to_last_at(s, name.to + 1, find(s, name.to, BLANKS "/"));
    return none;
}

char *secret_mask_text(const char *text, size_t length) {
    /* A secret of one byte grows by two, and at least two bytes stand before it. */
    char *masked = memory_new(2 * length + 1), *out = masked;
    if (!masked) return NULL;
    struct scanner s = {text, (long)length, NULL};
    for (long i = 0; i < s.length;) {
        struct range name = {i, skip(&s, i, NAME_BYTES)}, secret = name.to > i ? secret_after(&s, name) : none;
        bool found = secret.from < secret.to;
        for (long end = found ? secret.from : name.to + (name.to == i); i < end; i++) *out++ = text[i] ? text[i] : ' ';
        if (found) out = stpcpy(out, MASK), i = secret.to;
    }
    *out = '\0';
    return masked;
}

char *secret_mask_value(const char *key, const char *text) {
    struct scanner k = {key, (long)strlen(key), NULL}, v = {text, (long)strlen(text), NULL};
    struct range name = {0, k.length};
    if (*text && !listed("key", &k, name, ANY_CASE) && is_secret(&k, name, is_number(&v, (struct range){0, v.length}, 3))) return memory_string(MASK);
    return secret_mask_text(text, (size_t)v.length);
}
