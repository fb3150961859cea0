#include "busy.h"

SEPARATE void NAME(double seconds) { BUSY(seconds) }
