// Writes an archive with the OTF2 library: write FOLDER RANKS STEPS [unwound | reused | counters]
//
// Rank r is the location RANKS-1-r + 2^40, and numbers its regions backwards from its rank on.
// Its clock drifts. In each step it computes for 100*(r+1) ticks, and sends 64 bytes to the
// next rank over a communicator that is in reverse order. Rank 0 has a GPU stream and a
// location with a power meter. With "unwound", the archive has calling contexts instead.
// With "reused", its two groups have one id, as in EZTrace's archives. With "counters",
// it defines 1,024 further counters.
#include <otf2/otf2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAIN, SOLVE, SEND, RECV, ALLREDUCE, GET, KERNEL, SAMPLED, REGIONS };
enum { EMPTY = REGIONS, NODE, HOST, THREAD, CYCLES, NUMBER, POWER, WATT, FILE_NAME, PROGRAM, STRINGS };
static const char *const strings[] = {"main", "solve", "MPI_Send", "MPI_Recv", "MPI_Allreduce", "MPI_Get", "write", "sin",
    "", "node", "n07", "Master thread", "PAPI_TOT_CYC", "#", "power", "W", "ring.c", "/bin/ring"};
enum { STREAM = 7, METER = 8 }; // locations

static int ranks, steps;
static const char *variant;
static OTF2_Archive *archive;

static uint64_t location_of(int rank) { return (1ull << 40) + ranks - 1 - rank; }
static uint32_t local_id(int rank, int region) { return (REGIONS - 1 - region + rank) % REGIONS; }

static OTF2_FlushType flush(void *data, OTF2_FileType type, OTF2_LocationRef location, void *caller, bool final) { return OTF2_FLUSH; }

// The counter grows by 3 a tick, from a value that a double cannot hold exactly.
static void cross(OTF2_EvtWriter *w, int rank, uint64_t time, int region, bool enter) {
    OTF2_Type type = OTF2_TYPE_UINT64;
    OTF2_MetricValue value = {.unsigned_int = (1ull << 60) + 3 * time};
    OTF2_EvtWriter_Metric(w, NULL, time, 0, 1, &type, &value);
    (enter ? OTF2_EvtWriter_Enter : OTF2_EvtWriter_Leave)(w, NULL, time, local_id(rank, region));
}

static void write_calls(OTF2_EvtWriter *w, int rank) {
    uint64_t t = 1000;
    OTF2_AttributeList *attributes = OTF2_AttributeList_New();
    OTF2_AttributeList_AddUint64(attributes, 0, 42);
    OTF2_EvtWriter_ProgramBegin(w, attributes, t, PROGRAM, 0, NULL);
    cross(w, rank, t += 10, MAIN, true);
    for (int step = 0; step < steps; step++) {
        cross(w, rank, t += 10, SOLVE, true);
        cross(w, rank, t += 100 * (rank + 1), SOLVE, false);
        cross(w, rank, t, SEND, true);
        OTF2_EvtWriter_MpiIsend(w, NULL, t, ranks - 1 - (rank + 1) % ranks, 5, 9, 64, step);
        OTF2_EvtWriter_MpiIsendComplete(w, NULL, t, step);
        cross(w, rank, t += 20, SEND, false);
        cross(w, rank, t, RECV, true);
        OTF2_EvtWriter_MpiRecv(w, NULL, t += 30, ranks - 1 - (rank + ranks - 1) % ranks, 5, 9, 64);
        cross(w, rank, t, RECV, false);
    }
    cross(w, rank, t, GET, true);
    OTF2_EvtWriter_RmaGet(w, NULL, t, 0, 0, 500, 1);
    cross(w, rank, t += 10, GET, false);
    cross(w, rank, t, ALLREDUCE, true);
    OTF2_EvtWriter_MpiCollectiveBegin(w, NULL, t);
    OTF2_EvtWriter_MpiCollectiveEnd(w, NULL, t += 40, OTF2_COLLECTIVE_OP_ALLREDUCE, 5, OTF2_UNDEFINED_UINT32, 8, 16);
    cross(w, rank, t, ALLREDUCE, false);
    cross(w, rank, t, MAIN, false);
    OTF2_EvtWriter_ProgramEnd(w, NULL, t + 10, 0);
    OTF2_AttributeList_Delete(attributes);
}

// The contexts are 0 for main, 1 for solve within it, and 2 for sin within that.
static void write_contexts(OTF2_EvtWriter *w) {
    OTF2_EvtWriter_CallingContextEnter(w, NULL, 1000, 1, 3);
    OTF2_EvtWriter_CallingContextSample(w, NULL, 1100, 2, 2, 0);
    OTF2_EvtWriter_CallingContextSample(w, NULL, 1200, 2, 1, 0);
    OTF2_EvtWriter_CallingContextLeave(w, NULL, 1400, 1);
    OTF2_EvtWriter_CallingContextEnter(w, NULL, 1500, 1, 2);
    OTF2_EvtWriter_CallingContextLeave(w, NULL, 1600, 1);
}

