/* The name under which older programs include TAU.h. */
#include "../TAU.h"
