// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The profiler. As in Go, there are two accounts of the same waiting.
 *
 * Each wait is charged to the stack that waited. And while a lock has a crowd,
 * it runs up a debt of one nanosecond per waiter per nanosecond, which is
 * charged to the stack that next unlocks it.
 */
#include <tutex/rwlock.h>

#include "../backend/deadline.h"
#include "notes.h"

#define BUCKETS 4096

/* Those who wait for one lock. */
struct crowd {
	const void *lock; /* NULL if this entry is unused */
	uint32_t waiters;
	bool is_free; /* the lock has been released, and not yet taken again */
	uint64_t debt_ns, counted_to_ns;
};

struct bucket {
	uint32_t lock; /* guards the rest */
	uint32_t used; /* also read without the lock */
	struct crowd crowds[BUCKET_CROWDS];
};

static struct bucket *buckets;
static struct ledger *ledger;

/* Sampling */

static uint32_t site_number(const void *lock, enum tutex_kind kind, enum role role,
			    const void *caller)
{
	struct site site = {
		.stack = role <= ROLE_UNLOCKED ? tutex_ledger_stack(ledger, caller) : 0,
		.role = role,
		.kind = kind == TUTEX_KIND_HYBRID ? TUTEX_KIND_FUTEX : kind, /* as it is released */
	};

	/* Locks can be countless. They must leave room for stacks. */
	if (tutex_peek(&ledger->records) < LEDGER_RECORDS / 2)
		site.lock = tutex_ledger_place(ledger, lock);
	else
		tutex_ledger_reach(ledger, LIMIT_SITES);
	return tutex_ledger_add(ledger, RECORD_SITE, &site, sizeof(site), NULL);
}

/*
 * A charge of at least the period is always taken. A smaller one is taken with
 * the probability ns/period, and then counts period/ns times. So every total
 * is right on average, whether it is made of short waits or of long ones.
 */
static void charge(const void *lock, enum tutex_kind kind, enum role role, uint64_t ns,
		   const void *caller)
{
	uint64_t period = ledger->period_ns, weight = ns > period ? ns : period;
	uint32_t number;

	if (!ns || (ns < period && tutex_hash_pair((uintptr_t)lock, tutex_now_ns()) % period >= ns))
		return;

	number = site_number(lock, kind, role, caller);
	if (number) {
		struct record *site = ledger_record(ledger, number);

		__atomic_fetch_add(&site->ns, weight, __ATOMIC_RELAXED);
		__atomic_fetch_add(&site->waits, ONE_WAIT * weight / ns, __ATOMIC_RELAXED);
	}
}

/* Crowds */

static struct bucket *bucket_of(const void *lock)
{
	return &buckets[tutex_hash_pair(0, (uintptr_t)lock) % BUCKETS];
}

/* With the bucket locked: the crowd of @lock, with its debt brought up to date; or NULL. */
static struct crowd *crowd_in(struct bucket *bucket, const void *lock)
{
	for (struct crowd *crowd = bucket->crowds; crowd < bucket->crowds + BUCKET_CROWDS;
	     crowd++) {
		if (crowd->lock == lock) {
			uint64_t now = tutex_now_ns();

			crowd->debt_ns += crowd->waiters * (now - crowd->counted_to_ns);
			crowd->counted_to_ns = now;
			return crowd;
		}
	}
	return NULL;
}

static bool join_crowd(const void *lock)
{
	struct bucket *bucket = bucket_of(lock);
	struct crowd *crowd;

	tutex_observer_lock(&bucket->lock);
	crowd = crowd_in(bucket, lock) ?: crowd_in(bucket, NULL);
	if (crowd && !crowd->waiters++) {
		crowd->lock = lock;
		__atomic_fetch_add(&bucket->used, 1, __ATOMIC_RELAXED);
	}
	tutex_observer_unlock(&bucket->lock);

	if (!crowd)
		tutex_ledger_reach(ledger, LIMIT_CONTENDED);
	return crowd;
}

enum change {
	TAKEN = 1,
	RELEASED = 2,
	FREED = 4, /* with RELEASED: no other reader holds it */
	WAITER_LEFT = 8
};

