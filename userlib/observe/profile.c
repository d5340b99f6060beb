// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The profiler. It counts every acquisition, and times every wait and every
 * hold that somebody waits for. Reading the clock costs more than a whole
 * uncontended lock, so of the other holds it times only a sample.
 */
#include <string.h>

#include "blame.h"
#include "lock_index.h"
#include "task_state.h"

#define SAMPLERS 64
#define LONGEST_MEAN_GAP 512
#define FIRST_HOLDS 64 /* of each lock, which are all timed */

static struct profile_store *store;

/* Sampling */

/* Each place that takes locks has its own, so that a busy place does not hide a rare one. */
struct sampler {
	uint16_t to_skip;
	uint16_t skipped; /* what @to_skip started from */
	uint32_t last_us; /* the time of the last sample */
};

static __thread struct sampler samplers[SAMPLERS];

/* Calls through a wrapper have one return address, but often different depths of stack. */
static inline struct sampler *sampler_of(const struct tutex_event *event)
{
	uint32_t place = (uintptr_t)event->caller + (uintptr_t)event;

	return &samplers[place * 0x9e3779b1U / (UINT32_MAX / SAMPLERS + 1)];
}

static inline bool skips(const struct lock_record *lock, const struct tutex_event *event)
{
	struct sampler *sampler = sampler_of(event);

	if (!sampler->to_skip || tutex_peek(&lock->acquisitions) < FIRST_HOLDS)
		return false;
	sampler->to_skip--;
	return true;
}

/* Choose a gap that will give one sample in each period. It is random, since loops have patterns. */
static struct timed_hold take_sample(const struct tutex_event *event)
{
	struct sampler *sampler = sampler_of(event);
	uint64_t now = tutex_event_time_ns(), mean;
	struct timed_hold hold = { .since_ns = now };

	if (sampler->to_skip)
		return hold;

	hold.skipped = sampler->skipped;
	hold.skipped_us = (uint32_t)(now / 1000) - sampler->last_us;
	mean = store->period_ns * (hold.skipped + 1) / (hold.skipped_us * 1000ULL + 1000);
	mean = mean < LONGEST_MEAN_GAP ? mean : LONGEST_MEAN_GAP;
	mean = mean < 2 * hold.skipped + 2 ? mean : 2 * hold.skipped + 2;
	sampler->to_skip = sampler->skipped = mean ? tutex_hash_pair(0, now) % (2 * mean - 1) : 0;
	sampler->last_us = now / 1000;
	return hold;
}

/* The holds that were skipped are taken to be like this one, as far as they had the time. */
static uint64_t with_skipped(const struct timed_hold *hold, uint64_t ns)
{
	uint64_t most = hold->skipped_us * 1000ULL;

	return ns + (ns * hold->skipped < most ? ns * hold->skipped : most);
}

/* Sites */

static uint32_t add_site(uint32_t lock, enum role role, uint32_t stack)
{
	const struct site site = { .lock = lock, .stack = stack, .role = role };

	return tutex_store_add(store, RECORD_SITE, &site, sizeof(site), NULL);
}

/* Waits */

static void keep_longest(uint64_t *longest, uint64_t ns)
{
	if (ns > *longest)
		*longest = ns;
}

/* With the guard held. The shortcut leaves a watched lock to the rest of this file. */
static void unguard(struct lock_record *lock)
{
	__atomic_store_n(&lock->is_watched, lock->waiters.awaited_since_ns || lock->hold.since_ns,
			 __ATOMIC_RELAXED);
	tutex_observer_unlock(&lock->guard);
}

/* Show the wait in the store while it lasts, since it may never end. */
static void begin_wait(struct task_state *state, uint32_t lock, uint64_t since_ns,
		       const struct tutex_event *event)
{
	const uint64_t task[] = { tutex_process_number(), (uintptr_t)state };
	struct open_wait *wait = &state->wait;

	if (wait->process != task[0]) {
		wait->process = task[0];
		wait->task = tutex_store_add(store, RECORD_TASK, task, sizeof(task), NULL);
	}
	wait->lock = lock;
	wait->since_ns = since_ns;
	wait->site = add_site(lock, ROLE_BLOCKED, tutex_store_stack(store, event->caller));
	if (wait->task) {
		store_record(store, wait->task)->ns = since_ns;
		store_record(store, wait->task)->count = wait->site;
	}
}

static void close_wait(struct open_wait *wait, uint64_t now)
{
	tutex_site_add(store, wait->site, now - wait->since_ns, 1);
	if (wait->task)
		store_record(store, wait->task)->count = 0;
	wait->lock = wait->sleeps = 0;
}

