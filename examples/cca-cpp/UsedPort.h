#ifndef UsedPort_H
#define UsedPort_H

#include <cca.h>

#include <stdexcept>
#include <string>

// Gets a port that a component uses, and releases it at the end of the scope.
template <class Port> class UsedPort {
public:
    UsedPort(classic::gov::cca::Services *services, const char *name)
        : services_(services), name_(name), port_(dynamic_cast<Port *>(services->getPort(name))) {
        if (!port_) throw std::runtime_error(std::string(name) + " is not connected");
    }
    ~UsedPort() { services_->releasePort(name_); }
    UsedPort(const UsedPort &) = delete;
    UsedPort &operator=(const UsedPort &) = delete;

    Port *operator->() const { return port_; }

private:
    classic::gov::cca::Services *services_;
    const char *name_;
    Port *port_;
};

#endif
