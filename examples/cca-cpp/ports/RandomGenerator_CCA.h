#ifndef RandomGenerator_CCA_H
#define RandomGenerator_CCA_H

#include <cca.h>

namespace randomgen {
namespace ccaports {

// Draws numbers evenly from 0 to 1.
class RandomGenerator : public virtual classic::gov::cca::Port {
public:
    virtual double getRandomNumber() = 0;
};

} // namespace ccaports
} // namespace randomgen

#endif
