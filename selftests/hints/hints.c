// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The page of hints, and the wakes that the library skips by it. */
#include <sys/mman.h>
#include <sys/resource.h>
#include <tutex.h>

#include "../support/device.h"
#include "kselftest_harness.h"

static uint32_t words[2];

static void *map_device(size_t size, int protection, int flags, off_t offset)
{
	int fd = open_device();
	void *page = mmap(NULL, size, protection, flags, fd, offset);
	int error = errno;

	close(fd);
	errno = error;
	return page;
}

static struct tutex_hints *map_hints(void)
{
	struct tutex_hints *hints = map_device(sizeof(*hints), PROT_READ, MAP_SHARED, 0);

	must(hints != MAP_FAILED);
	return hints;
}

static uint32_t hint(const struct tutex_hints *hints, const void *word)
{
	return tutex_peek(&hints->waiters[tutex_hint_index((uintptr_t)word)]);
}

static uint32_t sum_of(const struct tutex_hints *hints)
{
	uint32_t sum = 0;

	for (int i = 0; i < TUTEX_HINTS; i++)
		sum += tutex_peek(&hints->waiters[i]);
	return sum;
}

static int watch(const void *word)
{
	int fd = tutex_watch_open();

	must(!tutex_watch_arm(fd, word, 0, 0));
	return fd;
}

/* Wake nobody until the library stops entering the kernel for it. */
static bool start_skipping(void)
{
	static uint32_t idle[64];

	for (int i = 0; i < 100000; i++) {
		uint64_t before = tutex_kernel_entries();

		must(!tutex_wake(&idle[i % 64], 1, 0));
		if (tutex_kernel_entries() == before)
			return true;
	}
	return false;
}

TEST(a_count_follows_its_waiter)
{
	const struct tutex_hints *hints = map_hints();
	const struct timespec past = { 0 };
	int fd = watch(&words[0]);

	EXPECT_EQ(1, hint(hints, &words[0]));
	EXPECT_EQ(1, tutex_requeue(&words[0], &words[1], 0, 1, 0));
	EXPECT_EQ(0, hint(hints, &words[0]));
	EXPECT_EQ(1, hint(hints, &words[1]));
	EXPECT_EQ(1, tutex_wake(&words[1], 1, 0));

	close(fd);
	close(watch(&words[0]));
	EXPECT_EQ(-EAGAIN, tutex_wait(&words[0], 1, NULL, 0));
	EXPECT_EQ(-ETIMEDOUT, tutex_wait(&words[0], 0, &past, 0));
	EXPECT_EQ(-EFAULT, tutex_wait(NULL, 0, NULL, 0));
	EXPECT_EQ(0, sum_of(hints));
}

TEST(waiters_outlast_a_mapping)
{
	struct tutex_hints *first = map_hints(), *second = map_hints();
	int fd = watch(&words[0]);

	munmap(first, sizeof(*first));
	EXPECT_EQ(1, hint(second, &words[0]));
	munmap(second, sizeof(*second));

	/* The old waiter is counted afresh, and its leaving must not uncount the new one. */
	first = map_hints();
	EXPECT_EQ(1, hint(first, &words[0]));
	watch(&words[0]);
	close(fd);
	EXPECT_EQ(1, hint(first, &words[0]));
}

TEST(a_long_queue_is_never_undercounted)
{
	const struct rlimit files = { 4096, 4096 };
	const struct tutex_hints *hints;

	must(!setrlimit(RLIMIT_NOFILE, &files));
	for (int i = 0; i < 1500; i++)
		watch(&words[0]);

	hints = map_hints();
	EXPECT_EQ(1499, tutex_wake(&words[0], 1499, 0));
	EXPECT_GE(hint(hints, &words[0]), 1);
}

static long wait_for_ever(void *word)
{
	return tutex_wait(word, 0, NULL, 0);
}

static long read_hints(void *hints)
{
	return msync(hints, 1, MS_ASYNC) ? (long)sum_of(map_hints()) : -1;
}

TEST(a_process_sees_only_its_own)
{
	struct tutex_hints *hints = map_hints();
	uint64_t waiters = module_stat(TUTEX_STAT_WAITERS);
	pid_t child = child_start(wait_for_ever, &words[0]);

	ASSERT_TRUE(eventually(module_stat(TUTEX_STAT_WAITERS) > waiters));
	EXPECT_EQ(0, sum_of(hints));
	kill(child, SIGKILL);
	child_finish(child);

	watch(&words[0]);
	EXPECT_NE(0, madvise(hints, 1, MADV_DOFORK));
	EXPECT_EQ(0, child_finish(child_start(read_hints, hints)));
}

