// Calls each method of a Store through its proxy.
#include <cassert>
#include <cmath>

#include "out/proxy.h"

using Store = app::Server::Store;
using Request = app::Server::Request;

struct Real : Store {
    std::vector<base::Option> options(const std::vector<base::Option> &given, long) const override { return given; }
    long take(long &&value) noexcept override { return value; }
    void print(const char *, va_list) volatile override {}
    int size(int) override { return 1; }
    int size(const char *) override { return 2; }
    double solve(double tolerance, const std::size_t &rows, bool, int &out) override { return out = static_cast<int>(rows), tolerance; }
    std::string which() & override { return "&"; }
    std::string which() const & override { return "const &"; }
    std::string which() && override { return "&&"; }
    std::unique_ptr<Item> keep(std::unique_ptr<Item> item, std::string &&) noexcept override { return item; }
    int &cell(int (&row)[3], int a, int b) override { return row[a - b]; }
    int (*choose(int (*otherwise)(char)) const)(char) override { return otherwise; }
    std::vector<Request> serve(const std::vector<Request> &requests) override { return requests; }
    Store *self() override { return this; }
    explicit operator bool() const override { return true; }
    int operator()(int n) noexcept override { return n + 1; }
    void fail() override { throw 7; }
    int usual() override { return 3; }
    int fromMacro() noexcept override { return 4; }
    int extra() override { return 5; }
};

static int code(char c) { return c; }

int main(int argc, char **argv) {
    Real real;
    app::StoreProxy proxy(real);
    Store &store = proxy;
    try {
        store.fail();
        assert(false);
    } catch (int thrown) {
        assert(thrown == 7);
    }
    int row[3] = {};
    assert(store.options({{8}}, 0).at(0).value == 8 && store.take(9) == 9);
    assert(static_cast<base::Copyable &>(store).size(0) == 1 && store.size("") == 2);
    assert(store.which() == "&" && static_cast<const Store &>(store).which() == "const &" && std::move(store).which() == "&&");
    assert(store.keep(std::unique_ptr<Store::Item>(new Store::Item{6}), "")->value == 6);
    assert(&store.cell(row, 3, 1) == &row[2] && store.choose(code) == code && store.serve({{1}}).size() == 1);
    assert(store.self() == &real && store && store(1) == 2 && store.helper() == 3 && store.fromMacro() == 4 && store.extra() == 5);
    for (int i = 1; i < argc; i++) {
        int out = 0;
        app::StoreProxy(real).solve(std::strtod(argv[i], nullptr), 12, true, out);
        assert(out == 12);
    }
}
