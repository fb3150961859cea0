/* Classic components include this header for GoPort. */
#include "cca.h"