/* With the guard held. */
static void leave_waiters(struct lock_record *lock, struct open_wait *wait, uint64_t now)
{
	lock->contended++;
	lock->wait_ns += now - wait->since_ns;
	keep_longest(&lock->longest_wait_ns, now - wait->since_ns);
	tutex_blame_remove_waiter(&lock->waiters, wait->since_ns, now);
	close_wait(wait, now);
}

/* End the task's wait, if it has one, without the lock. */
static void end_wait(struct open_wait *wait)
{
	struct lock_record *lock;

	if (!wait->lock)
		return;
	if (wait->sleeps)
		return close_wait(wait, tutex_event_time_ns());

	lock = store_lock(store, wait->lock);
	tutex_observer_lock(&lock->guard);
	leave_waiters(lock, wait, tutex_event_time_ns());
	unguard(lock);
}

static void on_contend(struct task_state *state, uint32_t number, const struct tutex_event *event)
{
	struct lock_record *lock = store_lock(store, number);
	uint64_t now;

	end_wait(&state->wait);
	tutex_observer_lock(&lock->guard);
	now = tutex_event_time_ns();
	tutex_blame_add_waiter(store, &lock->waiters, now);
	unguard(lock);
	begin_wait(state, number, now, event);
}

/*
 * A sleep outside any lock is a wait of its own: for a condition variable, a thread
 * or a bare word. A worker's bare words do not count: it sleeps on those when idle.
 */
static void on_sleep(struct task_state *state, const struct tutex_event *event)
{
	static const char several_words;
	struct tutex_event named = *event;
	uint64_t now;
	uint32_t lock;

	if (state->wait.lock) {
		state->wait.sleeps += !!state->wait.sleeps;
		return;
	}
	if (event->kind < TUTEX_KIND_COND && tutex_observed_thread.is_worker)
		return;

	now = tutex_event_time_ns();
	named.object = event->object ?: &several_words;
	named.kind = event->kind < TUTEX_KIND_COND ? TUTEX_KIND_WORD : event->kind;
	lock = tutex_lock_record(&named);
	if (lock) {
		begin_wait(state, lock, now, event);
		state->wait.sleeps = 1;
	}
}

static void on_awake(struct open_wait *wait)
{
	if (wait->sleeps == 1)
		end_wait(wait);
	else if (wait->sleeps)
		wait->sleeps--;
}

/* Holds. A lock with one holder keeps its hold itself. Otherwise the task does. */

static inline bool has_one_holder(enum tutex_kind kind)
{
	return kind != TUTEX_KIND_RDLOCK && kind != TUTEX_KIND_SEMA;
}

/* Remove the task's hold of @lock, and return it. Its own @lock is 0 if there was none. */
static struct timed_hold take_shared_hold(struct task_state *state, uint32_t lock)
{
	struct timed_hold found = { 0 };

	for (struct timed_hold *hold = state->shared; hold < state->shared + SHARED_HOLDS_MAX;
	     hold++) {
		if (hold->lock == lock) {
			found = *hold;
			hold->lock = 0;
		}
	}
	return found;
}

/* A consumer never gives back what it takes, so old holds make way for new ones. */
static void put_shared_hold(struct task_state *state, uint32_t lock, struct timed_hold hold)
{
	size_t unused = 0;

	take_shared_hold(state, lock);
	while (state->shared[unused].lock && unused < SHARED_HOLDS_MAX - 1)
		unused++;
	memmove(state->shared + 1, state->shared, unused * sizeof(hold));
	hold.lock = lock;
	state->shared[0] = hold;
}

static void on_acquire(struct task_state *state, uint32_t number, const struct tutex_event *event)
{
	struct lock_record *lock = store_lock(store, number);
	bool waited = state->wait.lock == number && !state->wait.sleeps;
	bool is_alone = has_one_holder(event->kind);
	struct timed_hold hold = { 0 };

	if (!waited)
		end_wait(&state->wait);
	if (!skips(lock, event))
		hold = take_sample(event);
	__atomic_fetch_add(&lock->acquisitions, 1, __ATOMIC_RELAXED);

	if (waited || tutex_peek(&lock->is_watched) || (is_alone && hold.since_ns)) {
		uint64_t now;

		tutex_observer_lock(&lock->guard);
		now = tutex_event_time_ns();
		if (waited)
			leave_waiters(lock, &state->wait, now);
		if (waited || is_alone)
			tutex_blame_taken(store, &lock->waiters, now);
		if (hold.since_ns || !is_alone)
			hold.since_ns = now;
		if (is_alone)
			lock->hold = hold;
		unguard(lock);
	}
	if (!is_alone && (hold.since_ns || event->kind == TUTEX_KIND_SEMA))
		put_shared_hold(state, number, hold);
}

