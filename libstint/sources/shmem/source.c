#include "sources/shmem/source.h"

REGISTER_SOURCE(shmem_source);
