/* What the environment says of this process's place in a parallel job. */
#ifndef STINT_CORE_LAUNCHER_H
#define STINT_CORE_LAUNCHER_H

#include <stdbool.h>
#include <stddef.h>

#include "core/compiler.h"

/* The run's number for rank 0 of this job. It is 0 unless the ranks were spawned. */
RUNTIME_API extern int stint_rt_first_rank;
void launcher_find_first_rank(void);

int launcher_rank(void);
bool is_one_of_many_ranks(void);
/* Names the job, so that two started by one script stay apart. It fails if no launcher started the process. */
bool launcher_job_name(char *job, size_t size);

#endif
