/* MasterMind's bookkeeping for generated proxies: a method's cost by the value of
 * an argument, as user events. internal/profile/costs has the same bins and names for Go. */
#ifndef STINT_COSTS_H
#define STINT_COSTS_H

#include <algorithm>
#include <atomic>
#include <cmath>
#include <locale>
#include <mutex>
#include <sstream>
#include <string>

#include "Measurement_CCA.h"

namespace stint {
namespace proxy {

/* The first values get a bin each. The others share bins that reach from one power
 * of two to the next, so memory is bounded. Bins are read without a lock, and added under one. */
class Argument {
public:
    Argument(performance::ccaports::Measurement &measurement, const std::string &method, const std::string &name)
        : measurement_(measurement), prefix_("Cost of " + method + " [ " + name + " = ") {}

    ~Argument() {
        for (performance::Event *event : exact_) delete event;
        for (const auto &event : ranges_) delete event.load();
    }

    void record(double value, double seconds) {
        performance::Event *event = find(value);
        (event ? event : add(value))->trigger(seconds);
    }

private:
    /* Sizes below 2^lowest share a range, as do those from 2^highest on. */
    enum { exactBins = 32, lowest = -40, highest = 64, sizes = highest - lowest + 2, zeroRange = 2 * sizes, nanRange };

    static int exponent(double value) { return std::min<int>(std::max<int>(std::ilogb(value), lowest - 1), highest); }

    static int rangeIndex(double value) {
        if (value == 0) return zeroRange;
        if (std::isnan(value)) return nanRange;
        return (value < 0 ? sizes : 0) + exponent(value) - (lowest - 1);
    }

    static std::string text(double value) {
        if (std::isinf(value)) return value < 0 ? "-Inf" : "+Inf";
        std::ostringstream out;
        out.imbue(std::locale::classic());
        out.precision(15);
        out << (value == 0 ? 0 : value);
        return out.str();
    }

    static std::string rangeText(double value) {
        if (value == 0) return "0";
        if (std::isnan(value)) return "NaN";
        const int power = exponent(value);
        const double inner = power < lowest ? 0 : std::ldexp(1.0, power), outer = power == highest ? HUGE_VAL : std::ldexp(2.0, power);
        return value < 0 ? text(-outer) + " to " + text(-inner) : text(inner) + " to " + text(outer);
    }

    performance::Event *find(double value) const {
        const int kept = kept_.load(std::memory_order_acquire);
        for (int i = 0; i < kept; i++)
            if (values_[i] == value) return exact_[i];
        return ranges_[rangeIndex(value)].load(std::memory_order_acquire);
    }

    performance::Event *add(double value) {
        const std::lock_guard<std::mutex> lock(adding_);
        if (performance::Event *event = find(value)) return event;
        const int kept = kept_, range = rangeIndex(value);
        if (kept == exactBins || range >= zeroRange) return ranges_[range] = measurement_.createEvent(prefix_ + rangeText(value) + " ]");
        values_[kept] = value;
        exact_[kept] = measurement_.createEvent(prefix_ + text(value) + " ]");
        kept_++;
        return exact_[kept];
    }

    performance::ccaports::Measurement &measurement_;
    const std::string prefix_;
    std::mutex adding_;
    std::atomic<int> kept_{0}; /* how many of values_ and exact_ are filled */
    double values_[exactBins] = {};
    performance::Event *exact_[exactBins] = {};
    std::atomic<performance::Event *> ranges_[nanRange + 1] = {};
};

} // namespace proxy
} // namespace stint

#endif
