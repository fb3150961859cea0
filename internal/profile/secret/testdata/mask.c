/* Answers each request on standard input: a line with the lengths of a key and a text, and then both. */
#include <stdio.h>

#include "core/secret.c"

/* The C library's memory, whose bounds a sanitizer knows. */
void *memory_new(size_t size) { return calloc(1, size); }
char *memory_string(const char *string) { return strdup(string); }

int main(void) {
    size_t key_length, length;
    while (scanf("%zu %zu", &key_length, &length) == 2 && getchar() == '\n') {
        char *key = calloc(1, key_length + 1), *text = calloc(1, length + 1);
        if (fread(key, 1, key_length, stdin) != key_length || fread(text, 1, length, stdin) != length) return 1;
        char *masked = *key ? secret_mask_value(key, text) : secret_mask_text(text, length);
        fwrite(masked, 1, strlen(masked) + 1, stdout);
        free(key), free(text), free(masked);
    }
    return 0;
}
