# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The tables."""

import itertools
import os
import statistics
from collections.abc import Iterable

from results import Result, Samples


def figure(value: float, unit: str) -> str:
    scales = {"/s": [(1e6, " M/s"), (1e3, " k/s"), (1, " /s")],
              "ns": [(1e9, " s"), (1e6, " ms"), (1e3, " us"), (1, " ns")]}
    for scale, name in scales.get(unit, []):
        if value >= scale * 0.9995 or scale == 1:
            return f"{value / scale:.3g}{name}"
    return f"{value:.0f}"


def print_table(title: str, rows: list[list[str]]) -> None:
    columns = [column for column in zip(*rows) if any(column[1:])]
    widths = [max(map(len, column)) for column in columns]
    print(f"\n{title}\n")
    for name, *cells in zip(*columns):
        print(name.ljust(widths[0]), *map(str.rjust, cells, widths[1:]), sep="  ")


def side_by_side(samples: Samples, result: Result, unit: str) -> str:
    if not samples:
        return ""
    medians = [statistics.median(samples[who]) for who in (result.ours, result.best_peer)]
    return " : ".join(figure(each, unit) if unit else f"{each:.1f}" for each in medians)


def row_of(result: Result) -> list[str]:
    def measured(who: str) -> list[str]:
        return [figure(result.median(who), result.unit), f"±{result.spread(who):.0%}"]

    peer = result.best_peer
    return [result.work, *measured(result.ours), peer, *measured(peer),
            f"{result.ratio(peer):.2f}x", side_by_side(result.busy_cpus, result, ""),
            side_by_side(result.longest_wait, result, "ns")]


def cpus_in(place: str) -> int:
    return 2 if place == "guest" else len(os.sched_getaffinity(0))


def summary_of(results: list[Result], lock_ns: float) -> list[list[str]]:
    """Our ratio to each peer over the contended cells, and that of an ideal lock."""
    contended = [(each, each.cell) for each in results if each.cell and each.cell.threads > 1]
    rows = [["against", "geometric mean", "worst cell", "best cell", "a perfect lock's mean"]]
    for name in [*results[0].peers, "the best in each cell"]:
        ratios, ceilings = [], []
        for result, cell in contended:
            peer = name if name in result.peers else result.best_peer
            ratios.append(result.ratio(peer))
            ceilings.append(cell.ceiling(cpus_in(result.place), lock_ns) / result.median(peer))
        figures = [statistics.geometric_mean(ratios), min(ratios), max(ratios),
                   statistics.geometric_mean(ceilings)]
        rows.append([name, *(f"{each:.2f}x" for each in figures)])
    return rows


def print_results(results: Iterable[Result], notes: dict[str, str]) -> None:
    heading = ["", "tutex", "", "best peer", "", "", "ratio", "busy CPUs", "longest wait"]
    lock_ns = {}
    for (place, group), members in itertools.groupby(results, lambda it: (it.place, it.group)):
        grouped = list(members)
        title = f"{group} ({notes[place]})"
        print_table(title, [heading, *map(row_of, grouped)])
        if group.startswith("uncontended"):
            lock_ns = {each.work: each.median(each.ours) for each in grouped}
        if grouped[0].cell:
            print_table(f"{title}, contended cells", summary_of(grouped, lock_ns[grouped[0].ours]))
