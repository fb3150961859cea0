#include <stdexcept>

#include <stint.h>

static void risky() {
    STINT_SCOPE("risky");
    throw std::runtime_error("as planned");
}

int main() {
    const stint::Scope scope(stint_timer_new("main"));
    for (int i = 0; i < 3; i++) {
        try {
            risky();
        } catch (const std::exception &) {
            STINT_SCOPE("recover");
        }
    }
}
