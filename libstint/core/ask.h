/* Asks the stint command to read a file. */
#ifndef STINT_CORE_ASK_H
#define STINT_CORE_ASK_H

/* Returns the lasting fields of the answer, up to an empty one, or null and a problem. Needs the lock. */
const char *ask(const char *question, const char *file, const char **problem);
const char *next_field(const char *field);

#endif
