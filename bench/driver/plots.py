# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The plots."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from results import Result

# Okabe and Ito's colours, which the colour-blind can tell apart.
COLOURS = ["#d55e00", "#0072b2", "#56b4e9", "#009e73", "#000000"]

matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "tutex", "font.size": 9,
                            "axes.spines.top": False, "axes.spines.right": False})


def save(figure: Figure, path: Path) -> None:
    figure.savefig(path, metadata={"Date": None})


def plot_sweep(results: list[Result], title: str, path: Path) -> None:
    """A panel for each workload: throughput by the number of threads."""
    panels: dict[str, dict[int, Result]] = {}
    for result in results:
        assert result.cell
        name = result.work.split(", ", 1)[1]
        panels.setdefault(name, {})[result.cell.threads] = result

    rows = len(panels) // 4
    figure = Figure(figsize=(10, 2 * rows + 0.6), layout="constrained")
    for axes, (name, by_threads) in zip(figure.subplots(rows, 4).flat, panels.items()):
        for who, colour in zip(results[0].samples, COLOURS):
            ours = who == results[0].ours
            axes.plot([str(threads) for threads in by_threads],
                      [result.median(who) / 1e6 for result in by_threads.values()],
                      color=colour, linewidth=2.5 if ours else 1, zorder=3 if ours else 2,
                      label="tutex" if ours else who)
        axes.set_title(name, fontsize=9)
        axes.set_ylim(bottom=0)
    figure.axes[0].legend(frameon=False, fontsize=7, ncol=2)
    figure.suptitle(f"{title}: work inside/outside the lock")
    figure.supxlabel("threads")
    figure.supylabel("million turns a second")
    save(figure, path)


def plot_ratios(results: list[Result], title: str, path: Path) -> None:
    """A bar for each workload, starting at 1, which is equal to the best peer."""
    ratios = [result.ratio(result.best_peer) for result in results]
    figure = Figure(figsize=(8, 0.28 * len(results) + 1), layout="constrained")
    axes = figure.subplots()
    bars = axes.barh([result.work for result in results], [each - 1 for each in ratios], left=1,
                     color=[COLOURS[each < 1] for each in ratios])
    axes.bar_label(bars, [f"{each:.2f}x" for each in ratios], padding=3)
    axes.set(xscale="log", xlim=(min(*ratios, 1) / 1.6, max(*ratios, 1) * 1.6), title=title,
             xlabel="times better than the best peer")
    axes.set_xticks([1], ["1"])
    axes.minorticks_off()
    axes.axvline(1, color="black", linewidth=0.8)
    axes.invert_yaxis()
    save(figure, path)


def plot_results(results: list[Result], notes: dict[str, str], folder: Path) -> None:
    for place, group in dict.fromkeys((each.place, each.group) for each in results):
        members = [each for each in results if (each.place, each.group) == (place, group)]
        path = folder / f"{place}-{group.replace(',', '').replace(' ', '-')}.svg"
        plot = plot_sweep if group == "mutex" else plot_ratios
        plot(members, f"{group} ({notes[place]})", path)
