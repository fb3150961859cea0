#include "core/launcher.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>

static const char *first_set(const char *const *names) {
    for (; *names; names++) {
        const char *value = getenv(*names);
        if (value && *value) return value;
    }
    return NULL;
}

int stint_rt_first_rank;

/* The launcher's own variables come first, as mpirun may be running inside a Slurm step. */
int launcher_rank(void) {
    const char *rank = first_set((const char *[]){"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "SLURM_PROCID", NULL});
    return rank && atoi(rank) > 0 ? atoi(rank) : 0;
}

void launcher_find_first_rank(void) {
    const char *first = getenv("STINT_FIRST_RANK");
    stint_rt_first_rank = first && atoi(first) > 0 ? atoi(first) : 0;
}

bool is_one_of_many_ranks(void) {
    const char *size = first_set((const char *[]){"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS", NULL});
    return size ? atoi(size) > 1 : launcher_rank() > 0 || getenv("PMIX_RANK");
}

bool launcher_job_name(char *job, size_t size) {
    const char *id = first_set((const char *[]){"STINT_JOB", "PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid", NULL});
    if (id) return snprintf(job, size, "%s", id) > 0;

    /* MPICH's launcher sets no id, but all its ranks on a node talk to one proxy. Slurm sets a PMI_JOBID. */
    const char *pmi = getenv("PMI_FD");
    struct ucred proxy;
    socklen_t length = sizeof proxy;
    if (pmi && !getenv("PMI_JOBID") && getsockopt(atoi(pmi), SOL_SOCKET, SO_PEERCRED, &proxy, &length) == 0)
        return snprintf(job, size, "%d", (int)proxy.pid) > 0;

    const char *slurm_job = getenv("SLURM_JOB_ID"), *step = getenv("SLURM_STEP_ID");
    return slurm_job && step && snprintf(job, size, "%s.%s", slurm_job, step) > 0;
}
