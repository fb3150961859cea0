/* Calls "work" until it is killed, under ever new callers so that the ledger keeps
 * growing. After each call it stores their count in the file ack.RANK.
 * In between it keeps the other sources busy, so that a kill may cut any kind of record. */
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <stint.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

#ifdef WITH_OPENCL
#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>

/* Launches a kernel, and now and then waits for a copy. */
static void use_device(uint64_t count) {
    static cl_command_queue queue;
    static cl_kernel kernel;
    static cl_mem buffer;
    float data[16];
    if (!queue) {
        const char *source = "kernel void shift(global float *x) { x[get_global_id(0)] += 1; }";
        cl_context context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_CPU, NULL, NULL, NULL);
        cl_device_id device = NULL;
        clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof device, &device, NULL);
        cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
        clBuildProgram(program, 1, &device, NULL, NULL, NULL);
        queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
        kernel = clCreateKernel(program, "shift", NULL);
        buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof data, NULL, NULL);
        clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
    }
    if (clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){16}, NULL, 0, NULL, NULL) != CL_SUCCESS) exit(1);
    if (count % 8 == 1) clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof data, data, 0, NULL, NULL);
}
#endif

static void use_everything(uint64_t count) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static void *blocks[8];
#pragma omp parallel num_threads(2)
    {
        pthread_mutex_lock(&lock);
        usleep(20);
        pthread_mutex_unlock(&lock);
#pragma omp critical
        free(blocks[count % 8]), blocks[count % 8] = malloc(count % 64 << 16);
    }
    char name[32];
    snprintf(name, sizeof name, "part-%d", (int)(count % 100));
    FILE *file = fopen(name, "w");
    if (file) fprintf(file, "%s\n", name), fclose(file);
}

int main(void) {
    int rank = 0;
#ifdef WITH_MPI
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#endif
    alarm(60);
    char name[32];
    snprintf(name, sizeof name, "ack.%d", rank);
    int ack = open(name, O_WRONLY | O_CREAT, 0666);
    stint_timer *work = stint_timer_new("work");
    for (uint64_t count = 1;; count++) {
        snprintf(name, sizeof name, "caller %d", (int)(count / 8 % 2000));
        stint_timer *caller = stint_timer_new(name);
        stint_start(caller);
        stint_start(work);
#ifdef WITH_MPI
        int size;
        MPI_Allreduce(&rank, &size, 1, MPI_INT, MPI_MAX, MPI_COMM_SELF);
#endif
#ifdef WITH_OPENCL
        use_device(count);
#endif
        stint_stop(work);
        if (pwrite(ack, &count, sizeof count, 0) != sizeof count) return 1;
        stint_stop(caller);
        if (count % 16 == 0) use_everything(count / 16);
    }
}
