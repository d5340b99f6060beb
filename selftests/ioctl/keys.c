// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Which calls mean the same word, and which do not. */
#include <sys/file.h>
#include <sys/shm.h>

#include "sleeping.h"

#define HUGE_PAGE (2 << 20)

static uint32_t word;
static struct waiter waiter, second;

TEST_F(sleeping, one_file_at_two_addresses)
{
	int fd = new_memfd(2 * PAGE, 0);
	uint32_t *whole = map(fd, 2 * PAGE, 0, PROT_READ | PROT_WRITE, MAP_SHARED);
	uint32_t *half = map(fd, PAGE, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED);
	uint32_t *other_file = map_shared(new_memfd(PAGE, 0));
	pid_t child = park_child(variant->sleep(&half[5], TUTEX_SHARED));

	park(&waiter, variant->sleep(&half[5], TUTEX_SHARED));
	EXPECT_EQ(0, issue(variant->wake(&whole[5], TUTEX_SHARED)));
	EXPECT_EQ(0, issue(variant->wake(&other_file[5], TUTEX_SHARED)));
	ASSERT_EQ(1, issue(variant->wake(&whole[PAGE / 4 + 5], TUTEX_SHARED)));
	EXPECT_EQ(0, child_finish(child));
	ASSERT_EQ(1, issue(variant->wake(&whole[PAGE / 4 + 5], TUTEX_SHARED)));
	EXPECT_EQ(0, finish(&waiter));
}

TEST_F(sleeping, read_only_private_mapping_still_shows_the_file)
{
	int fd = new_memfd(PAGE, 0);

	park(&waiter, variant->sleep(map_shared(fd), TUTEX_SHARED));
	EXPECT_EQ(1, issue(waiters(map(fd, PAGE, 0, PROT_READ, MAP_PRIVATE),
				   TUTEX_SHARED | variant->table)));
	ASSERT_EQ(1, issue(variant->wake(map_shared(fd), TUTEX_SHARED)));
	EXPECT_EQ(0, finish(&waiter));
}

TEST_F(sleeping, key_outlasts_the_page)
{
	int fd = new_memfd(PAGE, 0);
	uint32_t *first = map_shared(fd), *alias = map_shared(fd);
	pid_t child = park_child(variant->sleep(first, TUTEX_SHARED));
	unsigned char resident;

	ASSERT_EQ(0, fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, PAGE));
	ASSERT_EQ(0, mincore(alias, PAGE, &resident));
	ASSERT_EQ(0, resident & 1);
	ASSERT_EQ(1, issue(variant->wake(alias, TUTEX_SHARED)));
	EXPECT_EQ(0, child_finish(child));
}

TEST_F(sleeping, offsets_have_64_bits)
{
	int fd = new_memfd((1LL << 32) + PAGE, 0);
	uint32_t *far = map(fd, PAGE, 1LL << 32, PROT_READ | PROT_WRITE, MAP_SHARED);

	park(&waiter, variant->sleep(far, TUTEX_SHARED));
	EXPECT_EQ(0, issue(variant->wake(map_shared(fd), TUTEX_SHARED)));
	ASSERT_EQ(1, issue(variant->wake(far, TUTEX_SHARED)));
	EXPECT_EQ(0, finish(&waiter));
}

TEST_F(sleeping, system_v_memory)
{
	int id = shmget(IPC_PRIVATE, PAGE, 0600);
	uint32_t *first = shmat(id, NULL, 0), *alias = shmat(id, NULL, 0);

	ASSERT_EQ(0, shmctl(id, IPC_RMID, NULL));
	park(&waiter, variant->sleep(first, TUTEX_SHARED));
	ASSERT_EQ(1, issue(variant->wake(alias, TUTEX_SHARED)));
	EXPECT_EQ(0, finish(&waiter));
}

TEST_F(sleeping, process_neither_sees_nor_wakes_the_private_words_of_another)
{
	uint32_t *copied = map(new_memfd(PAGE, 0), PAGE, 0, PROT_READ | PROT_WRITE, MAP_PRIVATE);
	const struct {
		uint32_t *word;
		unsigned int flags;
	} cases[] = { { &word, 0 },
		      { map_shared(-1), 0 },
		      { &word, TUTEX_SHARED },
		      { copied, TUTEX_SHARED } };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct request sleep = variant->sleep(cases[i].word, cases[i].flags);
		pid_t child = park_child(sleep);

		EXPECT_EQ(0, issue(waiters(sleep.queue, sleep.queue_flags)));
		park(&waiter, sleep);
		ASSERT_EQ(1, issue(variant->wake(cases[i].word, cases[i].flags)));
		EXPECT_EQ(0, finish(&waiter));
		EXPECT_EQ(0, issue(variant->wake(cases[i].word, cases[i].flags)));
		*cases[i].word = 0;
		kill(child, SIGKILL);
		EXPECT_EQ(-SIGKILL, child_finish(child));
	}
}

