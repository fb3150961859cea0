/* Calls write outside MPI, inside it, and on a thread that was started inside it. */
#include <assert.h>
#include <mpi.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

static void *say(void *word) {
    assert(write(STDOUT_FILENO, word, strlen(word)) == (ssize_t)strlen(word));
    return NULL;
}

static void say_on_a_thread(char *word) {
    pthread_t thread;
    assert(pthread_create(&thread, NULL, say, word) == 0 && pthread_join(thread, NULL) == 0);
}

static int on_free(MPI_Comm comm, int key, void *value, void *state) {
    say("inside ");
    say_on_a_thread("inherited ");
    return MPI_SUCCESS;
}

int main(void) {
    MPI_Comm comm;
    int key;
    MPI_Init(NULL, NULL);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_free, &key, NULL);
    MPI_Comm_set_attr(comm, key, NULL);
    say("before ");
    MPI_Comm_free(&comm);
    say_on_a_thread("after");
    return MPI_Finalize();
}
