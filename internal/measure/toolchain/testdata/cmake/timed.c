#include <TAU.h>
#include <stint.h>

int main(void) {
    STINT_SCOPE("outer");
    TAU_PROFILE("inner", "", TAU_USER);
}
