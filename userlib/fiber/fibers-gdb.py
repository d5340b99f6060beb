# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Commands for gdb, to see the fibers that no thread is running. The library needs -g."""

from collections.abc import Iterator

import gdb


def fibers() -> Iterator[gdb.Value]:
    fiber = gdb.parse_and_eval("tutex_runtime.newest")
    while fiber:
        yield fiber
        fiber = fiber["older"]


def go_to(stack_pointer: int, program_counter: int | str) -> None:
    gdb.newest_frame().select()
    gdb.execute(f"set $pc = {program_counter}")
    gdb.execute(f"set $sp = {stack_pointer}")


class Fibers(gdb.Command):
    """List the fibers that have not returned, newest first."""

    def invoke(self, argument: str, from_tty: bool) -> None:
        for fiber in fibers():
            state = "parked" if fiber["waiter"]["node"]["next"] else "runnable"
            print(fiber["label"].string(), "running" if fiber["on_cpu"] else state, fiber["function"])


class FiberBacktrace(gdb.Command):
    """Print the stack of the fiber with that number: fiber-backtrace N.
For a moment it lends the fiber the current thread's registers, so it needs a live process."""

    def invoke(self, argument: str, from_tty: bool) -> None:
        found = [fiber for fiber in fibers() if fiber["label"].string().split()[1] == argument]
        if not found:
            raise gdb.GdbError(f"There is no fiber '{argument}'.")
        if found[0]["on_cpu"]:
            raise gdb.GdbError("That fiber is running: see 'thread apply all backtrace'.")

        before = [int(gdb.newest_frame().read_register(name)) for name in ("sp", "pc")]
        try:
            go_to(int(found[0]["context"]["stack_pointer"]), "&tutex_stack_resume")
            gdb.execute("backtrace")
        finally:
            go_to(*before)


Fibers("fibers", gdb.COMMAND_STACK)
FiberBacktrace("fiber-backtrace", gdb.COMMAND_STACK)
