# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Litmus tests: their notation, random ones, and their translation to C.

A test is a tuple of threads, and a thread is a tuple of instructions. As text:

    store x 1; store y 1 release | load y acquire; load x

"swap x 2" is an exchange, and "cas x 0 2" a strong compare-and-swap from 0 to 2. The default
order is relaxed. Every location starts as 0.

An outcome is a string: each value that was read, thread by thread, then "/", then the final
value of each location, in alphabetical order.
"""
from typing import NamedTuple, Optional

ORDERS = {
    "load": ["relaxed", "acquire", "seq_cst"],
    "store": ["relaxed", "release", "seq_cst"],
    "swap": ["relaxed", "acquire", "release", "acq_rel", "seq_cst"],
    "cas": ["relaxed", "acquire", "release", "acq_rel", "seq_cst"],
    "fence": ["acquire", "release", "acq_rel", "seq_cst"],
}


class Instruction(NamedTuple):
    kind: str
    location: Optional[str] = None
    operands: tuple = ()  # the last is the value to write
    order: str = "relaxed"

    @property
    def reads(self):
        return self.kind in ("load", "swap", "cas")

    @property
    def writes(self):
        return self.kind in ("store", "swap", "cas")

    @property
    def failure_order(self):
        """A compare-and-swap that fails is a load, so it cannot release."""
        return {"release": "relaxed", "acq_rel": "acquire"}.get(self.order, self.order)


def parse_instruction(text):
    kind, *words = text.split()
    order = words.pop() if words[-1] in ORDERS[kind] else "relaxed"
    return Instruction(kind, words[0] if words else None, tuple(map(int, words[1:])), order)


def parse(text):
    return tuple(tuple(map(parse_instruction, thread.split(";"))) for thread in text.split("|"))


def unparse(test):
    def words(each):
        return filter(None, [each.kind, each.location, *map(str, each.operands), each.order])

    return " | ".join("; ".join(" ".join(words(each)) for each in thread) for thread in test)


def locations(test):
    return sorted({each.location for thread in test for each in thread if each.location})


# Random tests

def random_shape(rng):
    """Relaxed loads and stores. Few locations make the threads interact."""
    places = rng.choice(["x", "xy", "xy", "xy", "xyz"])
    lengths = rng.choice([(2, 2), (2, 3), (3, 3), (1, 2, 2), (2, 2, 2), (3, 2, 2), (1, 1, 2, 2)])
    return [[Instruction(rng.choice(["load", "store"]), rng.choice(places)) for _ in range(length)]
            for length in lengths]


def random_variant(rng, shape):
    """@shape with random orders, fences and values, and some accesses made read-modify-writes."""
    strong = rng.choice([0, 0.3, 0.7])
    last_value = dict.fromkeys("xyz", 0)

    def instruction(kind, location=None, *operands):
        order = "seq_cst" if rng.random() < strong else rng.choice(ORDERS[kind])
        return Instruction(kind, location, operands, order)

    def access(kind, location):
        if rng.random() < 0.2:
            kind = rng.choice(["swap", "cas"])
        if kind == "load":
            return instruction(kind, location)
        last_value[location] += rng.random() < 0.9  # sometimes a value is written twice
        expected = [rng.randrange(3)] if kind == "cas" else []
        return instruction(kind, location, *expected, last_value[location])

    def thread(accesses):
        for index, each in enumerate(accesses):
            if index and rng.random() < 0.3:
                yield instruction("fence")
            yield access(each.kind, each.location)

    return tuple(tuple(thread([each for each in old if each.location])) for old in shape)


# C

PROGRAM = """\
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

static atomic_int x, y, z;
static int r[16];

static int cas(atomic_int *word, int expected, int value, int success, int failure)
{
    atomic_compare_exchange_strong_explicit(word, &expected, value, success, failure);
    return expected;
}

/* The last one runs in this thread, so that it can be the only thread left. */
static void run(int count, void *(*const functions[])(void *))
{
    pthread_t threads[count];

    for (int i = 0; i < count - 1; i++)
        pthread_create(&threads[i], NULL, functions[i], NULL);
    functions[count - 1](NULL);
    for (int i = 0; i < count - 1; i++)
        pthread_join(threads[i], NULL);
}

%s
int main(void)
{
    switch (check_choose(%d)) {
%s    }
}
"""

FUNCTIONS = {"load": "atomic_load_explicit", "store": "atomic_store_explicit", "cas": "cas",
             "swap": "atomic_exchange_explicit", "fence": "atomic_thread_fence"}


def c_call(each):
    orders = [each.order, each.failure_order] if each.kind == "cas" else [each.order]
    arguments = [f"&{each.location}"] if each.location else []
    arguments += [*map(str, each.operands), *(f"memory_order_{order}" for order in orders)]
    return f"{FUNCTIONS[each.kind]}({', '.join(arguments)})"


def c_program(tests):
    """A program that runs any one of @tests, and prints "NUMBER:OUTCOME"."""
    functions = cases = ""
    for number, test in enumerate(tests):
        names = [f"test{number}_{index}" for index in range(len(test))]
        results = []
        for name, thread in zip(names, test):
            functions += f"static void *{name}(void *unused)\n{{\n"
            for each in thread:
                if each.reads:
                    results.append(f"r[{len(results)}]")
                functions += f"    {results[-1] + ' = ' if each.reads else ''}{c_call(each)};\n"
            functions += "    return NULL;\n}\n\n"
        finals = locations(test)
        cases += (f"    case {number}:\n"
                  f"        run({len(test)}, (void *(*[])(void *)){{ {', '.join(names)} }});\n"
                  f"        printf(\"{number}:{'%d' * len(results)}/{'%d' * len(finals)}\", "
                  f"{', '.join(results + finals)});\n"
                  "        break;\n")
    return PROGRAM % (functions, len(tests), cases)
