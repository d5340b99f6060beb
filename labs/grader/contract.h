/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Makes tutex check run test_contract(), once, in whichever thread comes first.
 * The checker detects a call that sleeps or spins for ever, without a timeout.
 * With RACE, both threads run test_race() at once instead.
 */
#ifndef GRADER_CONTRACT_H
#define GRADER_CONTRACT_H

#define CHECK_THREADS 2

struct lock {
	bool grader_lock, grader_done;
};

void lock(struct lock *l)
{
#ifdef RACE
	test_race();
#endif
	while (__atomic_exchange_n(&l->grader_lock, true, __ATOMIC_ACQUIRE))
		;
#ifndef RACE
	if (!l->grader_done)
		test_contract();
	l->grader_done = true;
#endif
}

void unlock(struct lock *l)
{
	__atomic_store_n(&l->grader_lock, false, __ATOMIC_RELEASE);
}

#endif /* GRADER_CONTRACT_H */
