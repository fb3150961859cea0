#include <cstdio>
#include <stdexcept>
#include <thread>

#include "busy.h"

namespace mesh {
template <class T> struct Solver {
    SEPARATE static void fail(T depth) {
        std::string cleaned(40, 'x');
        if (depth == 0) throw std::runtime_error(cleaned);
        fail(depth - 1);
    }
};
}

SEPARATE void catches() {
    for (double until = cpu_seconds() + 0.25; cpu_seconds() < until;) {
        try {
            mesh::Solver<int>::fail(5);
            std::abort();
        } catch (const std::runtime_error &) {
        }
    }
}

int main() {
    std::thread other(catches);
    catches();
    other.join();
    std::puts("ok");
}
