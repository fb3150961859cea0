#include <stdexcept>

[[gnu::noinline]] static void check(int count) {
    if (count < 2) throw std::out_of_range("no argument"); // @throws
}

int main(int argc, char **) { check(argc); }
