#pragma once
#include <vector>

namespace base {

struct Option {
    int value;
};

template <class T> struct Source {
    virtual ~Source() = default;
    virtual std::vector<Option> options(const std::vector<Option> &given, T) const = 0;
    virtual T take(T &&value) = 0;
};

class Copyable {
public:
    virtual ~Copyable() = default;
    virtual Copyable *self() = 0;
    virtual int size(int) = 0;
};

} // namespace base
