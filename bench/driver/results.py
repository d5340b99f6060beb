# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What a comparison yields, and the figures that follow from it."""

import statistics
from dataclasses import dataclass, field

Samples = dict[str, list[float]]


@dataclass(frozen=True)
class Cell:
    """A workload of the sweep. The work inside and outside the lock is in nanoseconds."""

    threads: int
    locks: int
    inside: int
    outside: int

    def __str__(self) -> str:
        return f"{self.threads} threads, {self.locks} locks, {self.inside}/{self.outside} ns"

    def ceiling(self, cpus: int, lock_ns: float) -> float:
        """Turns a second, if contention were free and locking always took lock_ns."""
        by_cpus = min(cpus, self.threads) / (self.inside + self.outside + lock_ns)
        return 1e9 * min(by_cpus, self.locks / (self.inside + lock_ns))


@dataclass
class Result:
    """One workload, as done by each contender. The first of them is ours."""

    place: str
    group: str
    work: str
    unit: str  # only a rate, "/s", is better for being higher
    cell: Cell | None = None
    samples: Samples = field(default_factory=dict)
    busy_cpus: Samples = field(default_factory=dict)
    longest_wait: Samples = field(default_factory=dict)

    def add(self, who: str, value: float) -> None:
        self.samples.setdefault(who, []).append(value)

    @property
    def ours(self) -> str:
        return next(iter(self.samples))

    @property
    def peers(self) -> list[str]:
        return list(self.samples)[1:]

    def median(self, who: str) -> float:
        return statistics.median(self.samples[who])

    def spread(self, who: str) -> float:
        """The median distance from the median, as a share of it."""
        middle = self.median(who)
        return statistics.median(abs(each - middle) for each in self.samples[who]) / middle

    def ratio(self, peer: str) -> float:
        """How many times better than peer we are."""
        quotient = self.median(self.ours) / self.median(peer)
        return quotient if self.unit == "/s" else 1 / quotient

    @property
    def best_peer(self) -> str:
        return min(self.peers, key=self.ratio)
