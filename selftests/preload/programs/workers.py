# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Threads that hash through a queue, a lock, a semaphore and a barrier. Takes the number of jobs."""
import hashlib
import queue
import sys
import threading

WORKERS = 4
jobs = queue.Queue(maxsize=8)
lock, two_at_once, start = threading.Lock(), threading.Semaphore(2), threading.Barrier(WORKERS)
total = 0


def work():
    global total
    start.wait()
    while (job := jobs.get()) is not None:
        with two_at_once:
            digest = hashlib.sha256(str(job).encode() * 1000).digest()
        with lock:
            total += int.from_bytes(digest[:4], "little")


threads = [threading.Thread(target=work) for _ in range(WORKERS)]
for thread in threads:
    thread.start()
for job in [*range(int(sys.argv[1])), *[None] * WORKERS]:
    jobs.put(job)
for thread in threads:
    thread.join()
print(total)