static void add_hold(uint32_t number, const struct timed_hold *hold, uint32_t stack, uint64_t now)
{
	struct lock_record *lock = store_lock(store, number);
	uint64_t ns = now - (hold->since_ns ?: lock->waiters.awaited_since_ns);

	/* A hold is likelier to be waited for if it is long, so such a hold is no fair sample. */
	uint64_t total = lock->waiters.awaited_since_ns > hold->since_ns ? ns :
									   with_skipped(hold, ns);

	lock->hold_ns += total;
	keep_longest(&lock->longest_hold_ns, ns);
	if (store->wants_holds)
		tutex_site_add(store, add_site(number, ROLE_HELD, stack), total, 1);
}

static void on_release(struct task_state *state, uint32_t number, const struct tutex_event *event)
{
	struct lock_record *lock = store_lock(store, number);
	bool is_alone = has_one_holder(event->kind), is_awaited, was_held = true;
	struct timed_hold hold = { 0 };
	uint32_t stack = 0;
	uint64_t now;

	if (!is_alone)
		hold = take_shared_hold(state, number);
	if (event->kind == TUTEX_KIND_SEMA) {
		was_held = hold.lock;
		__atomic_fetch_add(was_held ? &lock->returns : &lock->signals, 1, __ATOMIC_RELAXED);
	}
	if (!hold.since_ns && !tutex_peek(&lock->is_watched))
		return;

	tutex_observer_lock(&lock->guard);
	now = tutex_event_time_ns();
	if (is_alone) {
		hold = lock->hold;
		lock->hold.since_ns = 0;
	}
	is_awaited = lock->waiters.awaited_since_ns;
	if (is_awaited || store->wants_holds)
		stack = tutex_store_stack(store, event->caller);
	if (was_held && (hold.since_ns || is_awaited))
		add_hold(number, &hold, stack, now);
	if (is_awaited)
		tutex_blame_released(store, &lock->waiters, add_site(number, ROLE_BLAMED, stack),
				     !is_alone && hold.since_ns ? now - hold.since_ns : 0, now);

	/* Other readers may remain. */
	if (event->kind == TUTEX_KIND_RDLOCK && lock->waiters.count &&
	    !lock->waiters.awaited_since_ns)
		lock->waiters.awaited_since_ns = now;
	unguard(lock);
}

/* Events */

static void on_lock_event(struct task_state *state, const struct tutex_event *event)
{
	uint32_t lock = tutex_lock_record(event);

	if (!lock)
		return;
	if (event->type == TUTEX_ON_CONTEND)
		on_contend(state, lock, event);
	else if (event->type == TUTEX_ON_RELEASE)
		on_release(state, lock, event);
	else
		on_acquire(state, lock, event);
}

static void on_event(const struct tutex_event *event)
{
	struct task_state *state = tutex_task_state(store, event);

	if (!state)
		return;

	switch (event->type) {
	case TUTEX_ON_CONTEND:
	case TUTEX_ON_ACQUIRE:
	case TUTEX_ON_TRY:
	case TUTEX_ON_RELEASE:
		tutex_store_note_lock(store);
		return on_lock_event(state, event);
	case TUTEX_ON_GIVE_UP:
		return end_wait(&state->wait);
	case TUTEX_ON_SLEEP:
		tutex_store_note_lock(store);
		return on_sleep(state, event);
	case TUTEX_ON_AWAKE:
		return on_awake(&state->wait);
	case TUTEX_ON_FORGET:
		return tutex_lock_forget(event);
	default:
		return;
	}
}

/* The event's lock if it has one holder, is found at once, and is not watched. Otherwise NULL. */
static inline struct lock_record *quiet_lock(const struct tutex_event *event)
{
	const struct index_entry *entry = tutex_index_home(event->object);
	uint32_t number = __atomic_load_n(&entry->record, __ATOMIC_ACQUIRE);
	struct lock_record *lock;

	if (tutex_peek(&entry->address) != event->object || !number || !has_one_holder(event->kind))
		return NULL;
	lock = store_lock(store, number);
	return tutex_peek(&lock->is_watched) ? NULL : lock;
}

void tutex_profile_shortcut(const struct tutex_event *event)
{
	struct lock_record *lock;

	if (event->type == TUTEX_ON_RELEASE) {
		if (quiet_lock(event))
			return;
	} else if (event->type == TUTEX_ON_ACQUIRE || event->type == TUTEX_ON_TRY) {
		const struct task_state *state = tutex_thread_task();

		/* The program's own lock guards this count. */
		lock = quiet_lock(event);
		if (lock && state && !state->wait.lock && skips(lock, event)) {
			lock->acquisitions++;
			return;
		}
	} else if (event->type == TUTEX_ON_WAKE || event->type == TUTEX_ON_WOKE) {
		return;
	}
	tutex_dispatch_event(event);
}

tutex_tracer_t *tutex_profile_start(void)
{
	store = tutex_store_open(PROFILE_VARIABLE);
	if (!store)
		return NULL;

	tutex_lock_index_start(store);
	tutex_task_state_start();
	return on_event;
}
