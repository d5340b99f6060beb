// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A greedy thread retakes a lock as soon as it has let go. A polite one asks
 * for it now and then. Record both, and compare:
 *
 *     greedy hybrid    the polite thread is woken, is too late, and sleeps again
 *     greedy mutex     it starves for a moment, and is handed the lock
 */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <tutex.h>
#include <unistd.h>

#define TURNS 60
#define HOLD_US 1000
#define POLITE_PAUSE_US 5000

static tutex_spin_t spin;
static tutex_futex_t futex;
static tutex_hybrid_t hybrid;
static tutex_mutex_t mutex;

static int turns_taken; /* by the greedy thread */

#define DEFINE_KIND(name)                       \
	static void lock_##name(void)           \
	{                                       \
		tutex_##name##_lock(&(name));   \
	}                                       \
	static void unlock_##name(void)         \
	{                                       \
		tutex_##name##_unlock(&(name)); \
	}

DEFINE_KIND(spin)
DEFINE_KIND(futex)
DEFINE_KIND(hybrid)
DEFINE_KIND(mutex)

static const struct kind {
	const char *name;
	void (*lock)(void);
	void (*unlock)(void);
} kinds[] = {
	{ "spin", lock_spin, unlock_spin },
	{ "futex", lock_futex, unlock_futex },
	{ "hybrid", lock_hybrid, unlock_hybrid },
	{ "mutex", lock_mutex, unlock_mutex },
};

static int turns(void)
{
	return __atomic_load_n(&turns_taken, __ATOMIC_RELAXED);
}

/* On one CPU, a woken thread would often push its waker aside and so win after all. */
static void never_preempt(void)
{
	pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){ 0 });
}

static void *greedy(void *chosen)
{
	const struct kind *kind = chosen;

	pthread_setname_np(pthread_self(), "greedy");
	for (int turn = 1; turn <= TURNS; turn++) {
		kind->lock();
		__atomic_store_n(&turns_taken, turn, __ATOMIC_RELAXED);
		usleep(HOLD_US);
		kind->unlock();
	}
	return NULL;
}

static void *polite(void *chosen)
{
	const struct kind *kind = chosen;
	int entries = 0, worst = 0;

	pthread_setname_np(pthread_self(), "polite");
	never_preempt();
	do {
		int asked_at;

		usleep(POLITE_PAUSE_US);
		asked_at = turns();
		kind->lock();
		if (turns() - asked_at > worst)
			worst = turns() - asked_at;
		kind->unlock();
		entries++;
	} while (turns() < TURNS);

	printf("%s: the polite thread got in %d times in %d greedy turns, and waited for up to %d of them\n",
	       kind->name, entries, TURNS, worst);
	return NULL;
}

int main(int argc, char **argv)
{
	for (size_t i = 0; argc == 2 && i < sizeof(kinds) / sizeof(kinds[0]); i++) {
		pthread_t threads[2];

		if (strcmp(argv[1], kinds[i].name) != 0)
			continue;
		if (pthread_create(&threads[0], NULL, greedy, (void *)&kinds[i]) ||
		    pthread_create(&threads[1], NULL, polite, (void *)&kinds[i])) {
			fputs("greedy: cannot start a thread\n", stderr);
			return 1;
		}
		pthread_join(threads[0], NULL);
		pthread_join(threads[1], NULL);
		return 0;
	}
	fputs("Usage: greedy spin|futex|hybrid|mutex\n", stderr);
	return 2;
}
