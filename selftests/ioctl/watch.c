// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* TUTEX_IOC_WATCH and TUTEX_IOC_UNWATCH, with poll() and epoll. */
#include <poll.h>
#include <sys/epoll.h>

#include "fixture.h"

#define ROUNDS 2000

static uint32_t word, other;

static long unwatch(int fd)
{
	return raw_ioctl(fd, TUTEX_IOC_UNWATCH, NULL);
}

static long poll_device(void *unused)
{
	struct pollfd entry = { .fd = device, .events = POLLIN };

	must(poll(&entry, 1, -1) == 1);
	return entry.revents;
}

static void add_to_epoll(int epoll, int fd, uint32_t manner)
{
	struct epoll_event event = { .events = EPOLLIN | manner, .data.fd = fd };

	must(epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &event) == 0);
}

/* Returns the descriptor that is ready, or -1. */
static int next_event(int epoll, int timeout)
{
	struct epoll_event event;

	return epoll_wait(epoll, &event, 1, timeout) == 1 ? event.data.fd : -1;
}

TEST_F(tutex, is_readable_from_the_wake_until_disarmed)
{
	EXPECT_FALSE(is_readable(device));
	EXPECT_EQ(0, unwatch(device));
	ASSERT_EQ(0, issue(watch(&word, 0, 0)));
	EXPECT_FALSE(is_readable(device));
	EXPECT_EQ(1, issue(wake(&word, 1, 0)));
	EXPECT_TRUE(is_readable(device));
	EXPECT_EQ(0, issue(wake(&word, 1, 0)));
	EXPECT_TRUE(is_readable(device));
	EXPECT_EQ(1, unwatch(device));
	EXPECT_FALSE(is_readable(device));
	EXPECT_EQ(0, unwatch(device));
}

TEST_F(tutex, another_value_leaves_it_disarmed)
{
	ASSERT_EQ(0, issue(watch(&other, 0, 0)));
	EXPECT_EQ(-EAGAIN, issue(watch(&word, 1, 0)));
	EXPECT_EQ(0, module_stat(TUTEX_STAT_WAITERS));
	EXPECT_FALSE(is_readable(device));
}

TEST_F(tutex, disarming_leaves_the_queue)
{
	ASSERT_EQ(0, issue(watch(&word, 0, 0)));
	EXPECT_EQ(0, unwatch(device));
	EXPECT_EQ(0, issue(wake(&word, 1, 0)));
	EXPECT_FALSE(is_readable(device));
}

TEST_F(tutex, arming_again_replaces_the_wait_and_clears_the_wake)
{
	ASSERT_EQ(0, issue(watch(&word, 0, 0)));
	ASSERT_EQ(0, issue(watch(&other, 0, 0)));
	EXPECT_EQ(0, issue(wake(&word, 1, 0)));
	EXPECT_EQ(1, issue(wake(&other, 1, 0)));
	ASSERT_EQ(0, issue(watch(&other, 0, 0)));
	EXPECT_FALSE(is_readable(device));
	EXPECT_EQ(1, issue(wake(&other, 1, 0)));
}

TEST_F(tutex, takes_its_turn_among_threads)
{
	struct waiter before, after;

	park(&before, wait_on(&word, 0, 0));
	ASSERT_EQ(0, issue(watch(&word, 0, 0)));
	park(&after, wait_on(&word, 0, 0));
	for (int woken = 1; woken <= 3; woken++) {
		ASSERT_EQ(1, issue(wake(&word, 1, 0)));
		EXPECT_EQ(woken >= 2, (int)is_readable(device));
	}
	EXPECT_EQ(0, finish(&before));
	EXPECT_EQ(0, finish(&after));
}

TEST_F(tutex, wakes_every_poller_even_those_who_came_before_the_arming)
{
	struct call poller[2];

	for (int i = 0; i < 2; i++) {
		call_start(&poller[i], poll_device, NULL);
		ASSERT_TRUE(eventually(is_asleep(poller[i].tid)));
	}
	ASSERT_EQ(0, issue(watch(&word, 0, 0)));
	ASSERT_EQ(1, issue(wake(&word, 1, 0)));
	for (int i = 0; i < 2; i++)
		EXPECT_EQ(POLLIN, call_finish(&poller[i]));
}

TEST_F(tutex, shares_an_epoll_with_a_pipe)
{
	int epoll = epoll_create1(0), ends[2];

	ASSERT_EQ(0, pipe(ends));
	add_to_epoll(epoll, ends[0], EPOLLET);
	add_to_epoll(epoll, device, EPOLLET);
	for (int round = 0; round < 3; round++) {
		ASSERT_EQ(0, issue(watch(&word, 0, 0)));
		EXPECT_EQ(-1, next_event(epoll, 0));
		ASSERT_EQ(1, write(ends[1], "", 1));
		EXPECT_EQ(ends[0], next_event(epoll, 0));
		ASSERT_EQ(1, issue(wake(&word, 1, 0)));
		EXPECT_EQ(device, next_event(epoll, 0));
		EXPECT_EQ(-1, next_event(epoll, 0));
	}
}

