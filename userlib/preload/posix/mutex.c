// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * pthread_mutex_t on a rung of the ladder.
 *
 * The field "kind" is where glibc has it, so glibc's static initialisers work,
 * and it says whose the mutex is. Those that are robust, have a priority
 * protocol or can be reached by outsiders have glibc's higher bits set there.
 */
#include <errno.h>
#include <linux/futex.h>
#include <sys/single_threaded.h>
#include <tutex.h>

#include "../../backend/tracepoint.h"
#include "../glibc.h"
#include "posix.h"
#include "../reach.h"
#include "../settings.h"

#define KIND_TYPE 3U
#define KIND_SHARED 4U /* means nothing to glibc, which refuses such a mutex with EINVAL */
#define KIND_ROBUST_OR_INHERITING 0x30U /* glibc's bits */
#define KIND_DESTROYED (~0U)

struct __attribute__((may_alias)) mutex {
	union {
		uint64_t bits; /* on every rung, 0 is free and 1 is held with nobody waiting */
		tutex_spin_t spin;
		tutex_futex_t futex;
		tutex_hybrid_t hybrid;
		tutex_mutex_t mutex;
	};
	pid_t owner; /* kept by the types that check it */
	uint32_t depth; /* how many times the owner has locked it again */
	uint32_t kind;
	uint32_t shared_rung; /* its users may have been given different --lock options */
};

_Static_assert(sizeof(struct mutex) <= sizeof(pthread_mutex_t), "must fit");
_Static_assert(offsetof(struct mutex, kind) == offsetof(pthread_mutex_t, __data.__kind),
	       "static initialisers set the kind");
_Static_assert(offsetof(struct mutex, owner) == offsetof(pthread_mutex_t, __data.__owner),
	       "is_mine() serves glibc's mutexes too");

bool mutex_is_glibcs(const pthread_mutex_t *mutex)
{
	return ((const struct mutex *)mutex)->kind > (KIND_TYPE | KIND_SHARED);
}

static bool has_type(const struct mutex *m, unsigned int type)
{
	return (m->kind & KIND_TYPE) == type;
}

static bool tracks_owner(const struct mutex *m)
{
	return has_type(m, PTHREAD_MUTEX_RECURSIVE) || has_type(m, PTHREAD_MUTEX_ERRORCHECK);
}

/* The rungs */

static enum rung rung_of(const struct mutex *m)
{
	return m->kind & KIND_SHARED ? m->shared_rung : settings()->rung;
}

static void rung_init_shared(struct mutex *m)
{
	m->kind |= KIND_SHARED;
	m->shared_rung = settings()->rung;
	if (m->shared_rung == RUNG_MUTEX)
		tutex_mutex_init_shared(&m->mutex);
	else if (m->shared_rung != RUNG_SPIN)
		tutex_futex_init_shared(&m->futex);
}

static inline bool rung_is_held(struct mutex *m, enum rung rung)
{
	uint32_t state = tutex_peek(&m->bits);

	return rung == RUNG_MUTEX ? state & TUTEX_MUTEX_LOCKED : state;
}

/* As in glibc, a program with one thread does not pay for atomic instructions. */
static inline bool change_alone(struct mutex *m, uint64_t from, uint64_t to)
{
	if (!__libc_single_threaded || (m->kind & KIND_SHARED) || m->bits != from ||
	    tutex_observed())
		return false;
	m->bits = to;
	return true;
}

static inline bool rung_trylock(struct mutex *m)
{
	if (change_alone(m, 0, 1))
		return true;

	switch (rung_of(m)) {
	case RUNG_MUTEX:
		return tutex_mutex_trylock(&m->mutex);
	case RUNG_SPIN:
		return tutex_spin_trylock(&m->spin);
	default:
		return tutex_futex_trylock(&m->futex);
	}
}

