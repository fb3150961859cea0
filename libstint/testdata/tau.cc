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
    TAU_MAPPING_CREATE("by key", "", &argc, "TAU_USER", 0);
    {
        TAU_MAPPING_OBJECT(mapped)
        TAU_MAPPING_LINK(mapped, &argc);
        TAU_MAPPING_PROFILE(mapped);
    }
    for (int i = 0; i < 2; i++) {
        TAU_DYNAMIC_PROFILE("pass", "", TAU_USER);
        try {
            Grid<double>().fill();
        } catch (int) {
        }
    }
}
