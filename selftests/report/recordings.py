# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Made-up recordings, whose every moment is known. Times are in microseconds."""
import json

PID = 70
KINDS = {
    "hybrid": [{"name": "word", "shift": 0, "width": 32, "values": ["free", "held", "contended"]}],
    "mutex": [
        {"name": "locked", "shift": 0, "width": 1},
        {"name": "starving", "shift": 2, "width": 1},
        {"name": "waiters", "shift": 10, "width": 22},
        {"name": "sema", "shift": 32, "width": 32},
    ],
    "sema": [{"name": "units", "shift": 0, "width": 32},
             {"name": "waiters", "shift": 32, "width": 32}],
}


class Recording:
    def __init__(self, *threads, **metadata):
        """The threads get the ids 1, 2, 3..."""
        self.metadata = {"format": 1, "source": "record", "clock": "monotonic", "module": True,
                         "buckets": 512, "roots": 251, "kinds": KINDS, "locks": [], "keys": [],
                         **metadata}
        self.events = []
        for tid, name in enumerate(threads, 1):
            self.add(0, tid, "M", None, "thread_name", name=name)

    def __bytes__(self):
        events = ",\n".join(text for _, text in sorted(self.events, key=lambda event: event[0]))
        metadata = json.dumps({"tutex": self.metadata})
        return f'{{"metadata":{metadata},\n"traceEvents":[\n{events}\n]}}\n'.encode()

    def add(self, ts, tid, ph, cat, event, more=(), /, **args):
        fields = {"ph": ph, "cat": cat, "name": event, "pid": PID, "tid": tid, "ts": ts}
        self.events.append((ts, json.dumps({**fields, **dict(more), "args": args})))

    def lock(self, name, kind):
        self.metadata["locks"].append({"name": name, "kind": kind})
        return len(self.metadata["locks"]) - 1

    def key(self, name, table, slot, offset=0, **fields):
        self.metadata["keys"].append({"name": name, "table": table, "slot": slot, "space": "0x1",
                                      "offset": hex(offset), **fields})
        return len(self.metadata["keys"]) - 1

    def site(self, function, line, text):
        sites = self.metadata.setdefault("sites", [])
        sites.append({"function": function, "file": "/src/cache.c", "line": line,
                      "source": {"first": line - 1, "lines": ["{", text, "}"]},
                      "callers": [{"function": "main", "file": "/src/main.c", "line": 5}]})
        return len(sites) - 1

    def span(self, start, end, tid, phases, cat, name, more=(), result=None, **args):
        self.add(start, tid, phases[0], cat, name, more, **args)
        if end is not None:
            self.add(end, tid, phases[1], cat, name, more, lock=args["lock"], result=result)

    def hold(self, start, end, tid, lock, **args):
        self.span(start, end, tid, "be", "hold", "lock", {"id": f"{lock}:{tid}"}, lock=lock, **args)

    def wait(self, start, end, tid, lock, **args):
        self.span(start, end, tid, "BE", "lock", "wait", result="acquired", lock=lock, **args)

    def sleep(self, start, end, tid, lock, **args):
        self.span(start, end, tid, "BE", "lock", "sleep", result="woken", lock=lock, **args)

    def queue(self, start, end, tid, key, **args):
        waiter = {"key": key, "pid": PID, "tid": tid}
        self.add(start, tid, "i", "table", "enqueue", **waiter, **args)
        if end is not None:
            self.add(end, tid, "i", "table", "dequeue", **waiter, why="left")

    def wake(self, start, end, waker, woken, lock):
        arrow = {"bind_id": hex(len(self.events)), "dur": 0}
        self.add(start, waker, "X", "wake", "wake", {"flow_out": True, **arrow},
                 lock=lock, pid=PID, tid=woken)
        self.add(end, woken, "X", "wake", "woken", {"flow_in": True, **arrow}, lock=lock)


def starvation(greedy="greedy", polite="polite", name="counter"):
    """A waiter loses a hybrid lock ten times, and then is handed a mutex."""
    recording = Recording(greedy, polite, command=["./demo", name], duration=14000)
    hybrid, mutex = recording.lock(name, "hybrid"), recording.lock("fair", "mutex")
    word = recording.key(name, "futex", 17, lock=hybrid)
    sema = recording.key("fair+0x4", "sema", 5, priority=9, lock=mutex)

    recording.hold(0, 990, 1, hybrid, state="0x1")
    recording.wait(100, 10100, 2, hybrid)
    for start in range(0, 10000, 1000):
        recording.sleep(start + 300, start + 1050, 2, hybrid, state="0x2")
        recording.queue(start + 310, start + 992, 2, word)
        recording.wake(start + 992, start + 1049, 1, 2, hybrid)
        if start:
            recording.hold(start, start + 990, 1, hybrid, state="0x1")
    recording.hold(10100, 10500, 2, hybrid, state="0x2")

    recording.hold(11000, 13000, 1, mutex, state="0x1")
    recording.wait(11100, 13100, 2, mutex)
    recording.add(12200, 2, "i", "lock", "starving", lock=mutex, state="0xfedcba9800000405")
    recording.sleep(12300, 13050, 2, mutex)
    recording.queue(12310, 13010, 2, sema, front=True)
    recording.add(13005, 1, "i", "lock", "handoff", lock=mutex)
    recording.add(13060, 2, "i", "lock", "ticket", lock=mutex)
    recording.hold(13100, 13500, 2, mutex, state="0x1")
    return recording


