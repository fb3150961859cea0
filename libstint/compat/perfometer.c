/* perfometer.h: the names that PAPI's perfometer has for marks. */
#include <stdlib.h>
#include <string.h>

#include "core/layout.h"
#include "core/marks.h"
#include "core/process.h"
#include "perfometer.h"
#include "stint.h"

void perfometer(void) {
    static bool warned;
    stint_mark("default");
    if (!getenv(LEDGER_DIR_VARIABLE)) stint_rt_warn(&warned, "to watch this program, start it with `stint run --wait --` in front");
}

void fperfometer(const char *filename) {
    (void)filename; /* the curve is kept in the run folder */
    perfometer();
}

void mark_perfometer(int color, const char *label) { stint_mark_rgb(label, color); }

/* For Fortran without the module. The compiler adds the length of a string, whose end is padded with blanks. */

STINT_API void perfometer_(void);
STINT_API void mark_perfometer_(const int *color, const char *label, size_t length);

void perfometer_(void) { perfometer(); }

void mark_perfometer_(const int *color, const char *label, size_t length) {
    length = strnlen(label, length);
    while (length > 0 && label[length - 1] == ' ') length--;
    mark_begin(label, length, *color);
}
