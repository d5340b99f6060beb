# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Usage: bench/checker.py TUTEX

Counts the planted bugs of selftests/check/programs that tutex check, ThreadSanitizer and Helgrind
each find. The other two run each program again and again, for the CPU time that tutex check took
and at least once. A report, a crash and a hang all count as a find, unless the tool also gives one
for the right program.
"""
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PROGRAMS = Path(__file__).parent.parent / "selftests/check/programs"
INCLUDE = Path(__file__).parent.parent / "userlib/include"
JOBS = 8
SPIN_SECONDS = 2  # of CPU time, after which a run counts as a hang
ASLEEP_POLLS = 20  # in a row with every thread asleep, after which it does too

# For each tool: the compiler's flags, and what goes before the program.
PEERS: dict[str, tuple[list[str], list[str]]] = {
    "ThreadSanitizer": (["-fsanitize=thread"],
                        ["env", "TSAN_OPTIONS=halt_on_error=1:atexit_sleep_ms=0"]),
    "Helgrind": ([], ["valgrind", "--tool=helgrind", "--error-exitcode=1",
                      "--exit-on-first-error=yes"]),
}


def is_asleep(pid: int) -> bool:
    try:
        return all(path.read_text().rpartition(") ")[2].startswith("S")
                   for path in Path(f"/proc/{pid}/task").glob("*/stat"))
    except OSError:
        return False


def run(command: list[str], may_hang: bool) -> tuple[bool, float]:
    """Did it fail, and how much CPU time did it take?"""
    if may_hang:
        command = ["prlimit", f"--cpu={SPIN_SECONDS}", "--core=0", *command]
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    polls = 0
    while True:
        pid, status, usage = os.wait4(child.pid, os.WNOHANG if may_hang else 0)
        if pid:
            child.returncode = status
            return status != 0, usage.ru_utime + usage.ru_stime
        polls = polls + 1 if is_asleep(child.pid) else 0
        if polls == ASLEEP_POLLS:
            os.kill(child.pid, signal.SIGKILL)
        time.sleep(0.02)


def peer_objects(tool: str, source: Path, macros: list[str], seconds: float) -> bool:
    flags, prefix = PEERS[tool]
    library = Path(sys.argv[1]).parent.parent / "lib/libtutex.a"
    with tempfile.TemporaryDirectory() as folder:
        program = f"{folder}/program"
        subprocess.run(["cc", "-g", "-w", "-D_GNU_SOURCE", "-pthread", f"-I{INCLUDE}", *flags,
                        *macros, "-o", program, str(source), str(library), "-latomic"], check=True)
        while True:
            failed, spent = run([*prefix, program], True)
            seconds -= spent
            if failed or seconds <= 0:
                return failed


def try_all(source: Path, macros: list[str], most_seconds: float) -> tuple[dict[str, bool], float]:
    failed, seconds = run([sys.argv[1], "check", *macros, str(source)], False)
    objects = {tool: peer_objects(tool, source, macros, min(seconds, most_seconds))
               for tool in PEERS}
    return {"tutex check": failed, **objects}, seconds


def main() -> None:
    sources = sorted(PROGRAMS.glob("*.c"))
    bugs = [(source, macros.split()) for source in sources
            for macros in re.findall(r"^ \* (-D.*):", source.read_text(), re.MULTILINE)]
    with ThreadPoolExecutor(JOBS) as pool:
        right = dict(zip(sources, pool.map(lambda source: try_all(source, [], 0.1), sources)))
        wrong = list(pool.map(lambda bug: try_all(bug[0], bug[1], 60), bugs))

    print(f"{len(sources)} right programs, {len(bugs)} bugs")
    print(f"tutex check took at most {max(seconds for _, seconds in right.values()):.2f} s for a "
          f"right program, and {max(seconds for _, seconds in wrong):.2f} s for a bug")
    for tool in ["tutex check", *PEERS]:
        alarms = [source for source in sources if right[source][0][tool]]
        flagged = [source for (source, _), (objects, _) in zip(bugs, wrong) if objects[tool]]
        found = sum(source not in alarms for source in flagged)
        print(f"{tool}: found {found} bugs ({len(flagged)} with those of programs that it always "
              f"rejects); {len(alarms)} false alarms", *(source.stem for source in alarms))


main()
