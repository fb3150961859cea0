#include <numeric>
#include <vector>

#include "busy.h"

int main() {
    std::vector<double> values(1 << 16, 1.0);
    volatile double sum = 0;
    while (cpu_seconds() < 0.2)
        sum = std::accumulate(values.begin(), values.end(), +sum); // all its instructions are the header's
}
