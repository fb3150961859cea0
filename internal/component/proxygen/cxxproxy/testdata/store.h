#pragma once
#include <base.h>

#include <memory>
#include <string>

#define DECLARE(name) virtual int name() throw() = 0

namespace app {
inline namespace v1 {

struct Option {}; // not base::Option

struct Server {
    struct Request {
        int id;
    };

    class Store : public base::Source<long>, public virtual base::Copyable {
    public:
        using Real = double;
        struct Item {
            int value;
        };

        virtual Real solve(Real tolerance, const std::size_t &rows, bool, int &out) = 0;
        virtual std::string which() & = 0;
        virtual std::string which() const & = 0;
        virtual std::string which() && = 0;
        virtual std::unique_ptr<Item> keep(std::unique_ptr<Item> item, std::string &&note) noexcept = 0;
        virtual int &cell(int (&row)[3], int link_, int timing) = 0;
        virtual int (*choose(int (*otherwise)(char)) const)(char) = 0;
        virtual auto serve(const std::vector<Request> &requests) -> std::vector<Request> = 0;
        virtual int size(const char *) = 0; // hides Copyable's
        Store *self() = 0;                  // covariant, and virtual without saying so
        virtual explicit operator bool() const = 0;
        virtual int operator()(int) noexcept(sizeof(int) > 1) = 0;
        virtual void fail() = 0;
        virtual int usual() { return -1; }
        DECLARE(fromMacro);
#ifdef EXTRA
        virtual int extra() = 0;
#endif

        int helper() { return usual(); }
        virtual void sealed() final {}
        int data = 0;

    private:
        virtual void hook() {}
    };
};

} // namespace v1
} // namespace app
