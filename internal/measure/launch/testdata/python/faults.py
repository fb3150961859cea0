"""Runs the function that its argument names."""
import ctypes
import os
import signal
import sys
import threading
import time


def crash():
    ctypes.string_at(8)  # @peek


def hang():
    lock = threading.Lock()
    lock.acquire()
    print("ready", flush=True)
    lock.acquire()  # @again


def time_out():
    """The command timeout takes SIGALRM for the end of its time."""
    threading.Timer(2, os.kill, (os.getppid(), signal.SIGALRM)).start()
    hang()


def hoard():
    global kept
    kept = [bytearray(1 << 20) for _ in range(32)], [(i, -i) for i in range(300000)]


def burn():
    while time.thread_time() < 0.15:
        for i in range(20000): i * i  # @burn


def compete():
    for _ in range(2):
        threading.Thread(target=burn).start()


def delegate():
    from concurrent.futures import ThreadPoolExecutor
    from hashlib import pbkdf2_hmac
    end = time.thread_time() + 0.2
    while time.thread_time() < end: sum(range(20000))
    end = 5 * time.process_time()
    with ThreadPoolExecutor(1) as pool:
        while time.process_time() < end:
            pool.submit(pbkdf2_hmac, "sha256", b"", b"", 100000).result()


def daemons():
    """At its end, Python frees the state of threads that still make calls."""
    def scribble(depth):
        while not depth:
            os.write(out, b"x"), time.sleep(0)
        scribble(depth - 1)

    out = os.open("written", os.O_WRONLY | os.O_CREAT)
    for _ in range(4):
        threading.Thread(target=scribble, args=(50,), daemon=True).start()
    time.sleep(0.1)


def idle():
    began = time.monotonic()
    import asyncio
    asyncio.run(asyncio.sleep(1 + time.monotonic() - began))  # a good share of the run, however busy the machine is


def namesakes():
    for folder in "abc":
        exec(compile("def rest(): time.sleep(0.01)\nrest()", f"/src/{folder}/util.py", "exec"), {"time": time})
    for nap in (lambda: time.sleep(0.01),
                   lambda: time.sleep(0.02)):
        nap()


def deep(depth=3000):
    sys.setrecursionlimit(4000)
    deep(depth - 1) if depth else time.sleep(0.01)


globals()[sys.argv[1]]()
