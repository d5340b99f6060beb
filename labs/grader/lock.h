/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Presents the library's lock of some KIND to tutex check. With TIMED, a round
 * may have a deadline. With CONTRACT, it tests what the calls return, and then
 * gives a free lock to the function that KIND_CONTRACT names, if any.
 */
#ifndef GRADER_LOCK_H
#define GRADER_LOCK_H

#include "../../userlib/backend/deadline.h"
#include "promise.h"

#define JOIN(kind, call) tutex_##kind##_##call
#define EXPAND(kind, call) JOIN(kind, call)
#define ITS(call) EXPAND(KIND, call)

typedef ITS(t) subject_t;

#ifdef CONTRACT
static void test_contract(void)
{
	static const struct timespec malformed = { .tv_nsec = -1 };
	static subject_t subject;
	struct timespec ahead;

	promise(ITS(trylock)(&subject), "trylock of a free lock must return true");
	promise(!ITS(trylock)(&subject), "trylock of a held lock must return false");
	promise(ITS(timedlock)(&subject, &long_ago, 0) == -ETIMEDOUT,
		"a wait whose deadline has passed must return -ETIMEDOUT");
	ahead = tutex_deadline_in(20000);
	promise(ITS(timedlock)(&subject, &ahead, 0) == -ETIMEDOUT &&
			tutex_deadline_passed(&ahead, 0),
		"a wait must go on until its deadline, and then return -ETIMEDOUT");
	promise(ITS(timedlock)(&subject, &malformed, 0) == -EINVAL,
		"a wait with a malformed deadline must return -EINVAL");
	ITS(unlock)(&subject);
	promise(ITS(timedlock)(&subject, &long_ago, 0) == 0, "an unlock must free the lock");
	ITS(unlock)(&subject);
#ifdef KIND_CONTRACT
	KIND_CONTRACT(&subject);
#endif
}

#include "contract.h"
#else
struct lock {
	subject_t it;
};

void lock(struct lock *l)
{
	ITS(lock)(&l->it);
}

void unlock(struct lock *l)
{
	ITS(unlock)(&l->it);
}
#endif

#ifdef TIMED
bool check_try_lock(struct lock *l)
{
	return !ITS(timedlock)(&l->it, &soon, 0);
}
#endif

#endif /* GRADER_LOCK_H */