static void write_others(void) {
    OTF2_EvtWriter *w = OTF2_Archive_GetEvtWriter(archive, STREAM);
    OTF2_EvtWriter_Enter(w, NULL, 1100, KERNEL);
    OTF2_EvtWriter_Leave(w, NULL, 1150, KERNEL);
    OTF2_Type type = OTF2_TYPE_DOUBLE;
    OTF2_MetricValue value = {.floating_point = 2500};
    OTF2_EvtWriter_Metric(w, NULL, 1150, 1, 1, &type, &value);
    OTF2_Archive_CloseEvtWriter(archive, w);
    w = OTF2_Archive_GetEvtWriter(archive, METER);
    OTF2_EvtWriter_Metric(w, NULL, 1150, 1, 1, &type, &value);
    OTF2_Archive_CloseEvtWriter(archive, w);
    OTF2_Archive_CloseDefWriter(archive, OTF2_Archive_GetDefWriter(archive, STREAM));
    OTF2_Archive_CloseDefWriter(archive, OTF2_Archive_GetDefWriter(archive, METER));
}

static void write_local_definitions(int rank) {
    OTF2_DefWriter *w = OTF2_Archive_GetDefWriter(archive, location_of(rank));
    int drift = rank % 4;
    uint64_t global[REGIONS];
    for (int region = 0; region < REGIONS; region++) global[local_id(rank, region)] = region;
    OTF2_IdMap *dense = OTF2_IdMap_CreateFromUint64Array(REGIONS, global, false), *sparse = OTF2_IdMap_Create(OTF2_ID_MAP_SPARSE, 1);
    OTF2_IdMap_AddIdPair(sparse, 5, 0);
    OTF2_DefWriter_WriteMappingTable(w, OTF2_MAPPING_REGION, dense);
    OTF2_DefWriter_WriteMappingTable(w, OTF2_MAPPING_COMM, sparse);
    OTF2_DefWriter_WriteClockOffset(w, 1100, -7 * drift, 0);
    OTF2_DefWriter_WriteClockOffset(w, 1500, 30 * drift, 0);
    OTF2_DefWriter_WriteClockOffset(w, 90000, -999 * drift, 0);
    OTF2_IdMap_Free(dense);
    OTF2_IdMap_Free(sparse);
    OTF2_Archive_CloseDefWriter(archive, w);
}

