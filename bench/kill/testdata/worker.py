"""This is worker.c in Python. It also makes ever new functions, and has two threads compete for the interpreter."""
import ctypes
import itertools
import os
import signal
import sys
import threading
import time

stint = ctypes.CDLL(None)
stint.stint_timer_new.restype = ctypes.c_void_p
stint.stint_start.argtypes = stint.stint_stop.argtypes = [ctypes.c_void_p]


def compete():
    while True:
        sum(range(10000))
        time.sleep(0.001)


def use_everything(count):
    exec(f"def function_{count % 2000}(): time.sleep(2e-5)\nfunction_{count % 2000}()")
    with open(f"part-{count % 100}", "wb") as file:
        file.write(bytearray(count % 64 << 10))


signal.alarm(60)
threading.Thread(target=compete, daemon=True).start()
ack = os.open("ack.0", os.O_WRONLY | os.O_CREAT)
work = stint.stint_timer_new(b"work")
for count in itertools.count(1):
    stint.stint_start(work)
    stint.stint_stop(work)
    os.pwrite(ack, count.to_bytes(8, sys.byteorder), 0)
    if count % 16 == 0:
        use_everything(count // 16)
