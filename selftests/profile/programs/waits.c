// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Planted waiting. The program times it too, and prints "LOCK NANOSECONDS" for each lock. */
#include <semaphore.h>
#include <signal.h>
#include <unistd.h>

#include "locks.h"

#define TASKS 4

static mutex_t hot, warm, cold, mailbox;
static rwlock_t table;
static cond_t arrival;
static bool arrived;
static int64_t hot_ns, warm_ns, table_ns, arrival_ns;

#define TIMED(total, call)                                                                    \
	do {                                                                                  \
		int64_t began = now_on(CLOCK_MONOTONIC);                                      \
		call;                                                                         \
		__atomic_fetch_add(total, now_on(CLOCK_MONOTONIC) - began, __ATOMIC_RELAXED); \
	} while (0)

static void report(const char *name, int64_t ns)
{
	printf("%s %lld\n", name, (long long)ns);
	fflush(stdout);
}

/* Two hot locks. Each round has one holder and TASKS waiters, however the threads are scheduled. */

static pid_t waiters[TASKS];
static unsigned int waiter_count;

static void announce(void)
{
	unsigned int index = __atomic_fetch_add(&waiter_count, 1, __ATOMIC_RELAXED);

	__atomic_store_n(&waiters[index], gettid(), __ATOMIC_RELAXED);
}

/* A short hold does not look for sleep, which would make it a long one. */
static void hold_until_awaited(unsigned int count, int64_t ns)
{
	for (unsigned int i = 0; i < count; i++) {
		while (!__atomic_load_n(&waiters[i], __ATOMIC_RELAXED))
			nap(10 * MICROSECOND);
		must(ns < MILLISECOND || eventually(is_asleep(waiters[i])));
		waiters[i] = 0;
	}
	waiter_count = 0;
	nap(ns);
}

static noinline void *wait_for_cold(void *unused)
{
	announce();
	lock(&cold);
	unlock(&cold);
	return NULL;
}

static noinline void *wait_for_hot(void *unused)
{
	announce();
	TIMED(&hot_ns, lock(&hot));
	unlock(&hot);
	return NULL;
}

static noinline void *wait_for_warm(void *unused)
{
	announce();
	TIMED(&warm_ns, lock(&warm));
	unlock(&warm);
	return NULL;
}

static void *start_thread(void *(*function)(void *))
{
	pthread_t thread;

	must(!pthread_create(&thread, NULL, function, NULL));
	return (void *)thread;
}

static void join_thread(void *thread)
{
	must(!pthread_join((pthread_t)thread, NULL));
}

static void *(*start)(void *(*function)(void *)) = start_thread;
static void (*join)(void *task) = join_thread;

static noinline void hog(mutex_t *mutex, void *(*waiter)(void *), int64_t ns)
{
	void *tasks[TASKS];

	lock(mutex);
	for (int i = 0; i < TASKS; i++)
		tasks[i] = start(waiter);
	hold_until_awaited(TASKS, ns);
	unlock(mutex);
	for (int i = 0; i < TASKS; i++)
		join(tasks[i]);
}

/* However slow the machine, "hot" is waited for at least twice as long as "warm". */
static void two_locks(void)
{
	hog(&cold, wait_for_cold, MILLISECOND); /* page the code in before timing it */
	hog(&warm, wait_for_warm, 200 * MILLISECOND);
	while (hot_ns < 2 * warm_ns)
		hog(&hot, wait_for_hot, 210 * MILLISECOND);
	report("hot", hot_ns);
	report("warm", warm_ns);
}

static long in_child(void *unused)
{
	hot_ns = warm_ns = 0;
	two_locks();
	return 0;
}

static void forked(void)
{
	must(!child_finish(child_start(in_child, NULL)));
}

/* Many short waits. */
static void short_waits(void)
{
	for (int round = 0; round < 500; round++)
		hog(&hot, wait_for_hot, 100 * MICROSECOND);
	report("hot", hot_ns);
}

/* Other things to wait for */

static noinline void *wait_to_write(void *unused)
{
	announce();
	TIMED(&table_ns, wrlock(&table));
	wrunlock(&table);
	return NULL;
}

static noinline void long_read(void)
{
	void *task;

	rdlock(&table);
	task = start(wait_to_write);
	hold_until_awaited(1, 200 * MILLISECOND);
	rdunlock(&table);
	join(task);
	report("table", table_ns);
}

static noinline void *wait_for_mail(void *unused)
{
	lock(&mailbox);
	announce();
	while (!arrived)
		TIMED(&arrival_ns, cond_wait(&arrival, &mailbox));
	unlock(&mailbox);
	return NULL;
}

