// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* tutex_fiber_wait_fd(): it gives what poll(2) would, and leaves the worker free. */
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>

#include "helpers.h"

static int ends[2];

static void connect_ends(void)
{
	must(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) == 0);
}

static void *wait_for(void *events)
{
	return (void *)(intptr_t)tutex_fiber_wait_fd(ends[0], (short)(intptr_t)events, NULL, 0);
}

static void *send_byte(void *unused)
{
	must(write(ends[1], "x", 1) == 1);
	return NULL;
}

static void *check_results(void *unused)
{
	struct timespec soon = deadline_in(CLOCK_REALTIME, 2 * MILLISECOND);
	int file = memfd_create("regular", 0);

	connect_ends();
	errno = EDOM;
	must(tutex_fiber_wait_fd(ends[0], POLLIN | POLLOUT, NULL, 0) == POLLOUT);
	must(tutex_fiber_wait_fd(ends[0], POLLOUT, LONG_AGO, 0) == POLLOUT);
	must(tutex_fiber_wait_fd(ends[0], POLLIN, LONG_AGO, 0) == -ETIMEDOUT);
	must(tutex_fiber_wait_fd(ends[0], POLLIN, &soon, TUTEX_REALTIME) == -ETIMEDOUT);
	must(has_passed(CLOCK_REALTIME, soon));
	must(tutex_fiber_wait_fd(ends[0], POLLIN, MALFORMED, 0) == -EINVAL);
	must(tutex_fiber_wait_fd(file, POLLIN, NULL, 0) == POLLIN);
	must(tutex_fiber_wait_fd(-1, POLLIN, NULL, 0) == -EBADF);

	close(ends[1]);
	must(tutex_fiber_wait_fd(ends[0], POLLIN, NEVER, 0) == (POLLIN | POLLHUP));
	close(ends[0]);
	must(tutex_fiber_wait_fd(ends[0], POLLIN, NULL, 0) == -EBADF);
	close(file);
	return NULL;
}

/* Each round uses the same numbers for new files. */
TEST(fibers_and_threads_get_the_same_results)
{
	EXPECT_EQ(NULL, check_results(NULL));
	EXPECT_EQ(NULL, in_fiber(check_results, NULL));
	EXPECT_EQ(NULL, in_fiber(check_results, NULL));
}

TEST(each_waiter_on_a_descriptor_gets_its_own_events)
{
	tutex_fiber_t *readers[2];

	start_workers(1);
	connect_ends();
	for (int i = 0; i < 2; i++)
		readers[i] = spawn(wait_for, (void *)POLLIN);
	EXPECT_EQ((void *)POLLOUT, in_fiber(wait_for, (void *)POLLOUT));
	in_fiber(send_byte, NULL);
	for (int i = 0; i < 2; i++)
		EXPECT_EQ((void *)POLLIN, join(readers[i]));
}

static void *wait_on_a_reused_number(void *unused)
{
	struct timespec soon = deadline_in(CLOCK_MONOTONIC, 20 * MILLISECOND);
	int old[2];

	/* The copy keeps the old file in epoll after its number has gone to a new one. */
	connect_ends();
	must(tutex_fiber_wait_fd(ends[0], POLLIN, LONG_AGO, 0) == -ETIMEDOUT);
	old[0] = dup(ends[0]);
	old[1] = dup(ends[1]);
	close(ends[0]);
	close(ends[1]);
	connect_ends();
	must(write(old[1], "x", 1) == 1);
	return (void *)(intptr_t)tutex_fiber_wait_fd(ends[0], POLLIN, &soon, 0);
}

TEST(an_event_of_a_closed_descriptor_reaches_nobody)
{
	start_workers(1);
	EXPECT_EQ((void *)-ETIMEDOUT, in_fiber(wait_on_a_reused_number, NULL));
}

/* ThreadSanitizer allows no threads in the child of a threaded process. */
#ifndef TUTEX_INSTRUMENTED
static long use_own_poller(void *unused)
{
	int input = memfd_create("input", 0);

	must(dup2(input, STDIN_FILENO) == STDIN_FILENO);
	in_fiber(check_results, NULL);
	return lseek(input, 0, SEEK_END);
}

TEST(a_child_of_fork_starts_afresh_and_writes_to_no_file)
{
	in_fiber(check_results, NULL);
	nap(20 * MILLISECOND); /* so that a worker is probably asleep on epoll */
	EXPECT_EQ(0, child_finish(child_start(use_own_poller, NULL)));
}
#endif

static bool done;

static void *stay_busy(void *unused)
{
	while (!is_set(&done))
		tutex_fiber_yield();
	return NULL;
}

TEST(a_busy_worker_still_collects_events)
{
	tutex_fiber_t *reader, *busy;

	start_workers(1);
	connect_ends();
	reader = spawn(wait_for, (void *)POLLIN);
	busy = spawn(stay_busy, NULL);
	in_fiber(send_byte, NULL);
	EXPECT_EQ((void *)POLLIN, join(reader));
	set_flag(&done, true);
	join(busy);
}

#define PAIRS 20
#define ROUNDS 200

static int pairs[PAIRS][2];

static void *ping_pong(void *fd_pointer)
{
	int *fd = fd_pointer;
	bool first = (fd - *pairs) % 2;
	char byte = 0;

	for (int i = 0; i < 2 * ROUNDS; i++) {
		if (i % 2 != first) {
			must(write(*fd, &byte, 1) == 1);
			continue;
		}
		must(tutex_fiber_wait_fd(*fd, POLLIN, NULL, 0) & POLLIN);
		must(read(*fd, &byte, 1) == 1);
	}
	return fd;
}

TEST(no_event_is_lost_among_several_workers)
{
	tutex_fiber_t *fibers[2 * PAIRS];

	start_workers(3);
	for (int i = 0; i < PAIRS; i++)
		must(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, pairs[i]) == 0);
	for (int i = 0; i < 2 * PAIRS; i++)
		fibers[i] = spawn(ping_pong, &pairs[i / 2][i % 2]);
	for (int i = 0; i < 2 * PAIRS; i++)
		EXPECT_EQ(&pairs[i / 2][i % 2], join(fibers[i]));
}

/* The runtime looks for a deadlock after a second. */
TEST(a_wait_for_another_process_is_no_deadlock)
{
	pid_t child;

	connect_ends();
	child = fork();
	if (!child) {
		nap(1300 * MILLISECOND);
		send_byte(NULL);
		_exit(0);
	}
	EXPECT_EQ((void *)POLLIN, in_fiber(wait_for, (void *)POLLIN));
	EXPECT_EQ(0, child_finish(child));
}

TEST_HARNESS_MAIN
