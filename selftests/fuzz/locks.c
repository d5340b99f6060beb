// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The library's locks, in two processes. One set is shared between them, and
 * each has a private set at the same address. Nobody here is killed.
 */
#include <errno.h>
#include <sched.h>
#include <stdatomic.h>

#include "fuzz.h"

#define UNITS 2

/* Counts the holders of a lock. An exclusive holder counts as more than all readers together. */
typedef _Atomic int holders_t;
#define EXCLUSIVE 1000

struct locks {
	tutex_futex_t futex;
	tutex_hybrid_t hybrid;
	tutex_mutex_t mutex;
	tutex_rwlock_t rwlock;
	tutex_sema_t sema;
	holders_t in_futex, in_hybrid, in_mutex, in_rwlock, in_sema;

	/* A lock made from a condition variable. */
	tutex_mutex_t gate_mutex;
	tutex_cond_t gate_opened;
	bool gate_shut;
	holders_t in_gate;
};

static struct locks private_locks, *shared_locks;

static void hold(holders_t *holders, int weight, int capacity)
{
	must(atomic_fetch_add(holders, weight) + weight <= capacity);
	if (one_in(3))
		nap(below(2 * MILLISECOND) >> below(6));
	else if (one_in(2))
		sched_yield();
	*holders -= weight;
}

static bool got(int err, const struct timespec *deadline)
{
	must(!err || (deadline && err == -ETIMEDOUT));
	return !err;
}

static void use_futex(struct locks *locks, const struct timespec *deadline)
{
	if (got(tutex_futex_timedlock(&locks->futex, deadline, 0), deadline)) {
		hold(&locks->in_futex, 1, 1);
		tutex_futex_unlock(&locks->futex);
	}
}

static void use_hybrid(struct locks *locks, const struct timespec *deadline)
{
	if (got(tutex_hybrid_timedlock(&locks->hybrid, deadline, 0), deadline)) {
		hold(&locks->in_hybrid, 1, 1);
		tutex_hybrid_unlock(&locks->hybrid);
	}
}

static void use_mutex(struct locks *locks, const struct timespec *deadline)
{
	if (got(tutex_mutex_timedlock(&locks->mutex, deadline, 0), deadline)) {
		hold(&locks->in_mutex, 1, 1);
		tutex_mutex_unlock(&locks->mutex);
	}
}

static void use_rwlock(struct locks *locks, const struct timespec *deadline)
{
	if (one_in(3)) {
		if (got(tutex_rwlock_timedwrlock(&locks->rwlock, deadline, 0), deadline)) {
			hold(&locks->in_rwlock, EXCLUSIVE, EXCLUSIVE);
			tutex_rwlock_wrunlock(&locks->rwlock);
		}
	} else if (got(tutex_rwlock_timedrdlock(&locks->rwlock, deadline, 0), deadline)) {
		hold(&locks->in_rwlock, 1, EXCLUSIVE);
		tutex_rwlock_rdunlock(&locks->rwlock);
	}
}

static void use_sema(struct locks *locks, const struct timespec *deadline)
{
	tutex_sema_t *sema = &locks->sema;

	if (got(tutex_sema_timedacquire(sema, deadline, one_in(2) ? TUTEX_LIFO : 0), deadline)) {
		hold(&locks->in_sema, 1, UNITS);
		must((one_in(2) ? tutex_sema_handoff(sema) : tutex_sema_release(sema)) == 0);
	}
}

static void use_gate(struct locks *locks, const struct timespec *deadline)
{
	tutex_cond_t *opened = &locks->gate_opened;
	bool entered;

	tutex_mutex_lock(&locks->gate_mutex);
	while (locks->gate_shut &&
	       got(tutex_cond_timedwait(opened, &locks->gate_mutex, deadline, 0), deadline))
		;
	entered = !locks->gate_shut;
	locks->gate_shut = true;
	tutex_mutex_unlock(&locks->gate_mutex);
	if (!entered)
		return;

	hold(&locks->in_gate, 1, 1);

	tutex_mutex_lock(&locks->gate_mutex);
	locks->gate_shut = false;
	tutex_mutex_unlock(&locks->gate_mutex);
	if (one_in(2))
		tutex_cond_broadcast(opened);
	else
		tutex_cond_signal(opened);
}

static void step(int thread)
{
	static void (*const uses[])(struct locks *, const struct timespec *) = {
		use_futex, use_hybrid, use_mutex, use_rwlock, use_sema, use_gate,
	};
	/* Everyone prefers the same lock for a while, so that it is contended. */
	size_t favourite = state->operations[LOCKS] / 64 % ARRAY_SIZE(uses);
	struct timespec deadline = soon(0);

	uses[favourite](one_in(2) ? shared_locks : &private_locks, one_in(2) ? &deadline : NULL);
}

static void check_all_free(struct locks *locks)
{
	must(tutex_futex_trylock(&locks->futex));
	must(tutex_hybrid_trylock(&locks->hybrid));
	must(tutex_mutex_trylock(&locks->mutex));
	must(!(locks->mutex.both & TUTEX_MUTEX_WAITERS));
	must(tutex_rwlock_trywrlock(&locks->rwlock));
	must(locks->sema.half.units == UNITS && locks->sema.half.waiters == 0);
	must(!locks->gate_shut);
}

static long contend(void *unused)
{
	run_thread_pool(
		&(struct thread_pool){ LOCKS, .threads = 4, .signalled = true, .step = step });
	check_all_free(&private_locks);
	return 0;
}

void run_locks(void)
{
	struct locks *locks = shared_memory(sizeof(*locks));
	pid_t partner;

	tutex_futex_init_shared(&locks->futex);
	tutex_hybrid_init_shared(&locks->hybrid);
	tutex_mutex_init_shared(&locks->mutex);
	tutex_rwlock_init(&locks->rwlock, TUTEX_SHARED);
	tutex_sema_init_shared(&locks->sema, UNITS);
	tutex_mutex_init_shared(&locks->gate_mutex);
	tutex_cond_init_shared(&locks->gate_opened);
	shared_locks = locks;
	tutex_sema_init(&private_locks.sema, UNITS);

	partner = child_start(contend, NULL);
	seed_thread(any_seed());
	contend(NULL);
	must(child_finish(partner) == 0);
	check_all_free(locks);
}
