// Waits in the way that its argument names.
#include <sched.h>
#include <sys/socket.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <ctime>
#include <future>
#include <mutex>
#include <string>
#include <thread>

#define FUNCTION extern "C" __attribute__((noinline))
using namespace std::chrono_literals;

static double cpu_time(clockid_t clock = CLOCK_THREAD_CPUTIME_ID) {
    timespec t;
    clock_gettime(clock, &t);
    return t.tv_sec + 1e-9 * t.tv_nsec;
}

FUNCTION void compute(double seconds) {
    for (double end = cpu_time() + seconds; cpu_time() < end;)
        for (volatile int i = 0; i < 50000; i = i + 1) {}
}

FUNCTION void nap() { std::this_thread::sleep_for(20ms); }

FUNCTION void fetch(int peer) {
    char byte;
    recv(peer, &byte, 1, 0);
}

static std::mutex table;
static std::atomic<int> turn;

FUNCTION void rebuild() {
    std::lock_guard<std::mutex> guard(table);
    for (turn = 1; table.native_handle()->__data.__lock != 2;) nap(); // until it is awaited
    for (int i = 0; i < 15; i++) nap();
}

FUNCTION void look_up() {
    while (turn != 1) nap();
    std::lock_guard<std::mutex> guard(table);
}

FUNCTION void await_result() {
    std::promise<void> never;
    never.get_future().wait_for(100ms);
}

static std::mutex queue;

FUNCTION void idle(std::condition_variable &work, bool &done) {
    std::unique_lock<std::mutex> lock(queue);
    work.wait(lock, [&] { return done; });
}

static void calls() {
    std::condition_variable work;
    bool done = false;
    int ends[2];
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
    std::thread pool([&] { idle(work, done); }), reader([] { compute(0.1), look_up(); });
    for (int i = 0; i < 5; i++) send(ends[0], "x", 1, 0), fetch(ends[1]);
    rebuild();
    reader.join();
    await_result();
    queue.lock(), done = true, queue.unlock();
    work.notify_one();
    pool.join();
}

FUNCTION void await_flag() {
    while (!turn.load()) {}
}

static void spins() {
    std::thread spinner(await_flag);
    clockid_t clock;
    pthread_getcpuclockid(spinner.native_handle(), &clock);
    while (cpu_time(clock) < 0.2) nap();
    turn = 1;
    spinner.join();
}

static void shares_a_core() {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    std::thread threads[] = {std::thread(compute, 0.4), std::thread(compute, 0.4), std::thread(compute, 0.4)};
    for (auto &thread : threads) thread.join();
}

int main(int, char **argv) {
    std::string way = argv[1];
    if (way == "calls") calls();
    if (way == "spins") spins();
    if (way == "pinned") shares_a_core();
    for (int i = 0; way == "sleeps" && i < 75; i++) nap();
}
