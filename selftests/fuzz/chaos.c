// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Random ioctls on a few pages, while those pages are remapped, protected,
 * evicted and truncated, the process forks, and its watches and hints come
 * and go. The supervisor kills it at random. Only the kernel touches the pages.
 */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz.h"

/* Far from all else, so no hole in it is reused, and no flipped bit leads to our own data. */
#define ARENA 0x20000000UL
#define PAGES 3

static int common_file; /* to every chaos process */
static int device, watches[4], epoll;

void chaos_init(void)
{
	common_file = memfd_create("chaos", 0);
	must(common_file >= 0 && ftruncate(common_file, PAGES * getpagesize()) == 0);
}

static char *any_page(void)
{
	return (char *)ARENA + below(PAGES) * getpagesize();
}

static size_t any_offset(void)
{
	static const size_t offsets[] = { 0, 0, 0, 0, 8, 4 * TUTEX_SEMA_ROOTS };

	return PICK(offsets);
}

uintptr_t chaos_address(void)
{
	static const uintptr_t wild[] = { 0, ARENA + 1, ARENA + 2, ARENA - 4, -8UL, 1UL << 62 };

	return one_in(50) ? PICK(wild) : (uintptr_t)any_page() + any_offset();
}

static void map_page(char *page, int flags, int file, off_t offset)
{
	must(mmap(page, getpagesize(), PROT_READ | PROT_WRITE, flags | MAP_FIXED, file, offset) ==
	     page);
}

static void map_common(char *page)
{
	map_page(page, one_in(6) ? MAP_PRIVATE : MAP_SHARED, common_file,
		 below(PAGES) * getpagesize());
}

static void remap(void)
{
	if (one_in(3))
		map_page(any_page(), MAP_ANONYMOUS | (one_in(2) ? MAP_SHARED : MAP_PRIVATE), -1, 0);
	else
		map_common(any_page());
}

static void unmap(void)
{
	char *page = any_page();

	must(munmap(page, getpagesize()) == 0);
	nap(below(MILLISECOND));
	map_common(page);
}

static void protect(void)
{
	static const int protections[] = { PROT_NONE, PROT_READ, PROT_READ };
	char *page = any_page();

	must(mprotect(page, getpagesize(), PICK(protections)) == 0 || errno == ENOMEM);
	nap(below(MILLISECOND));
	must(mprotect(page, getpagesize(), PROT_READ | PROT_WRITE) == 0 || errno == ENOMEM);
}

static void evict(void)
{
	must(madvise(any_page(), getpagesize(), MADV_DONTNEED) == 0 || errno == ENOMEM);
}

static void truncate_file(void)
{
	must(ftruncate(common_file, 0) == 0 && ftruncate(common_file, PAGES * getpagesize()) == 0);
}

static void store(void)
{
	uint64_t value = one_in(4);

	must(pwrite(common_file, &value, sizeof(value),
		    below(PAGES) * getpagesize() + any_offset()) == sizeof(value));
}

/* Closes the old file under whoever is using it. */
static void replace_descriptor(void)
{
	int old = one_in(8) ? device : PICK(watches);
	struct epoll_event event = { .events = EPOLLIN | (one_in(2) ? EPOLLET : 0) };
	int fresh = open_device();

	must(epoll_ctl(epoll, EPOLL_CTL_ADD, fresh, &event) == 0 || errno == EEXIST);
	must(dup2(fresh, old) == old);
	close(fresh);
}

static void poll_watches(void)
{
	struct pollfd polled[] = { { PICK(watches), POLLIN, 0 }, { PICK(watches), POLLIN, 0 } };
	struct epoll_event event;
	int ready = one_in(2) ? poll(polled, 2, below(2)) : epoll_wait(epoll, &event, 1, below(2));

	must(ready >= 0 || errno == EINTR);
}

/* Other threads map and unmap the same hints meanwhile, and wait on what they count. */
static void remap_hints(void)
{
	size_t size = getpagesize();
	void *hints = map_hints(PICK(watches));
	void *elsewhere = shared_memory(size);

	must(mprotect(hints, size, PROT_READ | PROT_WRITE) < 0);
	must(mremap(hints, size, 2 * size, MREMAP_MAYMOVE) == MAP_FAILED);
	must(mremap(hints, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, elsewhere) == elsewhere);
	for (int calls = below(8); calls; calls--)
		random_call(device, PICK(watches));
	must(munmap(elsewhere, size) == 0);
}

/* It dies wherever it is, and leaves its words in watches that the parent still holds. */
static _Noreturn long call_until_alarm(void *unused)
{
	ualarm(1 + below(20000), 0);
	for (;;) {
		random_call(device, PICK(watches));
		state->operations[CHAOS]++;
	}
}

static void fork_child(void)
{
	if (one_in(4))
		must(child_finish(child_start(call_until_alarm, NULL)) == -SIGALRM);
}

/* Some or all of it, in pieces of any size. The long queues get truncated in it. */
static void read_snapshot(void)
{
	int snapshot = open("/sys/kernel/debug/tutex/snapshot", O_RDONLY);
	char text[4096];
	ssize_t got;

	must(snapshot >= 0 && lseek(snapshot, one_in(4) ? below(20000) : 0, SEEK_SET) >= 0);
	do {
		got = read(snapshot, text, 1 + below(sizeof(text)));
		must(got >= 0 && !memchr(text, 0, got));
	} while (got && !one_in(20));
	close(snapshot);
}

static void step(int thread)
{
	static void (*const disturbances[])(void) = {
		remap,
		remap,
		unmap,
		protect,
		evict,
		truncate_file,
		store,
		store,
		poll_watches,
		poll_watches,
		replace_descriptor,
		fork_child,
		remap_hints,
	};

	if (one_in(16))
		PICK(disturbances)();
	if (one_in(300))
		read_snapshot();
	random_call(device, PICK(watches));
}

void run_chaos(void)
{
	device = open_device();
	for (size_t i = 0; i < ARRAY_SIZE(watches); i++)
		watches[i] = open_device();
	epoll = epoll_create1(0);
	must(epoll >= 0);
	for (int i = 0; i < PAGES; i++)
		map_common((char *)ARENA + i * getpagesize());

	run_thread_pool(
		&(struct thread_pool){ CHAOS, .threads = 8, .signalled = true, .step = step });
}
