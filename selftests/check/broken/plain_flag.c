// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Test a plain flag, then set it.
 * Verdict: two-holders
 */

struct lock {
	int held;
};

void lock(struct lock *l)
{
	while (l->held)
		;
	l->held = 1;
}

void unlock(struct lock *l)
{
	l->held = 0;
}
