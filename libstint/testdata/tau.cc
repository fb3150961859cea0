#include <Profile/Profiler.h>

template <class T> struct Grid {
    void fill() {
        TAU_PROFILE(std::string("fill"), CT(*this), TAU_USER);
        throw 1;
    }
};

int main(int argc, char **argv) {
    TAU_INIT(&argc, &argv);
    TAU_PHASE("main", " ", TAU_DEFAULT);
    for (int i = 0; i < 2; i++) {
        TAU_DYNAMIC_PROFILE("pass", "", TAU_USER);
        try {
            Grid<double>().fill();
        } catch (int) {
        }
    }
}
