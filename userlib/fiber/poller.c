// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Waiting for a file descriptor, as Go's network poller does.
 *
 * A fiber asks epoll for one event, and parks on a word that belongs to the
 * descriptor. Workers collect the events and wake those words: the searcher
 * whenever it looks for work, and a busy worker now and then.
 *
 * Each wait asks epoll again. We are not told when a descriptor is closed, so a
 * request that stayed could belong to an earlier file with the same number.
 */
#include <errno.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../backend/clock.h"
#include "../backend/syscall.h"
#include "../wait/wait.h"
#include "runtime.h"

#define DESCRIPTORS_MAX (1 << 22)
#define EVENTS_AT_ONCE 128
#define WAITABLE \
	(POLLIN | POLLPRI | POLLOUT | POLLRDNORM | POLLRDBAND | POLLWRNORM | POLLWRBAND | POLLRDHUP)

struct descriptor {
	tutex_thread_lock_t lock; /* guards the rest */
	uint32_t sequence; /* counts events; waiters park on it */
	uint32_t file; /* counts the files that have had this number; each event names its own */
	uint32_t waiters; /* since the last event; some may have timed out */
	uint16_t wanted; /* by those waiters */
	uint16_t ready; /* in the last event */
};

static struct {
	struct descriptor *descriptors; /* by number. NULL until the first wait, and set last */
	int epoll, interrupt;
	tutex_thread_lock_t start_lock;

	uint32_t waiters CACHE_ALIGNED;
} poller;

bool tutex_poller_started(void)
{
	return __atomic_load_n(&poller.descriptors, __ATOMIC_SEQ_CST);
}

bool tutex_poller_has_waiters(void)
{
	return __atomic_load_n(&poller.waiters, __ATOMIC_ACQUIRE);
}

static void close_files(void)
{
	tutex_close(poller.epoll);
	tutex_close(poller.interrupt);
}

/* A child of fork() shares the parent's epoll instance, and must not take its events. */
void tutex_poller_forget(void)
{
	if (poller.descriptors) {
		close_files();
		munmap(poller.descriptors, DESCRIPTORS_MAX * sizeof(struct descriptor));
	}
	poller = (typeof(poller)){ 0 };
}

static int open_files(void)
{
	int saved_errno = errno, err = 0;
	void *table = MAP_FAILED;

	poller.epoll = epoll_create1(EPOLL_CLOEXEC);
	poller.interrupt = poller.epoll < 0 ? -1 : eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (poller.interrupt >= 0)
		table = mmap(NULL, DESCRIPTORS_MAX * sizeof(struct descriptor),
			     PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE,
			     -1, 0);
	if (table == MAP_FAILED) {
		err = -errno;
		close_files();
	} else {
		__atomic_store_n(&poller.descriptors, table, __ATOMIC_SEQ_CST);
		tutex_idle_alert(); /* so that the searcher sleeps on epoll from now on */
	}
	errno = saved_errno;
	return err;
}

static int start(void)
{
	int err;

	tutex_thread_lock_plain(&poller.start_lock);
	err = tutex_poller_started() ? 0 : open_files();
	tutex_thread_unlock_plain(&poller.start_lock);
	return err;
}

/* The workers' side */

static void deliver(const struct epoll_event *event)
{
	struct descriptor *descriptor = &poller.descriptors[(uint32_t)event->data.u64];
	uint32_t waiters;

	tutex_thread_lock_plain(&descriptor->lock);
	if (event->data.u64 >> 32 != descriptor->file) {
		tutex_thread_unlock_plain(&descriptor->lock);
		return;
	}

	waiters = descriptor->waiters;
	descriptor->waiters = 0;
	descriptor->wanted = 0;
	__atomic_store_n(&descriptor->ready, event->events, __ATOMIC_RELAXED);
	__atomic_store_n(&descriptor->sequence, descriptor->sequence + 1, __ATOMIC_RELEASE);

	/* Under the lock, so that no later waiter can take the place of one of these. */
	if (waiters)
		tutex_table_wake((uintptr_t)&descriptor->sequence, (int)waiters);
	tutex_thread_unlock_plain(&descriptor->lock);
}

void tutex_poller_collect(void)
{
	struct epoll_event events[EVENTS_AT_ONCE];
	long count;

	if (!tutex_poller_started())
		return;

	count = tutex_syscall(SYS_epoll_pwait, poller.epoll, (long)events, EVENTS_AT_ONCE, 0, 0, 0);
	if (count == -EBADF || count == -EINVAL)
		tutex_die(
			"the program has closed the descriptor that tutex_fiber_wait_fd() uses for epoll");
	for (long i = 0; i < count; i++)
		deliver(&events[i]);
}