static const enum tutex_kind kinds[] = {
	[RUNG_MUTEX] = TUTEX_KIND_MUTEX,
	[RUNG_HYBRID] = TUTEX_KIND_HYBRID,
	[RUNG_FUTEX] = TUTEX_KIND_FUTEX,
	[RUNG_SPIN] = TUTEX_KIND_SPIN,
};

static int wait_on_rung(struct mutex *m, clockid_t clock, const struct timespec *abstime)
{
	struct limit limit = limit_of(clock, abstime);
	const struct timespec *deadline = limit_deadline(&limit);

	if (tutex_observed())
		return -tutex_observed_lock(m, kinds[rung_of(m)], deadline, limit.flags);
	switch (rung_of(m)) {
	case RUNG_MUTEX:
		return -tutex_mutex_lock_slow(&m->mutex, deadline, limit.flags);
	case RUNG_HYBRID:
		return -tutex_hybrid_lock_slow(&m->hybrid, deadline, limit.flags);
	case RUNG_FUTEX:
		return -tutex_futex_lock_slow(&m->futex, deadline, limit.flags);
	default:
		return -tutex_spin_lock_slow(&m->spin, deadline, limit.flags);
	}
}

static __attribute__((noinline)) int rung_wait(struct mutex *m, clockid_t clock,
					       const struct timespec *abstime)
{
	return AS_THREAD(wait_on_rung(m, clock, abstime));
}

static inline void rung_unlock(struct mutex *m)
{
	enum rung rung;

	if (change_alone(m, 1, 0))
		return;

	/* glibc forgives the unlock of a free mutex, and programs have come to rely on that. */
	rung = rung_of(m);
	if (!rung_is_held(m, rung))
		return;

	if (rung == RUNG_MUTEX)
		tutex_mutex_unlock(&m->mutex);
	else if (rung == RUNG_SPIN)
		tutex_spin_unlock(&m->spin);
	else
		tutex_futex_unlock(&m->futex);
}

/* The types */

static bool is_mine(struct mutex *m)
{
	return tutex_peek(&m->owner) == thread_id();
}

bool mutex_refuses_unlock(pthread_mutex_t *mutex)
{
	struct mutex *m = (struct mutex *)mutex;

	/* These have their owner in the futex word, where the kernel reads it. */
	if (m->kind & KIND_ROBUST_OR_INHERITING)
		return (tutex_peek(&mutex->__data.__lock) & FUTEX_TID_MASK) != thread_id();
	return tracks_owner(m) && !is_mine(m);
}

static void set_owner(struct mutex *m, pid_t owner)
{
	__atomic_store_n(&m->owner, owner, __ATOMIC_RELAXED);
}

/* The owner locks it again. @refusal is the answer of a type that does not allow that. */
static int relock(struct mutex *m, int refusal)
{
	if (!has_type(m, PTHREAD_MUTEX_RECURSIVE))
		return refusal;
	if (m->depth == UINT32_MAX)
		return EAGAIN;
	m->depth++;
	return 0;
}

static inline int acquire(struct mutex *m, clockid_t clock, const struct timespec *abstime)
{
	return tutex_likely(!tutex_observed() && rung_trylock(m)) ? 0 :
								    rung_wait(m, clock, abstime);
}

static int lock(struct mutex *m, clockid_t clock, const struct timespec *abstime)
{
	pid_t me;
	int err;

	if (!tracks_owner(m))
		return acquire(m, clock, abstime);

	me = thread_id();
	if (tutex_peek(&m->owner) == me)
		return relock(m, EDEADLK);
	err = acquire(m, clock, abstime);
	if (!err)
		set_owner(m, me);
	return err;
}

/* POSIX */

static bool needs_glibc(const pthread_mutex_t *mutex, const pthread_mutexattr_t *attr, int shared)
{
	int robust, protocol;

	pthread_mutexattr_getrobust(attr, &robust);
	pthread_mutexattr_getprotocol(attr, &protocol);
	return robust || protocol != PTHREAD_PRIO_NONE ||
	       (shared && outsiders_can_map((uintptr_t)mutex));
}

