// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Short parallel loops, on more threads than a guest has CPUs. Takes the number of rounds. */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
	long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 1, total = 0;

	for (long round = 0; round < rounds; round++) {
#pragma omp parallel for num_threads(4)
		for (long i = 0; i < 100; i++)
			__atomic_fetch_add(&total, i ^ round, __ATOMIC_RELAXED);
	}
	printf("%ld\n", total);
	return 0;
}
