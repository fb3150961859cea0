/* Describes a communicator by its name and its ranks, which read the same on each of them with no message sent. */
#include <stdio.h>
#include <stdlib.h>

#include "core/job.h"
#include "core/launcher.h"
#include "sources/mpi/wrappers/call.h"

enum {
    ROOM = MAX_TEXT / 4 - 1, /* for one group */
    /* Open MPI searches the whole world for each rank that it translates. Past this many steps, only so many ranks are looked at. */
    MAX_STEPS = 1 << 26,
    PROBES = 64,
};

/* Returns the length of the text, which is 0 if it has no room. The ranks are in rising order, and the last is the group's. */
static size_t write_runs(char *text, int count, const int *ranks, const int *in_world, bool all_ranks) {
    size_t length = 0;
    for (int first = 0, last; first < count; first = last + 1) {
        int stride = first + 1 < count ? in_world[first + 1] - in_world[first] : 0;
        for (last = first; last + 1 < count && in_world[last + 1] - in_world[first] == (int64_t)stride * (ranks[last + 1] - ranks[first]);) last++;
        length += (size_t)snprintf(text + length, ROOM - length, "%s%d:%d:%d", first ? "," : "", in_world[first], ranks[last] - ranks[first] + 1, stride);
        if (length >= ROOM || (!all_ranks && last + 1 < count)) return 0;
    }
    return length;
}

/* Frees the group. */
static size_t write_members(char *text, MPI_Group *group) {
    int size = 0;
    PMPI_Group_size(*group, &size);
    int count = (int64_t)size * world_size() > MAX_STEPS && size > PROBES ? PROBES : size, *ranks = malloc(2 * (size_t)count * sizeof *ranks);
    size_t length = 0;
    if (ranks) {
        int *in_world = ranks + count;
        for (int i = 0; i < count; i++) ranks[i] = i < 2 ? i : 1 + (int)((int64_t)(size - 2) * (i - 1) / (count - 2));
        to_world(*group, count, ranks, in_world);
        for (int i = 0; i < count; i++) in_world[i] = in_world[i] == MPI_UNDEFINED ? -1 : stint_rt_first_rank + in_world[i];
        length = write_runs(text, count, ranks, in_world, count == size);
    }
    free(ranks);
    PMPI_Group_free(group);
    return length;
}

COLD uint32_t describe_communicator(MPI_Comm comm) {
    char name[MPI_MAX_OBJECT_NAME] = "", *members = malloc(2 * ROOM + 1);
    if (!members) return NO_COMMUNICATOR;
    int name_length, inter = 0;
    MPI_Group group;
    PMPI_Comm_get_name(comm, name, &name_length);
    PMPI_Comm_test_inter(comm, &inter);
    PMPI_Comm_group(comm, &group);
    size_t length = write_members(members, &group);
    if (inter) {
        members[length++] = '|';
        PMPI_Comm_remote_group(comm, &group);
        length += write_members(members + length, &group);
    }
    members[length] = '\0';
    uint32_t id = stint_rt_communicator(name, members);
    free(members);
    return id;
}
