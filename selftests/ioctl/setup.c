// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <poll.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "setup.h"

/* In place, so that the test can see what the module writes back. */
static long issue_in_place(void *argument)
{
	struct request *request = argument;

	return raw_ioctl(device, request->command, &request->args);
}

void start(struct waiter *waiter, struct request request)
{
	waiter->request = request;
	call_start(&waiter->call, issue_in_place, &waiter->request);
}

void park(struct waiter *waiter, struct request request)
{
	struct request count = waiters(request.queue, request.queue_flags);
	long before = issue(count);

	start(waiter, request);
	must(eventually(issue(count) > before || call_returned(&waiter->call)));
	must(!call_returned(&waiter->call));
}

void park_all(struct waiter *first, int n, struct request request)
{
	for (int i = 0; i < n; i++)
		park(&first[i], request);
}

long finish(struct waiter *waiter)
{
	return call_finish(&waiter->call);
}

bool all_woken(struct waiter *first, int n)
{
	bool woken = true;

	for (int i = 0; i < n; i++)
		woken &= finish(&first[i]) == 0;
	return woken;
}

static long exit_status_of(void *request)
{
	return labs(issue_in_place(request));
}

/* The child's private words are hidden from us, so this goes by the tables' totals. */
pid_t park_child(struct request request)
{
	bool sema = request.queue_flags & TUTEX_SEMAPHORE;
	unsigned int total = sema ? TUTEX_STAT_SEMA_WAITERS : TUTEX_STAT_WAITERS;
	uint64_t before = module_stat(total);
	pid_t child = child_start(exit_status_of, &request);

	must(eventually(module_stat(total) > before && is_asleep(child)));
	return child;
}

int armed(struct request request)
{
	int fd = open_device();

	must(issue_on(fd, request) == 0);
	return fd;
}

bool is_readable(int fd)
{
	struct pollfd entry = { .fd = fd, .events = POLLIN | POLLOUT };

	must(poll(&entry, 1, 0) >= 0 && !(entry.revents & ~POLLIN));
	return entry.revents;
}

int new_memfd(size_t size, unsigned int flags)
{
	int fd = memfd_create("words", flags);

	must(fd >= 0 && ftruncate(fd, size) == 0);
	return fd;
}

uint32_t *map(int fd, size_t size, off_t offset, int protection, int flags)
{
	void *memory = mmap(NULL, size, protection, flags | (fd < 0 ? MAP_ANONYMOUS : 0), fd,
			    offset);

	must(memory != MAP_FAILED);
	return memory;
}

uint32_t *map_shared(int fd)
{
	return map(fd, PAGE, 0, PROT_READ | PROT_WRITE, MAP_SHARED);
}

bool closing_empties_tables(void)
{
	closefrom(device);
	return !module_stat(TUTEX_STAT_WAITERS) && !module_stat(TUTEX_STAT_SEMA_WAITERS);
}

struct tutex_info module_info(void)
{
	struct tutex_info info = {};

	must(raw_ioctl(device, TUTEX_IOC_INFO, &info) == 0);
	return info;
}

bool is_test_guest(void)
{
	return getenv("TUTEX_MODULE");
}

bool is_debug_kernel(void)
{
	return access("/proc/lockdep_stats", F_OK) == 0;
}

void share_one_cpu(void)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(0, &cpus);
	must(sched_setaffinity(0, sizeof(cpus), &cpus) == 0);
}

void raise_own_priority(void)
{
	struct sched_param lowest = { .sched_priority = 1 };

	must(sched_setscheduler(0, SCHED_FIFO | SCHED_RESET_ON_FORK, &lowest) == 0);
}