INTERPOSE int pthread_mutex_init(pthread_mutex_t *mutex, const pthread_mutexattr_t *attr)
{
	struct mutex *m = (struct mutex *)mutex;
	int type = PTHREAD_MUTEX_NORMAL, shared = false;

	if (attr) {
		pthread_mutexattr_gettype(attr, &type);
		pthread_mutexattr_getpshared(attr, &shared);
		if (needs_glibc(mutex, attr, shared))
			return LEAVE_TO_GLIBC(pthread_mutex_init)(mutex, attr);
	}

	memset(mutex, 0, sizeof(pthread_mutex_t));
	m->kind = type & KIND_TYPE;
	if (shared)
		rung_init_shared(m);
	return 0;
}

INTERPOSE int pthread_mutex_destroy(pthread_mutex_t *mutex)
{
	struct mutex *m = (struct mutex *)mutex;

	if (mutex_is_glibcs(mutex))
		return LEAVE_TO_GLIBC(pthread_mutex_destroy)(mutex);
	if (rung_is_held(m, rung_of(m)))
		return EBUSY;
	tutex_trace(TUTEX_ON_FORGET, MUTEX, m, 0);
	m->kind = KIND_DESTROYED;
	return 0;
}

INTERPOSE int pthread_mutex_lock(pthread_mutex_t *mutex)
{
	struct mutex *m = (struct mutex *)mutex;

	if (tutex_likely(m->kind == PTHREAD_MUTEX_NORMAL))
		return acquire(m, CLOCK_REALTIME, NULL);
	if (mutex_is_glibcs(mutex))
		return LEAVE_TO_GLIBC(pthread_mutex_lock)(mutex);
	return lock(m, CLOCK_REALTIME, NULL);
}

INTERPOSE int pthread_mutex_clocklock(pthread_mutex_t *mutex, clockid_t clockid,
				      const struct timespec *abstime)
{
	if (mutex_is_glibcs(mutex))
		return LEAVE_TO_GLIBC(pthread_mutex_clocklock)(mutex, clockid, abstime);
	return clock_is_valid(clockid) ? lock((struct mutex *)mutex, clockid, abstime) : EINVAL;
}

INTERPOSE int pthread_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *abstime)
{
	return pthread_mutex_clocklock(mutex, CLOCK_REALTIME, abstime);
}

INTERPOSE int pthread_mutex_trylock(pthread_mutex_t *mutex)
{
	struct mutex *m = (struct mutex *)mutex;

	if (mutex_is_glibcs(mutex))
		return LEAVE_TO_GLIBC(pthread_mutex_trylock)(mutex);
	if (tracks_owner(m) && is_mine(m))
		return relock(m, EBUSY);
	if (!rung_trylock(m))
		return EBUSY;
	if (tracks_owner(m))
		set_owner(m, thread_id());
	return 0;
}

static __attribute__((noinline)) int unlock_unusual(pthread_mutex_t *mutex)
{
	struct mutex *m = (struct mutex *)mutex;

	if (mutex_is_glibcs(mutex))
		return LEAVE_TO_GLIBC(pthread_mutex_unlock)(mutex);

	if (tracks_owner(m)) {
		if (!is_mine(m))
			return EPERM;
		if (m->depth) {
			m->depth--;
			return 0;
		}
		set_owner(m, 0);
	}
	rung_unlock(m);
	return 0;
}

INTERPOSE int pthread_mutex_unlock(pthread_mutex_t *mutex)
{
	struct mutex *m = (struct mutex *)mutex;

	if (tutex_unlikely(m->kind != PTHREAD_MUTEX_NORMAL))
		return unlock_unusual(mutex);
	rung_unlock(m);
	return 0;
}

INTERPOSE_OLD_NAME(pthread_mutex_init);
INTERPOSE_OLD_NAME(pthread_mutex_destroy);
INTERPOSE_OLD_NAME(pthread_mutex_lock);
INTERPOSE_OLD_NAME(pthread_mutex_trylock);
INTERPOSE_OLD_NAME(pthread_mutex_unlock);
