"""Starts a process in each of multiprocessing's ways."""
import multiprocessing
import time


def burn():
    end = time.thread_time() + 0.15
    while time.thread_time() < end:
        sum(range(20000))


# A function called fork would get its file's name whenever a sample met the C library's.
def by_fork(): burn()
def by_spawn(): burn()
def by_forkserver(): burn()


if __name__ == "__main__":
    for work in by_fork, by_spawn, by_forkserver:
        child = multiprocessing.get_context(work.__name__[3:]).Process(target=work)
        child.start(), child.join()