def slow_section(function="rebuild"):
    """A long join, one long wait for "rare", and more waiting in all for "cache"."""
    recording = Recording("main", "builder", "writer", "reader", duration=10000)
    join, rare = recording.lock("0x7f10", "word"), recording.lock("rare", "hybrid")
    cache = recording.lock("cache", "hybrid")
    rebuild = recording.site(function, 13, f"lock(&cache); /* {function} */")
    put, get = recording.site("put", 21, "lock(&cache);"), recording.site("get", 30, "lock(c);")

    recording.sleep(0, 10000, 1, join)
    recording.hold(10, 2989, 2, cache, site=rebuild, state="0x1")
    recording.wait(100, 3000, 4, cache, site=get)
    recording.hold(2989, 3000, 3, cache, site=put, state="0x2")
    recording.hold(3000, 5000, 4, cache, site=get, state="0x2")
    recording.wait(3100, 5000, 3, cache, site=put)
    recording.hold(5500, 9000, 2, rare, state="0x1")
    recording.wait(6000, 9000, 3, rare)
    return recording


def many_queues():
    """More lanes and keys than fit. The last lane waits longest, and only in the second table."""
    recording = Recording(*(f"t{number}" for number in range(1, 31)), duration=1000)
    recording.queue(0, 1, 1, recording.key("early", "futex", 3))
    for tid in range(1, 31):
        lock = recording.lock(f"m{tid}", "mutex")
        recording.wait(tid, 100 + 10 * tid, tid, lock, state="0x1")
        recording.queue(40 + tid, None, tid, recording.key(f"m{tid}", "sema", tid, lock=lock))
    return recording


def crowded_tables():
    """At its end: a chain of three, a second bucket, and a treap of five."""
    recording = Recording(*"ABCDEFGHIJKL")
    chain = [recording.key(name, "futex", 300) for name in ("old", "middle", "renewed")]
    recording.queue(1, 4, 1, chain[2])
    recording.queue(2, None, 2, chain[0])
    recording.queue(3, None, 3, chain[1])
    recording.queue(5, None, 1, chain[2])
    recording.queue(6, None, 4, chain[0])
    recording.queue(7, None, 5, chain[0], front=True)
    recording.queue(8, None, 6, recording.key("alone", "futex", 9))
    # The addresses differ only beyond a double's precision.
    for tid, (offset, priority) in enumerate([(5, 30), (1, 40), (4, 10), (2, 20), (3, 50)], 7):
        key = recording.key(f"s{offset}", "sema", 7, 2**60 + offset, priority=priority)
        recording.queue(tid + 2, None, tid, key)
    return recording


def deadlock():
    recording = Recording("left", "right", duration=5000, dropped={"library": 3, "module": 4})
    locks = [recording.lock(name, "hybrid") for name in ("fork", "knife")]
    for tid in 1, 2:
        recording.hold(tid, None, tid, locks[tid - 1])
        recording.wait(1000 * tid, None, tid, locks[2 - tid])
        recording.sleep(1000 * tid + 10, None, tid, locks[2 - tid])
    return recording


def counterexample(name="lock.c", last="flag = 1;"):
    source = f"void lock(void) {{\r\n\twhile (flag);\r\n\t{last}\r\n}}"
    recording = Recording("A", "B", source="check", clock="steps", module=False, duration=5,
                          verdict={"fault": "two holders", "text": f"Both hold {name}."},
                          sources={name: source})
    lock = recording.lock("lock", "word")
    for step, (tid, line) in enumerate([(1, 2), (2, 2), (1, 3), (2, 3)], 1):
        recording.add(step, tid, "i", "check", "step", file=name, line=line, fault=step == 4,
                      text="reads flag: 0" if line == 2 else f"runs {last}")
        if line == 3:
            recording.hold(step, None, tid, lock, state="0x1")
    return recording


def busy(events, threads=8):
    """Threads pass a lock round, for ten events a turn."""
    recording = Recording(*["worker"] * threads)
    lock = recording.lock("hot", "hybrid")
    key = recording.key("hot", "futex", 3, lock=lock)
    for turn in range(events // 10):
        start, owner, waiter = 10 * turn, turn % threads + 1, (turn + 1) % threads + 1
        recording.hold(start, start + 7, owner, lock, state="0x1")
        recording.wait(start + 1 + turn % 997 / 1000, start + 9.5, waiter, lock)
        recording.sleep(start + 3, start + 9, waiter, lock, state="0x2")
        recording.queue(start + 4, start + 7.5, waiter, key)
        recording.wake(start + 7.5, start + 8.5, owner, waiter, lock)
    return recording
