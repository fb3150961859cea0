/* What the proxies that `stint proxy` writes stand on. It is not for use by hand. */
#ifndef STINT_PROXY_H
#define STINT_PROXY_H

#include <atomic>
#include <chrono>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "TauMeasurement_CCA.h"
#include "stint_costs.h"

namespace stint {
namespace proxy {

/* Lets a name follow any type, even a pointer to a function. */
template <class T> using Type = T;

struct Method {
    const char *name, *type, *group;
    std::vector<const char *> arguments; /* those whose costs are recorded */
};

/* Lists a proxy's timed methods. */
using Describe = std::vector<Method> (*)();

struct Meter {
    std::unique_ptr<performance::Timer> timer;
    std::vector<std::unique_ptr<Argument>> arguments;
};

inline std::vector<Meter> makeMeters(performance::ccaports::Measurement &measurement, Describe describe) {
    std::vector<Meter> meters;
    for (const Method &method : describe()) {
        meters.emplace_back();
        meters.back().timer.reset(measurement.createTimer(method.name, method.type, method.group));
        for (const char *name : method.arguments)
            meters.back().arguments.emplace_back(new Argument(measurement, std::string(method.name) + " " + method.type, name));
    }
    return meters;
}

/* Times a call, however it ends. */
class Timing {
public:
    explicit Timing(const Meter &meter) : timer_(*meter.timer) { timer_.start(); }
    ~Timing() { timer_.stop(); }
    Timing(const Timing &) = delete;
    Timing &operator=(const Timing &) = delete;

private:
    performance::Timer &timer_;
};

/* Timing that also records the call's cost under the values of its N numeric
 * arguments. The cost leaves out the timer's work, and the timer the recording. */
template <size_t N> class Cost {
public:
    template <class... Numbers>
    explicit Cost(const Meter &meter, Numbers... values) : meter_(meter), values_{static_cast<double>(values)...} {
        meter_.timer->start();
        start_ = Clock::now();
    }
    Cost(const Cost &) = delete;
    Cost &operator=(const Cost &) = delete;

    ~Cost() {
        const std::chrono::duration<double> seconds = Clock::now() - start_;
        meter_.timer->stop();
        for (size_t i = 0; i < N; i++) meter_.arguments[i]->record(values_[i], seconds.count());
    }

private:
    using Clock = std::chrono::steady_clock;
    const Meter &meter_;
    const double values_[N];
    Clock::time_point start_;
};

/* A plain wrapper's way to the next object. All wrappers of one class share their meters. */
template <class Interface, class Proxy> class DirectLink {
public:
    DirectLink(Interface &next, Describe describe) : next_(&next) {
        /* Never destroyed, as a wrapper may be called while the program exits. */
        static auto *const measurement = new performance::ccaimpl::TauMeasurement;
        static auto *const meters = new std::vector<Meter>(makeMeters(*measurement, describe));
        meters_ = meters->data();
    }

    Interface &next() const { return *next_; }
    const Meter &meter(size_t method) const { return meters_[method]; }

private:
    Interface *next_;
    const Meter *meters_;
};

/* A component's way to the next port. It gets the ports that it uses at the first call, and keeps them. */
template <class Port> class PortLink {
public:
    PortLink(const char *port, const char *type, Describe describe) : port_(port), type_(type), describe_(describe) {}

    void setServices(classic::gov::cca::Services *services, Port *proxy) {
        if (services) {
            services->addProvidesPort(proxy, services->createPortInfo((port_ + "Provide").c_str(), type_, nullptr));
            services->registerUsesPort(services->createPortInfo((port_ + "Use").c_str(), type_, nullptr));
            services->registerUsesPort(services->createPortInfo("MeasurementPort", "performance.ccaports.Measurement", nullptr));
        } else if (services_ && next_) {
            services_->releasePort((port_ + "Use").c_str());
            services_->releasePort("MeasurementPort");
        }
        services_ = services;
        proxy_ = proxy;
    }

    Port &next() const {
        Port *port = next_.load(std::memory_order_acquire);
        return port ? *port : connect();
    }

    const Meter &meter(size_t method) const {
        next();
        return meters_[method];
    }

private:
    Port &connect() const {
        const std::lock_guard<std::mutex> lock(connecting_);
        if (!next_) {
            Port &port = get<Port>(port_ + "Use");
            if (&port == proxy_) throw std::runtime_error("the proxy's " + port_ + "Use is connected to the proxy itself");
            meters_ = makeMeters(get<performance::ccaports::Measurement>("MeasurementPort"), describe_);
            next_ = &port;
        }
        return *next_;
    }

    template <class Wanted> Wanted &get(const std::string &name) const {
        classic::gov::cca::Port *port = services_ ? services_->getPort(name.c_str()) : nullptr;
        if (Wanted *wanted = dynamic_cast<Wanted *>(port)) return *wanted;
        const std::string subject = "the " + name + " of the proxy for " + port_;
        throw std::runtime_error(subject + (port ? " is connected to a port of another class" : " is not connected; connect it in the script"));
    }

    const std::string port_;
    const char *const type_;
    const Describe describe_;
    classic::gov::cca::Services *services_ = nullptr;
    const Port *proxy_ = nullptr;
    mutable std::mutex connecting_;
    mutable std::atomic<Port *> next_{nullptr};
    mutable std::vector<Meter> meters_;
};

} // namespace proxy
} // namespace stint

#endif
