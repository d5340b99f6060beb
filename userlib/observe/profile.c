// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The profiler. As in Go, it makes two profiles of the same waiting.
 *
 * In the first, each wait is charged to the stack that waited. For the second,
 * the time that all of a lock's waiters spend is added up, and is charged to
 * the stack that next unlocks it.
 */
#include <tutex/rwlock.h>

#include "task_state.h"

#define BUCKETS 4096

/* The tasks that wait for one lock. */
struct lock_waiters {
	const void *lock; /* NULL if this entry is unused */
	uint32_t count;
	bool is_free; /* the lock has been released, and not yet taken again */
	uint64_t uncharged_ns, counted_to_ns;
};

struct bucket {
	uint32_t lock; /* guards the rest */
	uint32_t used; /* also read without the lock */
	struct lock_waiters locks[BUCKET_LOCKS];
};

static struct bucket *buckets;
static struct profile_store *store;

/* Sampling */

static uint32_t site_number(const void *lock, enum tutex_kind kind, enum role role,
			    const void *caller)
{
	struct site site = {
		.stack = role <= ROLE_UNLOCKED ? tutex_store_stack(store, caller) : 0,
		.role = role,
		.kind = kind == TUTEX_KIND_HYBRID ? TUTEX_KIND_FUTEX : kind, /* as it is released */
	};

	/* A program can have any number of locks, so keep half of the records for stacks. */
	if (tutex_peek(&store->records) < STORE_RECORDS / 2)
		site.lock = tutex_store_location(store, lock);
	else
		tutex_store_note_limit(store, LIMIT_SITES);
	return tutex_store_add(store, RECORD_SITE, &site, sizeof(site), NULL);
}

/*
 * A charge of at least the period is always taken. A smaller one is taken with
 * the probability ns/period, and then counts period/ns times. So every total
 * is right on average, whether it is made of short waits or of long ones.
 */
static void charge(const void *lock, enum tutex_kind kind, enum role role, uint64_t ns,
		   const void *caller)
{
	uint64_t period = store->period_ns, weight = ns > period ? ns : period;
	uint32_t number;

	if (!ns ||
	    (ns < period && tutex_hash_pair((uintptr_t)lock, tutex_event_time_ns()) % period >= ns))
		return;

	number = site_number(lock, kind, role, caller);
	if (number) {
		struct record *site = store_record(store, number);

		__atomic_fetch_add(&site->ns, weight, __ATOMIC_RELAXED);
		__atomic_fetch_add(&site->waits, ONE_WAIT * weight / ns, __ATOMIC_RELAXED);
	}
}

/* Waiters */

static struct bucket *bucket_of(const void *lock)
{
	return &buckets[tutex_hash_pair(0, (uintptr_t)lock) % BUCKETS];
}

/* With the bucket locked: the waiters of @lock, with @uncharged_ns updated; or NULL. */
static struct lock_waiters *find_waiters(struct bucket *bucket, const void *lock)
{
	for (struct lock_waiters *waiters = bucket->locks; waiters < bucket->locks + BUCKET_LOCKS;
	     waiters++) {
		if (waiters->lock == lock) {
			uint64_t now = tutex_event_time_ns();

			waiters->uncharged_ns += waiters->count * (now - waiters->counted_to_ns);
			waiters->counted_to_ns = now;
			return waiters;
		}
	}
	return NULL;
}

static bool add_waiter(const void *lock, uint64_t since_ns)
{
	struct bucket *bucket = bucket_of(lock);
	struct lock_waiters *waiters;

	tutex_observer_lock(&bucket->lock);
	waiters = find_waiters(bucket, lock) ?: find_waiters(bucket, NULL);
	if (waiters && !waiters->count++) {
		waiters->lock = lock;
		__atomic_fetch_add(&bucket->used, 1, __ATOMIC_RELAXED);
	}

	/* The wait began earlier, and taking the bucket's lock may have been slow. */
	if (waiters)
		waiters->uncharged_ns += waiters->counted_to_ns - since_ns;
	tutex_observer_unlock(&bucket->lock);

	if (!waiters)
		tutex_store_note_limit(store, LIMIT_CONTENDED);
	return waiters;
}

enum change {
	TAKEN = 1,
	RELEASED = 2,
	FREED = 4, /* with RELEASED: no other reader holds it */
	WAITER_LEFT = 8
};

