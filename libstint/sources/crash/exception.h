/* The C++ exception that ends a program. */
#ifndef STINT_CRASH_EXCEPTION_H
#define STINT_CRASH_EXCEPTION_H

/* Each thread calls this at its start, since a signal handler cannot ask the C++ library. */
void exceptions_follow(void);
/* Returns the mangled type of the exception that this thread is handling, or null. */
const char *exception_type(void);

#endif
