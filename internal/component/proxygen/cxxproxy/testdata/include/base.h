#pragma once
#include <cstdarg>
#include <vector>

namespace base {

struct Option {
    int value;
};

template <class T> struct Source {
    virtual ~Source() = default;
    virtual std::vector<Option> options(const std::vector<Option> &given, T) const = 0;
    virtual T take(T &&value) noexcept(sizeof(T) > 1) = 0;
};

class Copyable {
public:
    virtual ~Copyable() = default;
    virtual Copyable *self() = 0;
    virtual int size(int) = 0;
    virtual void print(const char *format, va_list arguments) volatile = 0;
};

} // namespace base
