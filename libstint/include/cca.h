/* The classic C++ form of the Common Component Architecture: what a component
 * needs to be run by `stint cca`. */
#ifndef STINT_CCA_H
#define STINT_CCA_H

namespace classic {
namespace gov {
namespace cca {

/* A port is an abstract class that derives from this one, virtually. */
class Port {
public:
    virtual ~Port() {}
};

/* A port's name and type. Two ports can be connected if their types are the same. */
class PortInfo {
public:
    virtual ~PortInfo() {}
    virtual const char *getName() const = 0;
    virtual const char *getType() const = 0;
};

/* One component's link to the framework. A function that returns int returns 0, or -1 if the name is taken. */
class Services {
public:
    virtual ~Services() {}

    /* The services own the result. Properties are ignored, and may be null. */
    virtual PortInfo *createPortInfo(const char *name, const char *type, const char *const *properties) = 0;

    virtual int addProvidesPort(Port *port, PortInfo *info) = 0;
    virtual void removeProvidesPort(const char *name) = 0;
    virtual int registerUsesPort(PortInfo *info) = 0;
    int registerUsesPort(const char *name, const char *type) { return registerUsesPort(createPortInfo(name, type, 0)); }
    virtual void unregisterUsesPort(const char *name) = 0;

    /* Returns what a uses port is connected to, or null. */
    virtual Port *getPort(const char *name) = 0;
    virtual void releasePort(const char *name) = 0;
};

/* A shared library makes components through a function: extern "C" Component *create_Driver(). */
class Component {
public:
    virtual ~Component() {}
    /* Called once to declare the ports, and again with null before the component is deleted. */
    virtual void setServices(Services *services) = 0;
};

/* Where a script's go command enters an application. */
class GoPort : public virtual Port {
public:
    /* Returns 0 for success. */
    virtual int go() = 0;
};

} // namespace cca
} // namespace gov
} // namespace classic

#endif
