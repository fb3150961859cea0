/* The user's own OMPT tool. */
#include <omp-tools.h>
#include <stdio.h>

static int initialize(ompt_function_lookup_t lookup, int device, ompt_data_t *own) { return puts("tool") >= 0 && fflush(stdout) == 0; }
static void finalize(ompt_data_t *own) {}

ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime) {
    static ompt_start_tool_result_t tool = {initialize, finalize};
    return &tool;
}
