#include "sources/mpi/source.h"

REGISTER_SOURCE(mpi_source);
