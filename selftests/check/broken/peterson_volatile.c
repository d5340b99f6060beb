// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Peterson's lock as old textbooks have it.
 * Verdict: two-holders
 */

#define CHECK_THREADS 2

int check_thread(void);

struct lock {
	volatile int wants[2], turn;
};

void lock(struct lock *l)
{
	int me = check_thread(), other = 1 - me;

	l->wants[me] = 1;
	l->turn = other;
	while (l->wants[other] && l->turn == other)
		;
}

void unlock(struct lock *l)
{
	l->wants[check_thread()] = 0;
}