TEST(the_page_is_read_only_and_alone)
{
	size_t page = getpagesize();
	struct tutex_hints *hints = map_hints();

	EXPECT_NE(0, mprotect(hints, page, PROT_READ | PROT_WRITE));
	EXPECT_EQ(MAP_FAILED, mremap(hints, page, 2 * page, MREMAP_MAYMOVE));
	EXPECT_EQ(-EFAULT, tutex_wake(hints, 1, TUTEX_SHARED));

	EXPECT_EQ(MAP_FAILED, map_device(page, PROT_READ | PROT_WRITE, MAP_SHARED, 0));
	EXPECT_EQ(EACCES, errno);
	EXPECT_EQ(MAP_FAILED, map_device(page, PROT_READ, MAP_PRIVATE, 0));
	EXPECT_EQ(MAP_FAILED, map_device(2 * page, PROT_READ, MAP_SHARED, 0));
	EXPECT_EQ(MAP_FAILED, map_device(page, PROT_READ, MAP_SHARED, (off_t)page));
	EXPECT_EQ(EINVAL, errno);
}

TEST(the_page_can_be_moved_and_dropped)
{
	size_t page = getpagesize();
	struct tutex_hints *hints = mremap(map_hints(), page, page, MREMAP_MAYMOVE | MREMAP_FIXED,
					   shared_memory(page));

	ASSERT_NE(MAP_FAILED, hints);
	watch(&words[0]);
	EXPECT_EQ(1, hint(hints, &words[0]));
	EXPECT_EQ(0, madvise(hints, page, MADV_DONTNEED));
	EXPECT_EQ(1, hint(hints, &words[0]));
}

TEST(a_skipping_library_misses_nobody)
{
	watch(&words[0]);
	ASSERT_TRUE(start_skipping());
	watch(&words[1]);

	EXPECT_EQ(1, tutex_wake(&words[0], 1, 0));
	EXPECT_EQ(1, tutex_wake(&words[1], TUTEX_WAKE_ALL, 0));
}

TEST(a_skipping_library_refuses_as_before)
{
	ASSERT_TRUE(start_skipping());

	EXPECT_EQ(-EINVAL, tutex_wake((char *)words + 1, 1, 0));
	EXPECT_EQ(-EINVAL, tutex_wake(words, -1, 0));
	EXPECT_EQ(-EINVAL, tutex_wake(words, 1, TUTEX_LIFO));
	EXPECT_EQ(-EINVAL, tutex_wake_bitset(words, 1, 0, 0));
	EXPECT_EQ(-EFAULT, tutex_wake((void *)-4096L, 1, 0));
}

static long wake_own_watch(void *word)
{
	watch(word);
	return tutex_wake(word, 1, 0) + start_skipping();
}

TEST(a_child_gets_hints_of_its_own)
{
	ASSERT_TRUE(start_skipping());
	EXPECT_EQ(2, child_finish(child_start(wake_own_watch, &words[0])));
}

#define TURNS 10000

/* Plain stores, so that only the library's barrier stands between this and a stall. */
static long take_turns(void *side)
{
	for (uint32_t turn = (uintptr_t)side; turn < TURNS; turn += 2) {
		struct timespec deadline = deadline_in(CLOCK_MONOTONIC, 20 * SECOND);

		while (tutex_peek(&words[0]) != turn) {
			if (tutex_wait(&words[0], turn - 1, &deadline, 0) == -ETIMEDOUT)
				return -ETIMEDOUT;
		}
		__atomic_store_n(&words[0], turn + 1, __ATOMIC_RELAXED);
		tutex_wake(&words[0], 1, 0);
	}
	return 0;
}

FIXTURE(turns)
{
	char unused;
};

FIXTURE_SETUP(turns)
{
	ASSERT_TRUE(start_skipping());
}

FIXTURE_TEARDOWN(turns)
{
}

/* Each turn's deadline finds a stall. On a busy host, all the turns together take minutes. */
TEST_F_TIMEOUT(turns, never_stall, 240)
{
	struct call other;

	call_start(&other, take_turns, (void *)1);
	EXPECT_EQ(0, take_turns(NULL));
	EXPECT_EQ(0, call_finish(&other));
}

TEST_HARNESS_MAIN