/* ppoll(), with a deadline. It returns how many are ready, and continues after a signal. */
static int poll_until(struct pollfd *files, int count, const struct timespec *deadline,
		      unsigned int flags)
{
	long ready;

	do {
		struct timespec left = { 0 };

		if (deadline) {
			clock_gettime(flags & TUTEX_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC,
				      &left);
			left.tv_sec = deadline->tv_sec - left.tv_sec -
				      (deadline->tv_nsec < left.tv_nsec);
			left.tv_nsec = (deadline->tv_nsec - left.tv_nsec + NS_PER_SEC) % NS_PER_SEC;
		}
		if (left.tv_sec < 0)
			left = (struct timespec){ 0 };
		ready = tutex_syscall(SYS_ppoll, (long)files, count, deadline ? (long)&left : 0, 0,
				      0, 0);
	} while (ready == -EINTR || (!ready && !tutex_deadline_passed(deadline, flags)));
	return ready ? (int)ready : -ETIMEDOUT;
}

int tutex_poller_sleep(const struct timespec *deadline)
{
	struct pollfd files[] = { { poller.interrupt, POLLIN, 0 }, { poller.epoll, POLLIN, 0 } };
	int ready = poll_until(files, 2, deadline, 0);
	uint64_t count;

	if (files[0].revents)
		tutex_syscall(SYS_read, poller.interrupt, (long)&count, sizeof(count), 0, 0, 0);
	return ready < 0 ? ready : 0;
}

void tutex_poller_interrupt(void)
{
	const uint64_t one = 1;

	tutex_syscall(SYS_write, poller.interrupt, (long)&one, sizeof(one), 0, 0, 0);
}

/* The waiter's side */

static int poll_one(int fd, short events, const struct timespec *deadline, unsigned int flags)
{
	struct pollfd file = { fd, events, 0 };
	int ready = poll_until(&file, 1, deadline, flags);

	return ready < 0 ? ready : file.revents & POLLNVAL ? -EBADF : file.revents;
}

/* Ask for one event. Returns 0 and the sequence to wait on, or epoll's error. */
static int request_event(int fd, short events, uint32_t *sequence)
{
	struct descriptor *descriptor = &poller.descriptors[fd];
	struct epoll_event event;
	long err;

	tutex_thread_lock_plain(&descriptor->lock);
	event.events = descriptor->wanted | events | EPOLLONESHOT;
	event.data.u64 = (uint64_t)descriptor->file << 32 | fd;
	err = tutex_syscall(SYS_epoll_ctl, poller.epoll, EPOLL_CTL_MOD, fd, (long)&event, 0, 0);
	if (err == -ENOENT) {
		descriptor->file++;
		event.data.u64 += 1ULL << 32;
		err = tutex_syscall(SYS_epoll_ctl, poller.epoll, EPOLL_CTL_ADD, fd, (long)&event, 0,
				    0);
	}
	if (!err) {
		descriptor->wanted |= events;
		descriptor->waiters += descriptor->waiters < TUTEX_WAKE_ALL;
	}
	*sequence = descriptor->sequence;
	tutex_thread_unlock_plain(&descriptor->lock);
	return (int)err;
}

static int park_until_ready(int fd, short events, const struct timespec *deadline,
			    unsigned int flags)
{
	static const struct timespec long_ago;
	struct descriptor *descriptor = &poller.descriptors[fd];
	int ready = 0;

	/* An event can be for another waiter on this descriptor. Then ask again. */
	while (!ready) {
		uint32_t sequence;
		int err = request_event(fd, events, &sequence);

		while (!err && __atomic_load_n(&descriptor->sequence, __ATOMIC_ACQUIRE) == sequence)
			err = tutex_task_wait(&descriptor->sequence, sequence, deadline, flags);

		/* epoll refuses a regular file, which is always ready. */
		if (err == -ETIMEDOUT || err == -EPERM)
			return poll_one(fd, events, &long_ago, 0);
		ready = err ?: tutex_peek(&descriptor->ready) & (events | POLLERR | POLLHUP);
	}
	return ready;
}

int tutex_fiber_wait_fd(int fd, short events, const struct timespec *deadline, unsigned int flags)
{
	int ready;

	if (!tutex_lock_deadline_valid(deadline, flags) ||
	    (events & ~(WAITABLE | POLLERR | POLLHUP)))
		return -EINVAL;
	if (fd < 0 || fd >= DESCRIPTORS_MAX)
		return -EBADF;
	if (!tutex_fiber_parkable())
		return poll_one(fd, events, deadline, flags);

	ready = tutex_poller_started() ? 0 : start();
	if (ready)
		return ready;

	__atomic_fetch_add(&poller.waiters, 1, __ATOMIC_RELAXED);
	ready = park_until_ready(fd, events, deadline, flags);
	__atomic_fetch_sub(&poller.waiters, 1, __ATOMIC_RELAXED);
	return ready;
}
