# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The outcomes that RC11 allows a litmus test, by trying every execution against its axioms.

RC11 is from Lahav, Vafeiadis, Kang, Hur and Dreyer, "Repairing Sequential Consistency in
C/C++11" (PLDI 2017), and the relations here have that paper's names. One definition is C++20's
instead: only read-modify-writes continue a release sequence.

This shares no code and no method with the checker. An event is a number, and a relation is a set
of pairs of events. The initial writes are implicit: a read with no source reads 0.
"""
import math
from functools import cache
from itertools import combinations, permutations, product

from litmus import Instruction, locations


def compose(first, *rest):
    for relation in rest:
        after = {}
        for b, c in relation:
            after.setdefault(b, []).append(c)
        first = {(a, c) for a, b in first for c in after.get(b, ())}
    return first


def closure(relation):
    while not (longer := compose(relation, relation)) <= relation:
        relation = relation | longer
    return relation


def irreflexive(relation):
    return all(a != b for a, b in relation)


class Execution:
    """@events are instructions. @rf and @mo say what each read reads, and how writes are ordered."""

    def __init__(self, events, sb, rf, mo):
        self.events, self.sb, self.rf, self.mo = events, sb, rf, mo
        self.source = {read: write for write, read in rf}
        self.rb = {(a, b) for a, b in self.same_location(permutations(range(len(events)), 2))
                   if events[a].reads and events[b].writes
                   and (a not in self.source or (self.source[a], b) in mo)}
        self.eco = closure(rf | mo | self.rb)

    def only(self, condition):
        """The paper's [A]: the identity on the events that meet @condition."""
        return {(a, a) for a, event in enumerate(self.events) if condition(event)}

    def same_location(self, relation):
        return {(a, b) for a, b in relation
                if self.events[a].location and self.events[a].location == self.events[b].location}

    def value(self, write):
        return self.events[write].operands[-1]

    def value_read(self, read):
        return self.value(self.source[read]) if read in self.source else 0

    def happens_before(self):
        same = self.only(lambda event: True)
        fences = self.only(lambda event: event.kind == "fence")
        releases = self.only(lambda event: event.order in ("release", "acq_rel", "seq_cst"))
        acquires = self.only(lambda event: event.order in ("acquire", "acq_rel", "seq_cst"))
        rs = same | closure(compose(self.rf, self.only(lambda event: event.writes)))
        sw = compose(releases, same | compose(fences, self.sb), rs, self.rf,
                     same | compose(self.sb, fences), acquires)
        return closure(self.sb | sw)

    def partial_sc_order(self, hb):
        sc = self.only(lambda event: event.order == "seq_cst")
        fences = sc & self.only(lambda event: event.kind == "fence")
        elsewhere = self.sb - self.same_location(self.sb)
        scb = (self.sb | compose(elsewhere, hb, elsewhere) | self.same_location(hb) | self.mo
               | self.rb)
        return (compose(sc | compose(fences, hb), scb, sc | compose(hb, fences))
                | compose(fences, hb | compose(hb, self.eco, hb), fences))

    def is_consistent(self):
        if not irreflexive(self.eco):  # atomicity, since a read-modify-write is one event
            return False
        if not irreflexive(closure(self.sb | self.rf)):  # no thin air
            return False
        hb = self.happens_before()
        return (irreflexive(compose(hb, self.eco))  # coherence
                and irreflexive(closure(self.partial_sc_order(hb))))  # SC

    def stale_reads_needed(self):
        """The fewest in any schedule within the limits in docs/check.md, or infinity."""
        everything = frozenset(range(len(self.events)))
        hb = self.happens_before()
        sc = self.only(lambda event: event.order == "seq_cst")
        fences = sc & self.only(lambda event: event.kind == "fence")
        # C++20 orders this too, and RC11 does not.
        before_fences = compose(sc, self.eco, hb, fences)
        order = self.sb | self.rf | self.partial_sc_order(hb) | before_fences
        earlier = [{a for a, b in order if b == event} for event in sorted(everything)]

        def cost(event, done):
            kind = self.events[event].kind
            newer = [b for a, b in self.mo | self.rb if a == event and b in done]
            if not newer:
                return 0
            if kind == "load":
                return 1 if len(newer) <= 7 else math.inf
            goes_back = (kind == "store" and self.events[event].order != "seq_cst"
                         and len(newer) == 1 and self.value(event) != self.value(newer[0]))
            return 1 if goes_back else math.inf

        @cache
        def remaining(done):
            return min((cost(event, done) + remaining(done | {event})
                        for event in everything - done if earlier[event] <= done),
                       default=0 if done == everything else math.inf)

        return remaining(frozenset())


def candidates(events, sb, places):
    """Every choice of mo and rf. A read-modify-write reads the write just before it in mo."""
    writes = {place: [a for a, event in enumerate(events)
                      if event.writes and event.location == place] for place in places}
    loads = [a for a, event in enumerate(events) if event.kind == "load"]
    for orders in product(*map(permutations, writes.values())):
        mo = {pair for order in orders for pair in combinations(order, 2)}
        if any((b, a) in sb for a, b in mo):  # coherence would reject it; this only saves time
            continue
        updates = {(a, b) for order in orders for a, b in zip(order, order[1:]) if events[b].reads}
        finals = [events[order[-1]].operands[-1] if order else 0 for order in orders]
        for sources in product(*([None, *writes[events[load].location]] for load in loads)):
            rf = updates | {pair for pair in zip(sources, loads) if pair[0] is not None}
            yield Execution(events, sb, rf, mo), finals


def forms(instruction):
    """A compare-and-swap is either a read-modify-write or a load."""
    yield instruction
    if instruction.kind == "cas":
        yield Instruction("load", instruction.location, (), instruction.failure_order)


def outcomes(test):
    """Maps each allowed outcome to the number of stale reads that the checker may need for it."""
    code = [instruction for thread in test for instruction in thread]
    owner = [index for index, thread in enumerate(test) for _ in thread]
    sb = {(a, b) for a, b in combinations(range(len(code)), 2) if owner[a] == owner[b]}
    allowed = {}
    for events in product(*map(forms, code)):
        for execution, finals in candidates(events, sb, locations(test)):
            values = {a: execution.value_read(a) for a, event in enumerate(events) if event.reads}
            if (all((value == code[a].operands[0]) == events[a].writes
                    for a, value in values.items() if code[a].kind == "cas")
                    and execution.is_consistent()):
                outcome = "".join(map(str, [*values.values(), "/", *finals]))
                allowed[outcome] = min(allowed.get(outcome, math.inf),
                                       execution.stale_reads_needed())
    return allowed
