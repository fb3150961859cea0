/* The process in which `stint cca` keeps C++ components. It knows nothing of
 * scripts: internal/component/classic sends it requests, and has checked their names.
 *
 * A request comes on descriptor 3 and its reply goes to 4, which leaves the standard
 * streams to the components. Either is a list of fields that end in a zero byte, after
 * one that holds their number. A reply begins with "ok", "wrong type" or "error". */
#include <dlfcn.h>
#include <fcntl.h>

#include <cstdio>
#include <iostream>
#include <list>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include <TauMeasurement_CCA.h>

namespace {

using namespace classic::gov::cca;
using std::string;
using Fields = std::vector<string>;
using Factory = Component *(*)();

struct Info : PortInfo {
    Info(const char *name, const char *type) : name(name), type(type) {}
    const char *getName() const override { return name.c_str(); }
    const char *getType() const override { return type.c_str(); }
    string name, type;
};

struct Instance : Services {
    struct Provided {
        string type;
        Port *port;
    };
    struct Used {
        string type;
        const Instance *provider;
        string port;
    };

    PortInfo *createPortInfo(const char *name, const char *type, const char *const *) override {
        infos.emplace_back(name, type);
        return &infos.back();
    }
    int addProvidesPort(Port *port, PortInfo *info) override { return provides.insert({info->getName(), {info->getType(), port}}).second ? 0 : -1; }
    void removeProvidesPort(const char *name) override { provides.erase(name); }
    int registerUsesPort(PortInfo *info) override { return uses.insert({info->getName(), {info->getType(), nullptr, ""}}).second ? 0 : -1; }
    void unregisterUsesPort(const char *name) override { uses.erase(name); }
    void releasePort(const char *) override {}

    Port *getPort(const char *name) override {
        const auto used = uses.find(name);
        return used != uses.end() && used->second.provider ? used->second.provider->provided(used->second.port) : nullptr;
    }

    Port *provided(const string &name) const {
        const auto found = provides.find(name);
        return found != provides.end() ? found->second.port : nullptr;
    }

    std::list<Info> infos;
    std::map<string, Provided> provides;
    std::map<string, Used> uses;
    std::unique_ptr<Component> component;
};

class Host {
public:
    Fields serve(const Fields &request) {
        const string &verb = request.at(0);
        if (verb == "load") return load(request.at(1), request.at(2), request.at(3));
        if (verb == "create") return create(request.at(1), request.at(2));
        Instance &instance = instances_.at(request.at(1));
        if (verb == "ports") return ports(instance);
        if (verb == "go") return go(dynamic_cast<GoPort *>(instance.provided(request.at(2))));
        Instance::Used &used = instance.uses.at(request.at(2));
        used.provider = &instances_.at(request.at(3));
        used.port = request.at(4);
        return {"ok"};
    }

    /* Every component hears of the end before any is deleted. */
    void shutDown() {
        for (Instance *instance : newestFirst_) instance->component->setServices(nullptr);
        for (Instance *instance : newestFirst_) instance->component.reset();
    }

private:
    Fields load(const string &className, const string &path, const string &symbol) {
        void *library = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
        void *factory = library ? dlsym(library, symbol.c_str()) : nullptr;
        if (!factory) return {"error", dlerror()};
        factories_[className] = reinterpret_cast<Factory>(factory);
        return {"ok"};
    }

    Fields create(const string &className, const string &name) {
        Instance &instance = instances_[name];
        instance.component.reset(factories_.at(className)());
        if (!instance.component) return {"error", "its factory returned null"};
        instance.component->setServices(&instance);
        newestFirst_.push_front(&instance);
        return {"ok"};
    }

    static Fields ports(const Instance &instance) {
        Fields reply = {"ok"};
        for (const auto &port : instance.uses) reply.insert(reply.end(), {"uses", port.first, port.second.type});
        for (const auto &port : instance.provides) reply.insert(reply.end(), {"provides", port.first, port.second.type});
        return reply;
    }

    static Fields go(GoPort *port) {
        if (!port) return {"wrong type"};
        const int status = port->go();
        return status == 0 ? Fields{"ok"} : Fields{"error", "it returned " + std::to_string(status)};
    }

    std::map<string, Factory> factories_ = {{TAUMEASUREMENT_ALIAS, create_TauMeasurement}};
    std::map<string, Instance> instances_;
    std::list<Instance *> newestFirst_;
};

string readField(FILE *in) {
    string field;
    for (int c; (c = std::getc(in)) > 0;) field += static_cast<char>(c);
    return field;
}

/* Returns no fields once the script has ended. */
Fields receive(FILE *in) {
    Fields fields(std::strtoul(readField(in).c_str(), nullptr, 10));
    for (string &field : fields) field = readField(in);
    return fields;
}

void send(FILE *out, const Fields &fields) {
    std::cout.flush(); /* what the components printed comes before a message about them */
    std::fflush(stdout);
    std::fprintf(out, "%zu%c", fields.size(), 0);
    for (const string &field : fields) std::fprintf(out, "%s%c", field.c_str(), 0);
    std::fflush(out);
}

FILE *channel(int descriptor, const char *mode) {
    return fcntl(descriptor, F_SETFD, FD_CLOEXEC) == 0 ? fdopen(descriptor, mode) : nullptr;
}

} // namespace

int main() {
    FILE *in = channel(3, "r"), *out = channel(4, "w");
    if (!in || !out) {
        std::fputs("this program is for `stint cca` to start\n", stderr);
        return 2;
    }
    Host host;
    for (Fields request; !(request = receive(in)).empty();) {
        try {
            send(out, host.serve(request));
        } catch (const std::exception &failure) {
            send(out, {"error", failure.what()});
        }
    }
    host.shutDown();
}