TEST_F(sleeping, shared_and_private_calls_never_meet)
{
	park(&waiter, variant->sleep(&word, 0));
	park(&second, variant->sleep(&word, TUTEX_SHARED));
	ASSERT_EQ(1, issue(variant->wake(&word, TUTEX_SHARED)));
	EXPECT_EQ(0, finish(&second));
	ASSERT_EQ(1, issue(variant->wake(&word, 0)));
	EXPECT_EQ(0, finish(&waiter));
}

TEST_F(sleeping, parts_of_a_huge_page_are_apart)
{
	uint32_t *first, *alias;
	int fd;

	if (!is_test_guest())
		SKIP(return, "it would change this machine's pool of huge pages");
	write_file("/proc/sys/vm/nr_overcommit_hugepages", "8");
	fd = new_memfd(2 * HUGE_PAGE, MFD_HUGETLB);
	first = map(fd, 2 * HUGE_PAGE, 0, PROT_READ | PROT_WRITE, MAP_SHARED) + HUGE_PAGE / 4;
	alias = map(fd, HUGE_PAGE, HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_SHARED);

	park(&waiter, variant->sleep(first, TUTEX_SHARED));
	park(&second, variant->sleep(first + PAGE / 4, TUTEX_SHARED));
	ASSERT_EQ(1, issue(variant->wake(alias + PAGE / 4, TUTEX_SHARED)));
	EXPECT_EQ(0, finish(&second));
	ASSERT_EQ(1, issue(variant->wake(alias, TUTEX_SHARED)));
	EXPECT_EQ(0, finish(&waiter));
}

/* A file's lock goes when its last reference does, which shows whether the module kept one. */
TEST_F(sleeping, no_call_keeps_a_file)
{
	int fd = new_memfd(PAGE, 0), witness;
	uint32_t *shared = map_shared(fd);
	uint64_t batch[] = { (uintptr_t)shared, 1 };
	struct tutex_wait_entry entries[] = { { batch[0], 0, TUTEX_SHARED, 0 }, { .word = 1 } };
	char path[32];

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	witness = open(path, O_RDONLY);
	ASSERT_EQ(0, flock(fd, LOCK_EX));

	EXPECT_EQ(-ETIMEDOUT, issue(expired(variant->sleep(shared, TUTEX_SHARED))));
	EXPECT_EQ(-EINVAL, issue(wait_any(entries, 2)));
	EXPECT_EQ(-EINVAL, issue(wake_many(batch, 2, 1, TUTEX_SHARED)));
	EXPECT_EQ(-EFAULT, issue(swap(shared, NULL, 0, TUTEX_SHARED)));
	EXPECT_EQ(-EFAULT, issue(requeue(shared, NULL, 1, 1, TUTEX_SHARED)));
	EXPECT_EQ(-EFAULT, issue(wake_op(shared, 1, NULL, 1, TUTEX_SHARED)));
	EXPECT_EQ(-EAGAIN, issue(watch(shared, 1, TUTEX_SHARED)));
	EXPECT_EQ(0, issue(wake_op(shared, 1, shared + 1, 1, TUTEX_SHARED)));
	EXPECT_EQ(0, issue(watch(shared, 0, TUTEX_SHARED)));
	EXPECT_EQ(1, issue(requeue(shared, &word, 0, 1, TUTEX_SHARED)));
	EXPECT_EQ(1, issue(requeue(&word, shared + 2, 0, 1, TUTEX_SHARED)));
	EXPECT_EQ(0, issue(variant->wake(shared, TUTEX_SHARED)));

	munmap(shared, PAGE);
	close(fd);
	EXPECT_EQ(-1, flock(witness, LOCK_EX | LOCK_NB));
	EXPECT_EQ(0, raw_ioctl(device, TUTEX_IOC_UNWATCH, NULL));
	EXPECT_EQ(0, flock(witness, LOCK_EX | LOCK_NB));
}

TEST_HARNESS_MAIN