static void late_mail(void)
{
	void *task = start(wait_for_mail);

	hold_until_awaited(1, 200 * MILLISECOND);
	lock(&mailbox);
	arrived = true;
	unlock(&mailbox);
	cond_signal(&arrival);
	join(task);
	report("arrival", arrival_ns);
}

static noinline void time_out(void)
{
	struct timespec deadline = deadline_in(CLOCK_MONOTONIC, 200 * MILLISECOND);

	lock(&warm);
	TIMED(&warm_ns, must(timedlock(&warm, &deadline)));
	unlock(&warm);
	report("warm", warm_ns);
}

/* Counts and holds */

static void *count_up(void *unused)
{
	for (int i = 0; i < 100000; i++) {
		lock(&hot);
		unlock(&hot);
	}
	return NULL;
}

static void many_acquisitions(void)
{
	void *tasks[TASKS];

	for (int i = 0; i < TASKS; i++)
		tasks[i] = start(count_up);
	for (int i = 0; i < TASKS; i++)
		join(tasks[i]);
}

static noinline void hold_alone(void)
{
	int64_t began = now_on(CLOCK_MONOTONIC);

	lock(&warm);
	nap(200 * MILLISECOND);
	unlock(&warm);
	report("warm", now_on(CLOCK_MONOTONIC) - began);
}

/* After a long section, its thread takes the lock again and again while the waiters wake. */
static noinline void barge_after_hog(void)
{
	void *task;

	lock(&hot);
	task = start(wait_for_hot);
	hold_until_awaited(1, 200 * MILLISECOND);
	unlock(&hot);
	for (int i = 0; i < 1000; i++) {
		lock(&hot);
		unlock(&hot);
	}
	join(task);
}

static noinline mutex_t *make_lock(void)
{
	mutex_t *mutex = calloc(1, sizeof(*mutex));

	must(mutex);
#ifdef POSIX
	pthread_mutex_init(mutex, NULL);
#endif
	return mutex;
}

static noinline void heap_locks(void)
{
	static mutex_t *locks[30];

	for (int i = 0; i < 30; i++) {
		locks[i] = make_lock();
		lock(locks[i]);
		unlock(locks[i]);
	}
}

/* One semaphore guards a section, and the other says that there is work. */

static sem_t gate, work;

static noinline void *wait_at_gate(void *unused)
{
	announce();
	sem_wait(&gate);
	sem_post(&gate);
	return NULL;
}

static noinline void *wait_for_work(void *unused)
{
	announce();
	sem_wait(&work);
	return NULL;
}

static void semaphores(void)
{
	sem_init(&gate, false, 1);
	sem_init(&work, false, 0);
	for (int i = 0; i < 3; i++) {
		void *tasks[2];

		sem_wait(&gate);
		tasks[0] = start(wait_at_gate);
		tasks[1] = start(wait_for_work);
		hold_until_awaited(2, MILLISECOND);
		sem_post(&gate);
		sem_post(&work);
		join(tasks[0]);
		join(tasks[1]);
	}
}

/* Endings */

static long wait_for_ever(void *unused)
{
	lock(&cold);
	return 0;
}

static void crash(void)
{
	static struct call call;

	lock(&cold);
	call_start(&call, wait_for_ever, NULL);
	must(eventually(__atomic_load_n(&call.tid, __ATOMIC_RELAXED) && is_asleep(call.tid)));
	raise(SIGKILL);
}

static noinline void descend(int depth)
{
	if (depth)
		descend(depth - 1);
	else
		time_out();
}

static void deep(void)
{
	descend(100);
}

#ifndef POSIX
static void *start_fiber(void *(*function)(void *))
{
	tutex_fiber_t *fiber;

	must(!tutex_fiber_spawn(&fiber, NULL, function, NULL));
	return fiber;
}

static void join_fiber(void *fiber)
{
	must(!tutex_fiber_join(fiber, NULL));
}

static void use_fibers(void)
{
	must(!tutex_fiber_start_workers(2, TUTEX_FIBER_STACK_MIN));
	start = start_fiber;
	join = join_fiber;
}
#endif

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		SCENARIO(two_locks),
		SCENARIO(forked),
		SCENARIO(short_waits),
		SCENARIO(long_read),
		SCENARIO(late_mail),
		SCENARIO(time_out),
		SCENARIO(many_acquisitions),
		SCENARIO(hold_alone),
		SCENARIO(barge_after_hog),
		SCENARIO(heap_locks),
		SCENARIO(semaphores),
		SCENARIO(crash),
		SCENARIO(deep),
#ifndef POSIX
		SCENARIO(use_fibers),
#endif
		{ 0 },
	};

	return run_scenarios(scenarios, argv);
}
