# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Commands for gdb, to see the fibers that no thread is running. The library needs -g."""

import gdb


def fibers() -> list[gdb.Value]:
    found = []
    stack = gdb.parse_and_eval("tutex_runtime.newest_stack")
    while stack:
        if stack["fiber"]:
            found.append(stack["fiber"])
        stack = stack["older"]
    return sorted(found, key=lambda fiber: -int(fiber["number"]))


def go_to(stack_pointer: int, program_counter: int | str) -> None:
    gdb.newest_frame().select()
    gdb.execute(f"set $pc = {program_counter}")
    gdb.execute(f"set $sp = {stack_pointer}")


class Fibers(gdb.Command):
    """List the fibers that have started and not returned, newest first."""

    def invoke(self, argument: str, from_tty: bool) -> None:
        for fiber in fibers():
            parked = any((fiber["waiter"]["node"]["next"], fiber["timer"]["node"]["next"],
                          fiber["joining"]))
            state = "running" if fiber["on_cpu"] else "parked" if parked else "runnable"
            name = fiber["name"].string()
            print("fiber", fiber["number"], f"({name}) {state}" if name else state, fiber["function"])


class FiberBacktrace(gdb.Command):
    """Print the stack of the fiber with that number: fiber-backtrace N.
For a moment it lends the fiber the current thread's registers, so it needs a live process."""

    def invoke(self, argument: str, from_tty: bool) -> None:
        found = [fiber for fiber in fibers() if str(fiber["number"]) == argument]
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
