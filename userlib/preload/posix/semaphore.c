// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * sem_t on tutex_sema_t's counters. Its waiters sleep in the futex table and
 * not in the semaphore table, where a sleep ends by taking a unit: a thread
 * cancelled just then would lose it. And sem_post() must work in a signal
 * handler, so it cannot lock the linux backend's semaphore table.
 */
#include <errno.h>
#include <semaphore.h>
#include <tutex/calls.h>
#include <tutex/sema.h>

#include "../../backend/backend.h"
#include "../../wait/wait.h"
#include "../../backend/tracepoint.h"
#include "../glibc.h"
#include "posix.h"
#include "../reach.h"

#define MARK 0x74757400 /* sem_open() and an outsider's sem_init() write something else there */
#define ONE_WAITER (1ULL << 32)

struct __attribute__((may_alias)) semaphore {
	uint64_t glibc_value;
	uint32_t mark; /* where glibc has the futex flags */
	tutex_sema_t sema;
};

_Static_assert(sizeof(struct semaphore) <= sizeof(sem_t), "must fit");

static bool is_glibcs(const sem_t *sem)
{
	return ((const struct semaphore *)sem)->mark != MARK;
}

static tutex_sema_t *ours(sem_t *sem)
{
	return &((struct semaphore *)sem)->sema;
}

/* From the library's way of failing to the semaphores'. */
static int result(int err)
{
	if (!err)
		return 0;
	errno = -err;
	return -1;
}

/* A post may have woken us for a unit that we will not take. */
static void give_up(void *arg)
{
	tutex_sema_t *sema = arg;
	unsigned int sharing_flags = tutex_wait_flags(sema->sharing);
	uint64_t left = __atomic_sub_fetch(&sema->both, ONE_WAITER, __ATOMIC_RELAXED);

	tutex_trace(TUTEX_ON_GIVE_UP, SEMA, sema, left);
	if ((uint32_t)left && left >= ONE_WAITER)
		tutex_wake(&sema->half.units, 1, sharing_flags);
}

static int sleep_or_be_cancelled(tutex_sema_t *sema, const struct limit *limit)
{
	unsigned int flags = limit->flags | tutex_wait_flags(sema->sharing);
	int old_type, err;

	pthread_cleanup_push(give_up, sema);
	old_type = cancellation_begin();
	err = tutex_wait(&sema->half.units, 0, limit_deadline(limit), flags);
	cancellation_end(old_type);
	pthread_cleanup_pop(false);
	return err == -EAGAIN ? 0 : err;
}

static int acquire(tutex_sema_t *sema, struct limit limit)
{
	int err = 0;

	if (tutex_sema_tryacquire(sema))
		return 0;

	tutex_trace(TUTEX_ON_CONTEND, SEMA, sema, tutex_peek(&sema->both));

	/* A post before this has left its unit for us to find. One after it sees us. */
	__atomic_fetch_add(&sema->both, ONE_WAITER, __ATOMIC_RELAXED);
	while (!err && !tutex_sema_tryacquire(sema))
		err = sleep_or_be_cancelled(sema, &limit);
	__atomic_fetch_sub(&sema->both, ONE_WAITER, __ATOMIC_RELAXED);
	tutex_trace(err ? TUTEX_ON_GIVE_UP : TUTEX_ON_STATE, SEMA, sema, tutex_peek(&sema->both));
	return err;
}

/* Our waiters make raw waits, which only a raw wake or a shared one is sure to find. */
static void wake_waiter(tutex_sema_t *sema, uint32_t sharing)
{
	unsigned int flags = tutex_wake_flags(sharing);

	(flags ? tutex_task_wake : tutex_wake)(&sema->half.units, 1, flags);
}

static int release(tutex_sema_t *sema)
{
	uint32_t sharing = sema->sharing; /* whoever takes the unit may free @sema */
	uint64_t seen = tutex_peek(&sema->both);

	tutex_before_release(sema, SEMA);
	do {
		if ((uint32_t)seen >= TUTEX_SEMA_MAX)
			return -EOVERFLOW;
	} while (!tutex_cas(&sema->both, &seen, seen + 1, __ATOMIC_RELEASE));

	if (seen >= ONE_WAITER)
		wake_waiter(sema, sharing);
	return 0;
}

INTERPOSE int sem_init(sem_t *sem, int pshared, unsigned int value)
{
	int err;

	if (pshared && outsiders_can_map((uintptr_t)sem))
		return LEAVE_TO_GLIBC(sem_init)(sem, pshared, value);

	err = (pshared ? tutex_sema_init_shared : tutex_sema_init)(ours(sem), value);
	if (!err) {
		((struct semaphore *)sem)->glibc_value = 0;
		((struct semaphore *)sem)->mark = MARK;
	}
	return result(err);
}

INTERPOSE int sem_destroy(sem_t *sem)
{
	return is_glibcs(sem) ? LEAVE_TO_GLIBC(sem_destroy)(sem) : 0;
}

INTERPOSE int sem_post(sem_t *sem)
{
	return is_glibcs(sem) ? LEAVE_TO_GLIBC(sem_post)(sem) : result(release(ours(sem)));
}

INTERPOSE int sem_wait(sem_t *sem)
{
	if (is_glibcs(sem))
		return LEAVE_TO_GLIBC(sem_wait)(sem);

	pthread_testcancel();
	return result(acquire(ours(sem), limit_of(CLOCK_REALTIME, NULL)));
}

INTERPOSE int sem_clockwait(sem_t *sem, clockid_t clock, const struct timespec *abstime)
{
	if (is_glibcs(sem))
		return LEAVE_TO_GLIBC(sem_clockwait)(sem, clock, abstime);
	if (!limit_is_valid(clock, abstime))
		return result(-EINVAL);
	return result(acquire(ours(sem), limit_of(clock, abstime)));
}

INTERPOSE int sem_timedwait(sem_t *sem, const struct timespec *abstime)
{
	pthread_testcancel();
	return sem_clockwait(sem, CLOCK_REALTIME, abstime);
}

INTERPOSE int sem_trywait(sem_t *sem)
{
	if (is_glibcs(sem))
		return LEAVE_TO_GLIBC(sem_trywait)(sem);
	return result(tutex_sema_tryacquire(ours(sem)) ? 0 : -EAGAIN);
}

INTERPOSE int sem_getvalue(sem_t *sem, int *sval)
{
	if (is_glibcs(sem))
		return LEAVE_TO_GLIBC(sem_getvalue)(sem, sval);
	*sval = tutex_sema_units(ours(sem));
	return 0;
}
