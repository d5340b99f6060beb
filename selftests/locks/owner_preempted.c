// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A thread that a condition variable wakes does not spin for the mutex on the
 * CPU of its waker. The linker lets the test hold a wake open, and count pauses.
 */
#include <sched.h>

#include "helpers.h"

int __real_tutex_task_wake(const void *word, int count, unsigned int flags);
int __wrap_tutex_task_wake(const void *word, int count, unsigned int flags);
void __wrap_tutex_pause_for(unsigned int ns);

static tutex_mutex_t mutex;
static tutex_cond_t cond;
static unsigned int pauses;
static __thread bool hold_wake_open;

static bool await_rival(void)
{
	return eventually(tutex_peek(&mutex.both) & TUTEX_MUTEX_WAITERS);
}

int __wrap_tutex_task_wake(const void *word, int count, unsigned int flags)
{
	int woken = __real_tutex_task_wake(word, count, flags);

	must(!hold_wake_open || await_rival());
	hold_wake_open = false;
	return woken;
}

void __wrap_tutex_pause_for(unsigned int ns)
{
	__atomic_fetch_add(&pauses, 1, __ATOMIC_RELAXED);
}

static unsigned int take_pauses(void)
{
	return __atomic_exchange_n(&pauses, 0, __ATOMIC_RELAXED);
}

static long take_turn(void *waits)
{
	tutex_mutex_lock(&mutex);
	if (waits)
		tutex_cond_wait(&cond, &mutex);
	tutex_mutex_unlock(&mutex);
	return 0;
}

/* Threads started from now on share our CPU. False if the library would not spin anyway. */
static bool share_one_cpu(void)
{
	cpu_set_t cpus;

	/* It counts the CPUs at its first wait. */
	tutex_mutex_lock(&mutex);
	must(tutex_mutex_timedlock(&mutex, LONG_AGO, 0) == -ETIMEDOUT);
	tutex_mutex_unlock(&mutex);

	CPU_ZERO(&cpus);
	CPU_SET(sched_getcpu(), &cpus);
	must(!sched_setaffinity(0, sizeof(cpus), &cpus));
	return take_pauses();
}

TEST(nobody_spins_on_the_cpu_of_a_waker)
{
	void (*const wakes[])(tutex_cond_t *) = { tutex_cond_signal, tutex_cond_broadcast };
	struct call rival;

	if (!share_one_cpu())
		SKIP(return, "there is one CPU");

	for (int i = 0; i < 2; i++) {
		call_start(&rival, take_turn, "waits");
		ASSERT_TRUE(await_queue(&cond.half.sequence, 0, 1));
		tutex_mutex_lock(&mutex);
		take_pauses();
		hold_wake_open = true;
		wakes[i](&cond);
		EXPECT_EQ(0U, take_pauses());
		tutex_mutex_unlock(&mutex);
		call_finish(&rival);
	}

	/* Once the wake has returned, spinning is worth a try again. */
	tutex_mutex_lock(&mutex);
	call_start(&rival, take_turn, NULL);
	ASSERT_TRUE(await_rival());
	EXPECT_LT(0U, take_pauses());
	tutex_mutex_unlock(&mutex);
	call_finish(&rival);
}

TEST_HARNESS_MAIN
