/* Applies the patterns of a selective instrumentation file, as internal/measure/selection does. */
#include "core/selection.h"

#include <string.h>

#include "core/ask.h"

/* A field for each pattern: the letter of its list, and its text. */
static const char *patterns = "";

const char *selection_read(const char *file) {
    const char *problem, *answer = ask("selection", file, &problem);
    if (!answer) return problem;
    patterns = answer;
    return NULL;
}

static const char *next_character(const char *text, const char *end) {
    do text++;
    while (text < end && (*text & 0xc0) == 0x80);
    return text;
}

/* Backs up to the latest wildcard only, which is enough. */
static bool matches(const char *pattern, const char *text, const char *end, char any_run) {
    const char *after_run = NULL, *run_end = NULL;
    while (text < end) {
        if (*pattern == any_run)
            after_run = ++pattern, run_end = text;
        else if (*pattern == '?')
            pattern++, text = next_character(text, end);
        else if (*pattern == *text)
            pattern++, text++;
        else if (after_run)
            pattern = after_run, text = run_end = next_character(run_end, end);
        else
            return false;
    }
    while (*pattern == any_run) pattern++;
    return !*pattern;
}

static bool matches_routine(const char *pattern, const char *name, const char *end) { return matches(pattern, name, end, '#'); }

static bool matches_file(const char *pattern, const char *path, const char *end) {
    const char *slash = strchr(pattern, '/') ? NULL : memrchr(path, '/', (size_t)(end - path));
    return matches(pattern, slash ? slash + 1 : path, end, '*');
}

static bool lists_allow(char include, char exclude, __typeof__(matches_file) *match, const char *text, const char *end) {
    bool has_includes = false, included = false;
    for (const char *field = patterns; *field; field = next_field(field)) {
        if (*field == exclude && match(field + 1, text, end)) return false;
        has_includes |= *field == include;
        included = included || (*field == include && match(field + 1, text, end));
    }
    return included || !has_includes;
}

bool selection_allows(const char *name) {
    if (!*patterns) return true;
    const char *place = strstr(name, " ["), *end = place ? place : strchr(name, '\0'), *file = place ? strstr(place, "[{") : NULL;
    while (name < end && *name == ' ') name++;
    while (name < end && end[-1] == ' ') end--;
    if (!lists_allow('R', 'r', matches_routine, name, end)) return false;
    return !file || file[2] == '}' || lists_allow('F', 'f', matches_file, file + 2, strchrnul(file, '}'));
}
