/* For 2 ranks. The libraries' own sends and collectives, within these calls, must not show. */
#include "expect_mpi.h"

static MPI_File file;
static MPI_Request request;
static char data[1024];

#define WRITES(bytes, ...) (expect_event("MPI-IO Bytes Written", bytes), MOVES(bytes, 0, __VA_ARGS__))
#define READS(bytes, ...) (expect_event("MPI-IO Bytes Read", bytes), MOVES(0, bytes, __VA_ARGS__))
#define LATER(MOVING, bytes, ...) (CALLS(__VA_ARGS__, &request), MOVING(bytes, MPI_Wait, &request, MPI_STATUS_IGNORE))

/* Reads and writes have the same forms. */
#define EVERY_FORM(MOVING, verb)                                                           \
    MOVING(4, MPI_File_##verb, file, data, 1, MPI_INT, MPI_STATUS_IGNORE);                 \
    MOVING(8, MPI_File_##verb##_all, file, data, 2, MPI_INT, &(MPI_Status){0});            \
    MOVING(12, MPI_File_##verb##_shared, file, data, 3, MPI_INT, MPI_STATUS_IGNORE);       \
    MOVING(16, MPI_File_##verb##_ordered, file, data, 4, MPI_INT, MPI_STATUS_IGNORE);      \
    MOVING(20, MPI_File_##verb##_at, file, 100, data, 5, MPI_INT, MPI_STATUS_IGNORE);      \
    MOVING(24, MPI_File_##verb##_at_all, file, 200, data, 6, MPI_INT, MPI_STATUS_IGNORE);  \
    LATER(MOVING, 28, MPI_File_i##verb, file, data, 7, MPI_INT);                           \
    LATER(MOVING, 32, MPI_File_i##verb##_all, file, data, 8, MPI_INT);                     \
    LATER(MOVING, 36, MPI_File_i##verb##_shared, file, data, 9, MPI_INT);                  \
    LATER(MOVING, 40, MPI_File_i##verb##_at, file, 300, data, 10, MPI_INT);                \
    LATER(MOVING, 44, MPI_File_i##verb##_at_all, file, 400, data, 11, MPI_INT);            \
    CALLS(MPI_File_##verb##_all_begin, file, data, 12, MPI_INT);                           \
    MOVING(48, MPI_File_##verb##_all_end, file, data, MPI_STATUS_IGNORE);                  \
    CALLS(MPI_File_##verb##_ordered_begin, file, data, 13, MPI_INT);                       \
    MOVING(52, MPI_File_##verb##_ordered_end, file, data, MPI_STATUS_IGNORE);              \
    CALLS(MPI_File_##verb##_at_all_begin, file, 500, data, 14, MPI_INT);                   \
    MOVING(56, MPI_File_##verb##_at_all_end, file, data, MPI_STATUS_IGNORE)

int main(void) {
    init();
    CALLS(MPI_File_open, WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    EVERY_FORM(WRITES, write);
    CALLS(MPI_File_sync, file);
    CALLS(MPI_Barrier, WORLD);
    CALLS(MPI_File_seek, file, 0, MPI_SEEK_SET);
    CALLS(MPI_File_seek_shared, file, 0, MPI_SEEK_SET);
    EVERY_FORM(READS, read);
    READS(6, MPI_File_read_at, file, 550, data, 1000, MPI_CHAR, MPI_STATUS_IGNORE); /* the file ends at 556 */
    CALLS(MPI_File_close, &file);
    return CALLS(MPI_Finalize);
}
