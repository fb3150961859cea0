// calls ROUNDS CALLS VALUES prints the nanoseconds of each round: timed by hand, then through the proxy.
#include <chrono>
#include <cstdlib>
#include <iostream>

#include "proxy.h"

struct Sum : Adder {
    long add(int n) override { return total += n; }
    long total = 0;
};

template <class Call> void measure(int calls, int values, Call call) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < calls; i++) call(i & (values - 1));
    std::cout << std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count() << '\n';
}

int main(int, char **argv) {
    const int rounds = std::atoi(argv[1]), calls = std::atoi(argv[2]), values = std::atoi(argv[3]);
    Sum sum;
    AdderProxy proxy(sum);
    Adder *volatile direct = &sum, *volatile proxied = &proxy; // so that the calls stay virtual
    stint_timer *byHand = stint_timer_new("by hand");
    for (int round = 0; round < rounds; round++) {
        measure(calls, values, [&](int n) {
            const stint::Scope scope(byHand);
            direct->add(n);
        });
        measure(calls, values, [&](int n) { proxied->add(n); });
    }
}
