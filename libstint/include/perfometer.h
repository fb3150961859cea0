/* The calls of PAPI's perfometer. Watch the program with `stint run --live` or `--wait`. */
#ifndef PERFOMETER_H
#define PERFOMETER_H

#include "stint.h"

#define BLACK 0x000000
#define BLUE 0x0000FF
#define CYAN 0x00FFFF
#define GREEN 0x00FF00
#define MAGENTA 0xFF00FF
#define ORANGE 0xFFC800
#define PINK 0xFFAFAF
#define PURPLE 0x330033
#define RED 0xFF0000
#define WHITE 0xFFFFFF
#define YELLOW 0xFFFF00

#ifdef __cplusplus
extern "C" {
#endif

/* Begins the phase "default". It neither waits nor opens a socket: `stint run` does both. */
STINT_API void perfometer(void);
/* The same. The curve is kept in the run folder, so the name is not used. */
STINT_API void fperfometer(const char *filename);
/* The same as stint_mark_rgb(label, color). */
STINT_API void mark_perfometer(int color, const char *label);

#ifdef __cplusplus
}
#endif

#endif
