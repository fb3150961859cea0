#pragma once

struct Adder {
    virtual ~Adder() = default;
    virtual long add(int n) = 0;
};