static void write_global_definitions(void) {
    OTF2_GlobalDefWriter *w = OTF2_Archive_GetGlobalDefWriter(archive);
    OTF2_GlobalDefWriter_WriteClockProperties(w, 1000, 0, 1ull << 40, OTF2_UNDEFINED_TIMESTAMP);
    for (int i = 0; i < STRINGS; i++) OTF2_GlobalDefWriter_WriteString(w, i, strings[i]);
    OTF2_GlobalDefWriter_WriteAttribute(w, 0, NUMBER, EMPTY, OTF2_TYPE_UINT64);
    OTF2_GlobalDefWriter_WriteSystemTreeNode(w, 0, HOST, NODE, OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    uint64_t *members = calloc(ranks, sizeof *members);
    for (int i = 0; i < ranks; i++)
        OTF2_GlobalDefWriter_WriteLocationGroup(w, i, EMPTY, OTF2_LOCATION_GROUP_TYPE_PROCESS, 0, OTF2_UNDEFINED_LOCATION_GROUP);
    OTF2_GlobalDefWriter_WriteLocationGroup(w, ranks, EMPTY, OTF2_LOCATION_GROUP_TYPE_ACCELERATOR, 0, ranks - 1);
    OTF2_GlobalDefWriter_WriteLocation(w, STREAM, EMPTY, OTF2_LOCATION_TYPE_ACCELERATOR_STREAM, 3, ranks);
    OTF2_GlobalDefWriter_WriteLocation(w, METER, POWER, OTF2_LOCATION_TYPE_METRIC, 1, ranks - 1);
    for (int rank = ranks - 1; rank >= 0; rank--)
        OTF2_GlobalDefWriter_WriteLocation(w, members[rank] = location_of(rank), THREAD, OTF2_LOCATION_TYPE_CPU_THREAD, 15 * steps + 17, ranks - 1 - rank);
    for (int i = 0; i < REGIONS; i++) {
        OTF2_Paradigm paradigm = i == SAMPLED ? OTF2_PARADIGM_SAMPLING : i == KERNEL ? OTF2_PARADIGM_CUDA : i < SEND ? OTF2_PARADIGM_COMPILER : OTF2_PARADIGM_MPI;
        OTF2_RegionRole role = i == ALLREDUCE ? OTF2_REGION_ROLE_COLL_ALL2ALL : OTF2_REGION_ROLE_FUNCTION;
        OTF2_GlobalDefWriter_WriteRegion(w, i, i, i, EMPTY, role, paradigm, OTF2_REGION_FLAG_NONE, FILE_NAME, 10 * i + 1, 10 * i + 9);
    }
    OTF2_GlobalDefWriter_WriteGroup(w, strcmp(variant, "reused") == 0, EMPTY, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_NONE, ranks, members);
    for (int i = 0; i < ranks; i++) members[i] = ranks - 1 - i;
    OTF2_GlobalDefWriter_WriteGroup(w, 1, EMPTY, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_NONE, ranks, members);
    OTF2_GlobalDefWriter_WriteComm(w, 0, EMPTY, 1, OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
    OTF2_GlobalDefWriter_WriteRmaWin(w, 0, EMPTY, 0, OTF2_RMA_WIN_FLAG_NONE);
    OTF2_GlobalDefWriter_WriteMetricMember(w, 0, CYCLES, EMPTY, OTF2_METRIC_TYPE_PAPI, OTF2_METRIC_ACCUMULATED_START, OTF2_TYPE_UINT64, OTF2_BASE_DECIMAL, 0, NUMBER);
    OTF2_GlobalDefWriter_WriteMetricMember(w, 1, POWER, EMPTY, OTF2_METRIC_TYPE_OTHER, OTF2_METRIC_ABSOLUTE_POINT, OTF2_TYPE_DOUBLE, OTF2_BASE_DECIMAL, -1, WATT);
    for (uint32_t i = 0; i < 2; i++)
        OTF2_GlobalDefWriter_WriteMetricClass(w, i, 1, &i, i ? OTF2_METRIC_ASYNCHRONOUS : OTF2_METRIC_SYNCHRONOUS_STRICT, OTF2_RECORDER_KIND_CPU);
    for (uint32_t i = STRINGS; strcmp(variant, "counters") == 0 && i < STRINGS + 1024; i++) {
        char name[16];
        snprintf(name, sizeof name, "c%u", i);
        OTF2_GlobalDefWriter_WriteString(w, i, name);
        OTF2_GlobalDefWriter_WriteMetricMember(w, i, i, EMPTY, OTF2_METRIC_TYPE_PAPI, OTF2_METRIC_ACCUMULATED_START, OTF2_TYPE_UINT64, OTF2_BASE_DECIMAL, 0, NUMBER);
        OTF2_GlobalDefWriter_WriteMetricClass(w, i, 1, &i, OTF2_METRIC_SYNCHRONOUS_STRICT, OTF2_RECORDER_KIND_CPU);
    }
    OTF2_GlobalDefWriter_WriteInterruptGenerator(w, 0, EMPTY, OTF2_INTERRUPT_GENERATOR_MODE_TIME, OTF2_BASE_DECIMAL, -3, 100);
    const int contexts[] = {MAIN, SOLVE, SAMPLED};
    for (int i = 0; i < 3; i++) OTF2_GlobalDefWriter_WriteCallingContext(w, i, contexts[i], OTF2_UNDEFINED_SOURCE_CODE_LOCATION, i - 1);
    free(members);
}

int main(int argc, char **argv) {
    if (argc < 4) return 2;
    ranks = atoi(argv[2]), steps = atoi(argv[3]), variant = argc > 4 ? argv[4] : "";
    archive = OTF2_Archive_Open(argv[1], "traces", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN, OTF2_CHUNK_SIZE_MIN, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    OTF2_FlushCallbacks callbacks = {.otf2_pre_flush = flush};
    OTF2_Archive_SetFlushCallbacks(archive, &callbacks, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive);
    OTF2_Archive_OpenEvtFiles(archive);
    OTF2_Archive_OpenDefFiles(archive);
    for (int rank = 0; rank < ranks; rank++) {
        OTF2_EvtWriter *w = OTF2_Archive_GetEvtWriter(archive, location_of(rank));
        strcmp(variant, "unwound") == 0 ? write_contexts(w) : write_calls(w, rank);
        OTF2_Archive_CloseEvtWriter(archive, w);
        write_local_definitions(rank);
    }
    write_others();
    OTF2_Archive_CloseEvtFiles(archive);
    OTF2_Archive_CloseDefFiles(archive);
    write_global_definitions();
    return OTF2_Archive_Close(archive) != OTF2_SUCCESS;
}
