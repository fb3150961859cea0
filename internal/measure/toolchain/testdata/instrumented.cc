// Built with -finstrument-functions, as a program and with -DPLUGIN=name as the libraries that it loads.
#include <dlfcn.h>
#include <setjmp.h>
#include <time.h>
#ifdef PLUGIN
extern "C" void PLUGIN() { [] {}(); } // the lambda has no symbol once stripped
extern "C" __attribute__((no_instrument_function)) void enter() { PLUGIN(); }
#else
static volatile long sink;

static __attribute__((no_instrument_function, noinline)) void untimed() {
    for (int i = 0; i < 100000; i++) sink = sink + 1;
}

static void tiny() { sink = 0; }

namespace mesh {
template <class T> void refine(T) {
    for (clock_t end = clock() + CLOCKS_PER_SEC / 10; clock() < end;) untimed();
    for (int i = 0; i < 500000; i++) tiny();
}
} // namespace mesh

int main(int argc, char **argv) {
    static jmp_buf back;
    struct Jumper {
        static __attribute__((noinline)) void leave() { longjmp(back, 1); }
    };
    mesh::refine(1.0);
    for (int i = 1; i < argc; i++) {
        void *plugin = dlopen(argv[i], RTLD_NOW);
        reinterpret_cast<void (*)()>(dlsym(plugin, "enter"))();
        dlclose(plugin);
    }
    for (static int jumps; argc > 1 && jumps < 2000; jumps++)
        if (!setjmp(back)) Jumper::leave();
}
#endif
