/* Runs a copy of a function in anonymous memory, and lists it as a compiler at run time would. */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { size = 256 };

static void spin(volatile int *count) {
    while (*count < 20000000) ++*count;
}

int main(void) {
    char *code = mmap(NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), name[32];
    memcpy(code, (void *)spin, size);
    __builtin___clear_cache(code, code + size);
    sprintf(name, "perf-%d.map", getpid());
    fprintf(fopen(name, "w"), "%lx %x compiled at run time\n", (unsigned long)code, size);
    int count = 0;
    ((void (*)(volatile int *))code)(&count);
}
