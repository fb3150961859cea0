# Threads, processes, signals and an event loop.
# Needs: python3
cat >job.py <<'END'
import asyncio, faulthandler, hashlib, multiprocessing, os, signal, subprocess, threading, time

def digest(seed):
    return hashlib.pbkdf2_hmac("sha256", str(seed).encode(), b"salt", 50_000).hex()

faulthandler.enable()
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(pool.map(digest, range(4)))
signal.signal(signal.SIGURG, lambda *_: print("urgent"))
threads = [threading.Thread(target=digest, args=(i,)) for i in range(4)]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()
print(subprocess.run(["sh", "-c", "kill -TERM $$"]).returncode)
signal.raise_signal(signal.SIGURG)
print(signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGURG}), signal.pthread_sigmask(signal.SIG_BLOCK, []))
digest(0)
print(signal.sigpending(), asyncio.run(asyncio.sleep(0.01, "awake")), sorted(os.listdir("/proc/self/fd")))
END
python3 job.py && echo done