/* Apply @changes to the waiters of @lock, if any. Charge their time once its cause is known. */
static void update_waiters(const void *lock, enum tutex_kind kind, unsigned int changes,
			   const void *caller)
{
	struct bucket *bucket = bucket_of(lock);
	enum role role = ROLE_UNSEEN;
	struct lock_waiters *waiters;
	uint64_t ns = 0;

	if (!tutex_peek(&bucket->used))
		return;

	tutex_observer_lock(&bucket->lock);
	waiters = find_waiters(bucket, lock);
	if (waiters) {
		if (changes & RELEASED)
			role = ROLE_UNLOCKED;
		else if (waiters->is_free)
			role = ROLE_WAKING;

		waiters->count -= !!(changes & WAITER_LEFT);
		if (role != ROLE_UNSEEN || !waiters->count) {
			ns = waiters->uncharged_ns;
			waiters->uncharged_ns = 0;
		}
		if (changes & (TAKEN | RELEASED))
			waiters->is_free = changes & FREED;
		if (!waiters->count) {
			*waiters = (struct lock_waiters){ 0 };
			__atomic_fetch_sub(&bucket->used, 1, __ATOMIC_RELAXED);
		}
	}
	tutex_observer_unlock(&bucket->lock);
	charge(lock, kind, role, ns, caller);
}

/* Waits */

/* Anything that the task does next ends its wait, since it may have been cancelled. */
static void end_wait(struct open_wait *wait, const struct tutex_event *event, unsigned int changes)
{
	struct open_wait ended = *wait;
	uint64_t ns;

	if (!ended.object)
		return;

	ns = tutex_event_time_ns() - ended.since_ns;
	*wait = (struct open_wait){ 0 };
	if (!ended.sleeps)
		__atomic_fetch_sub(&store->open_waits, 1, __ATOMIC_RELAXED);
	if (ended.is_counted)
		update_waiters(ended.object, ended.kind, changes | WAITER_LEFT, event->caller);
	charge(ended.object, ended.kind, ROLE_BLOCKED, ns, event->caller);
}

static void begin_wait(struct open_wait *wait, const struct tutex_event *event)
{
	*wait = (struct open_wait){ .object = event->object,
				    .since_ns = tutex_event_time_ns(),
				    .kind = event->kind };
}

static void on_contend(struct open_wait *wait, const struct tutex_event *event)
{
	end_wait(wait, event, 0);
	begin_wait(wait, event);
	wait->is_counted = add_waiter(event->object, wait->since_ns);
	__atomic_fetch_add(&store->open_waits, 1, __ATOMIC_RELAXED);
}

static void on_acquire(struct open_wait *wait, const struct tutex_event *event)
{
	bool waited = wait->object == event->object;

	end_wait(wait, event, waited ? TAKEN : 0);
	if (!waited)
		update_waiters(event->object, event->kind, TAKEN, event->caller);
}

static void on_release(const struct tutex_event *event)
{
	bool readers_remain = event->kind == TUTEX_KIND_RDLOCK &&
			      (event->value & TUTEX_RWLOCK_READERS) > TUTEX_RWLOCK_ONE_READER;

	update_waiters(event->object, event->kind, readers_remain ? RELEASED : RELEASED | FREED,
		       event->caller);
}

/*
 * A sleep outside any lock is a wait of its own: for a condition variable, or
 * on a bare word. A worker's bare words do not count: it sleeps on those when idle.
 */
static void on_sleep(struct open_wait *wait, const struct tutex_event *event)
{
	static const char several_words;

	if (wait->object) {
		wait->sleeps += !!wait->sleeps;
	} else if (event->kind >= TUTEX_KIND_COND || !tutex_observed_thread.is_worker) {
		begin_wait(wait, event);
		wait->object = event->object ?: &several_words;
		wait->sleeps = 1;
	}
}

static void on_awake(struct open_wait *wait, const struct tutex_event *event)
{
	if (wait->sleeps == 1)
		end_wait(wait, event, 0);
	else if (wait->sleeps)
		wait->sleeps--;
}

static void on_event(const struct tutex_event *event)
{
	struct task_state *state = tutex_task_state(store, event);

	if (!state)
		return;

	tutex_store_note_lock(store);
	switch (event->type) {
	case TUTEX_ON_CONTEND:
		return on_contend(&state->wait, event);
	case TUTEX_ON_ACQUIRE:
	case TUTEX_ON_TRY:
		return on_acquire(&state->wait, event);
	case TUTEX_ON_GIVE_UP:
		return end_wait(&state->wait, event, 0);
	case TUTEX_ON_RELEASE:
		return on_release(event);
	case TUTEX_ON_SLEEP:
		return on_sleep(&state->wait, event);
	case TUTEX_ON_AWAKE:
		return on_awake(&state->wait, event);
	default:
		return;
	}
}

tutex_tracer_t *tutex_profile_start(void)
{
	store = tutex_store_open(PROFILE_VARIABLE);
	if (!store)
		return NULL;

	/* A child of fork() has none of the waiting threads, so it starts with an empty table. */
	buckets = tutex_reserve(BUCKETS * sizeof(*buckets), true);
	tutex_task_state_start();
	return on_event;
}