/* Tell the crowd of @lock, if it has one, of @changes, and charge whatever debt falls due. */
static void settle(const void *lock, enum tutex_kind kind, unsigned int changes, const void *caller)
{
	struct bucket *bucket = bucket_of(lock);
	enum role role = ROLE_UNSEEN;
	struct crowd *crowd;
	uint64_t due = 0;

	if (!tutex_peek(&bucket->used))
		return;

	tutex_observer_lock(&bucket->lock);
	crowd = crowd_in(bucket, lock);
	if (crowd) {
		if (changes & RELEASED)
			role = ROLE_UNLOCKED;
		else if (crowd->is_free)
			role = ROLE_WAKING;

		crowd->waiters -= !!(changes & WAITER_LEFT);
		if (role != ROLE_UNSEEN || !crowd->waiters) {
			due = crowd->debt_ns;
			crowd->debt_ns = 0;
		}
		if (changes & (TAKEN | RELEASED))
			crowd->is_free = changes & FREED;
		if (!crowd->waiters) {
			*crowd = (struct crowd){ 0 };
			__atomic_fetch_sub(&bucket->used, 1, __ATOMIC_RELAXED);
		}
	}
	tutex_observer_unlock(&bucket->lock);
	charge(lock, kind, role, due, caller);
}

/* Waits */

/* Anything that the task does next ends its wait, since it may have been cancelled. */
static void end_wait(struct open_wait *wait, const struct tutex_event *event, unsigned int changes)
{
	struct open_wait ended = *wait;
	uint64_t ns;

	if (!ended.object)
		return;

	ns = tutex_now_ns() - ended.since_ns;
	*wait = (struct open_wait){ 0 };
	if (!ended.sleeps)
		__atomic_fetch_sub(&ledger->open_waits, 1, __ATOMIC_RELAXED);
	if (ended.in_crowd)
		settle(ended.object, ended.kind, changes | WAITER_LEFT, event->caller);
	charge(ended.object, ended.kind, ROLE_BLOCKED, ns, event->caller);
}

static void begin_wait(struct open_wait *wait, const struct tutex_event *event)
{
	*wait = (struct open_wait){ .object = event->object,
				    .since_ns = tutex_now_ns(),
				    .kind = event->kind };
}

static void on_contend(struct open_wait *wait, const struct tutex_event *event)
{
	end_wait(wait, event, 0);
	begin_wait(wait, event);
	wait->in_crowd = join_crowd(event->object);
	__atomic_fetch_add(&ledger->open_waits, 1, __ATOMIC_RELAXED);
}

static void on_acquire(struct open_wait *wait, const struct tutex_event *event)
{
	bool waited = wait->object == event->object;

	end_wait(wait, event, waited ? TAKEN : 0);
	if (!waited)
		settle(event->object, event->kind, TAKEN, event->caller);
}

static void on_release(const struct tutex_event *event)
{
	bool readers_remain = event->kind == TUTEX_KIND_RDLOCK &&
			      (event->value & TUTEX_RWLOCK_READERS) > TUTEX_RWLOCK_ONE_READER;

	settle(event->object, event->kind, readers_remain ? RELEASED : RELEASED | FREED,
	       event->caller);
}

/*
 * A sleep outside any lock is a wait of its own: for a condition variable, or
 * on a bare word. But a worker's bare words are its idling and its fibers' naps.
 */
static void on_sleep(struct open_wait *wait, const struct tutex_event *event)
{
	static const char several_words;

	if (wait->object) {
		wait->sleeps += !!wait->sleeps;
	} else if (event->kind == TUTEX_KIND_COND || !tutex_observed_thread.is_worker) {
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

static void see(const struct tutex_event *event)
{
	struct notes *notes = tutex_notes(ledger, event);

	if (!notes)
		return;

	tutex_ledger_see_lock(ledger);
	switch (event->type) {
	case TUTEX_ON_CONTEND:
		return on_contend(&notes->wait, event);
	case TUTEX_ON_ACQUIRE:
	case TUTEX_ON_TRY:
		return on_acquire(&notes->wait, event);
	case TUTEX_ON_GIVE_UP:
		return end_wait(&notes->wait, event, 0);
	case TUTEX_ON_RELEASE:
		return on_release(event);
	case TUTEX_ON_SLEEP:
		return on_sleep(&notes->wait, event);
	case TUTEX_ON_AWAKE:
		return on_awake(&notes->wait, event);
	default:
		return;
	}
}

void tutex_profile_start(void)
{
	static struct tutex_observer observer = { .see = see };

	ledger = tutex_ledger_open(PROFILE_VARIABLE);
	if (!ledger)
		return;

	/* The waiters are threads that a child of fork() does not have. */
	buckets = tutex_reserve(BUCKETS * sizeof(*buckets), true);
	tutex_notes_start();
	tutex_observe(&observer);
}
