"""Profiles some work with the module argv[1] into argv[2], and prints what pstats makes of the file."""
import difflib
import json
import pstats
import sys


def fib(n):
    return n if n < 2 else fib(n - 1) + fib(n - 2)


def work():
    fib(10)
    list(difflib.unified_diff(dir(json), dir(pstats)))
    import argparse
    argparse.ArgumentParser().format_help()


profiler = __import__(sys.argv[1]).Profile()
profiler.runcall(work)
profiler.dump_stats(sys.argv[2])


def place(key):
    return {"File": "" if key[0] == "~" else key[0], "Line": key[1], "Name": key[2]}


print(json.dumps([
    dict(place(key), Calls=calls, Exclusive=own, Inclusive=whole,
         Callers=[dict(place(k), Calls=v[0] if isinstance(v, tuple) else v) for k, v in callers.items()])
    for key, (_, calls, own, whole, callers) in pstats.Stats(sys.argv[2]).stats.items()]))
