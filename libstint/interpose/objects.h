/* Reads the dynamic symbols of loaded objects. Unlike dlsym, that sees into those
 * opened with RTLD_LOCAL without opening them, which could run their constructors early. */
#ifndef STINT_INTERPOSE_OBJECTS_H
#define STINT_INTERPOSE_OBJECTS_H

#include <link.h>
#include <stdbool.h>

/* Returns the segment of a type that holds an address, or null. */
const ElfW(Phdr) *segment_at(const struct dl_phdr_info *object, ElfW(Word) type, const void *address);
/* These return 0 if the dynamic section lacks the tag. */
ElfW(Xword) dynamic_number(const struct dl_phdr_info *object, ElfW(Sxword) tag);
const void *dynamic_table(const struct dl_phdr_info *object, ElfW(Sxword) tag);

/* Returns the symbol by which the object defines the name, in its default version, or null. */
const ElfW(Sym) *object_definition(const struct dl_phdr_info *object, const char *name);
bool object_needs(const struct dl_phdr_info *object, const char *library);

#endif
