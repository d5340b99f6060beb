// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A greedy thread retakes a lock as soon as it releases it. A polite one asks
 * for it now and then. Record both, and compare:
 *
 *     greedy hybrid    the polite thread is woken, is too late, and sleeps again
 *     greedy mutex     it starves for a moment, and is handed the lock
 *
 * Given several kinds, the same two threads take them in turn.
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

static pthread_barrier_t next_kind;
static int shared_cpu;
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

/*
 * On real hardware a wake takes so much longer than a lock that the waker wins
 * the race anyway. To get that under an emulator too, the threads share one
 * CPU, and a woken one does not preempt the other.
 */
static void become(const char *name)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(shared_cpu, &cpus);
	pthread_setaffinity_np(pthread_self(), sizeof(cpus), &cpus);
	pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){ 0 });
	pthread_setname_np(pthread_self(), name);
}

static void be_greedy(const struct kind *kind)
{
	for (int turn = 0; turn < TURNS; turn++) {
		kind->lock();
		__atomic_fetch_add(&turns_taken, 1, __ATOMIC_RELAXED);
		usleep(HOLD_US);
		kind->unlock();
	}
}

static void be_polite(const struct kind *kind, int last_turn)
{
	int entries = 0, worst = 0;

	do {
		int asked_at;

		usleep(POLITE_PAUSE_US);
		asked_at = turns();
		kind->lock();
		if (turns() - asked_at > worst)
			worst = turns() - asked_at;
		kind->unlock();
		entries++;
	} while (turns() < last_turn);

	printf("%s: the polite thread waited for up to %d of %d greedy turns, and had %d of its own\n",
	       kind->name, worst, TURNS, entries);
}

static const struct kind *kind_named(const char *name)
{
	for (size_t i = 0; i < sizeof(kinds) / sizeof(kinds[0]); i++) {
		if (!strcmp(name, kinds[i].name))
			return &kinds[i];
	}
	return NULL;
}

static void *greedy(void *names)
{
	become("greedy");
	for (char **name = names; *name; name++) {
		pthread_barrier_wait(&next_kind);
		be_greedy(kind_named(*name));
	}
	return NULL;
}

static void *polite(void *names)
{
	int last_turn = 0;

	become("polite");
	for (char **name = names; *name; name++) {
		pthread_barrier_wait(&next_kind);
		last_turn += TURNS;
		be_polite(kind_named(*name), last_turn);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t threads[2];
	int known = 1;

	while (known < argc && kind_named(argv[known]))
		known++;
	if (argc < 2 || known < argc) {
		fputs("Usage: greedy KIND...\nA KIND is spin, futex, hybrid or mutex.\n", stderr);
		return 2;
	}

	shared_cpu = sched_getcpu();
	pthread_barrier_init(&next_kind, NULL, 2);
	if (pthread_create(&threads[0], NULL, greedy, argv + 1) ||
	    pthread_create(&threads[1], NULL, polite, argv + 1)) {
		fputs("greedy: cannot start a thread\n", stderr);
		return 1;
	}
	pthread_join(threads[0], NULL);
	pthread_join(threads[1], NULL);
	return 0;
}