static long count_when_seen(void *seen)
{
	for (uint32_t round = 1; round <= ROUNDS; round++) {
		__atomic_store_n(&word, round, __ATOMIC_RELAXED);
		issue(wake(&word, 1, 0));
		while (__atomic_load_n((uint32_t *)seen, __ATOMIC_RELAXED) != round)
			sched_yield();
	}
	return 0;
}

/* The race that FUTEX_FD lost: the wake comes just as the watch is being armed. */
TEST_F_TIMEOUT(tutex, no_wakeup_is_lost, 120)
{
	int epoll = epoll_create1(0);
	struct call counter;
	uint32_t seen = 0;

	add_to_epoll(epoll, device, EPOLLET);
	call_start(&counter, count_when_seen, &seen);
	while (seen < ROUNDS) {
		long result = issue(watch(&word, seen, 0));

		ASSERT_TRUE(result == 0 || result == -EAGAIN);
		if (result == 0)
			ASSERT_EQ(device, next_event(epoll, 25000));
		__atomic_store_n(&seen, __atomic_load_n(&word, __ATOMIC_RELAXED), __ATOMIC_RELAXED);
	}
	call_finish(&counter);
}

static long wake_until_told(void *stop)
{
	long woken = 0;

	while (!__atomic_load_n((bool *)stop, __ATOMIC_RELAXED))
		woken += issue(wake(&word, 1, 0));
	return woken;
}

TEST_F_TIMEOUT(tutex, disarming_reports_every_wake_that_counted_it, 120)
{
	struct call waker;
	bool stop = false;
	long reported = 0;

	call_start(&waker, wake_until_told, &stop);
	for (int round = 0; round < ROUNDS; round++) {
		ASSERT_EQ(0, issue(watch(&word, 0, 0)));
		reported += unwatch(device);
	}
	__atomic_store_n(&stop, true, __ATOMIC_RELAXED);
	EXPECT_EQ(reported, call_finish(&waker));
}

TEST_F(tutex, last_close_disarms)
{
	int fd = armed(watch(&word, 0, 0)), copy = dup(fd), epoll = epoll_create1(0);

	add_to_epoll(epoll, fd, 0);
	close(fd);
	EXPECT_EQ(1, issue(waiters(&word, 0)));
	close(copy);
	EXPECT_EQ(0, issue(wake(&word, 1, 0)));
	EXPECT_EQ(-1, next_event(epoll, 0));
}

static long wake_then_poll(void *tried)
{
	must(issue(wake(&word, 1, 0)) == 0);
	__atomic_store_n((uint32_t *)tried, 1, __ATOMIC_RELEASE);
	return poll_device(NULL);
}

TEST_F(tutex, child_inherits_the_watch_but_not_the_word)
{
	uint32_t *tried = map_shared(-1);
	pid_t child;

	ASSERT_EQ(0, issue(watch(&word, 0, 0)));
	child = child_start(wake_then_poll, tried);
	ASSERT_TRUE(eventually(__atomic_load_n(tried, __ATOMIC_ACQUIRE)));
	ASSERT_EQ(1, issue(wake(&word, 1, 0)));
	EXPECT_EQ(POLLIN, child_finish(child));
}

static long issue_and_exit(void *request)
{
	return issue(*(struct request *)request);
}

TEST_F(tutex, shared_watch_outlives_the_process_that_armed_it)
{
	uint32_t *shared = map_shared(-1);
	struct request arm = watch(shared, 0, TUTEX_SHARED);

	ASSERT_EQ(0, child_finish(child_start(issue_and_exit, &arm)));
	EXPECT_EQ(1, issue(wake(shared, 1, TUTEX_SHARED)));
	EXPECT_TRUE(is_readable(device));
}

/* A new process often gets the memory that described the last one's address space. */
TEST_F(tutex, private_watch_of_a_dead_process_matches_nobody)
{
	struct request arm = watch(&word, 0, 0), wake_one = wake(&word, 1, 0);

	ASSERT_EQ(0, child_finish(child_start(issue_and_exit, &arm)));
	for (int i = 0; i < 8; i++)
		EXPECT_EQ(0, child_finish(child_start(issue_and_exit, &wake_one)));
	EXPECT_EQ(0, issue(wake_one));
	EXPECT_EQ(1, module_stat(TUTEX_STAT_WAITERS));
}

TEST_HARNESS_MAIN
