#include <random>

#include "ports/RandomGenerator_CCA.h"

using namespace classic::gov::cca;

// Draws the same numbers in every run, with any standard library.
class SeededGenerator : public virtual Component, public virtual randomgen::ccaports::RandomGenerator {
public:
    void setServices(Services *services) override {
        if (services) services->addProvidesPort(this, services->createPortInfo("RandomGeneratorPort", "randomgen.ccaports.RandomGenerator", nullptr));
    }

    double getRandomNumber() override { return engine_() / (engine_.max() + 1.0); }

private:
    std::mt19937 engine_;
};

extern "C" Component *create_RandomGenerator() { return new SeededGenerator; }
