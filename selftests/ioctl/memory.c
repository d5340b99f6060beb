// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Words in memory that is absent, read-only, or taken away. */
#include <linux/aio_abi.h>
#include <sys/syscall.h>

#include "sleeping.h"

static struct waiter waiter;

TEST_F(sleeping, on_a_page_never_touched)
{
	for (unsigned int flags = 0; flags <= TUTEX_SHARED; flags += TUTEX_SHARED) {
		uint32_t *fresh = map(-1, PAGE, 0, PROT_READ | PROT_WRITE,
				      flags ? MAP_SHARED : MAP_PRIVATE);

		park(&waiter, variant->sleep(fresh, flags));
		ASSERT_EQ(1, issue(variant->wake(fresh, flags)));
		EXPECT_EQ(0, finish(&waiter));
	}
}

TEST_F(sleeping, times_out_on_a_page_unmapped_meanwhile)
{
	for (unsigned int flags = 0; flags <= TUTEX_SHARED; flags += TUTEX_SHARED) {
		bool unmapped_in_time = false;

		/* On a busy machine a short wait can end before we have seen it. */
		for (int64_t delay = 20 * MILLISECOND; !unmapped_in_time; delay *= 2) {
			uint32_t *page = map_shared(-1);

			start(&waiter, within(variant->sleep(page, flags), delay, 0));
			ASSERT_TRUE(eventually(module_waiters(page, flags | variant->table) ||
					       call_returned(&waiter.call)));
			munmap(page, PAGE);
			unmapped_in_time = !call_returned(&waiter.call);
			ASSERT_EQ(-ETIMEDOUT, finish(&waiter));
		}
	}
}

TEST_F(sleeping, past_the_end_of_a_file_is_a_fault_and_no_signal)
{
	uint32_t *beyond = map_shared(new_memfd(0, 0));

	EXPECT_EQ(-EFAULT, issue(variant->sleep(beyond, 0)));
	EXPECT_EQ(-EFAULT, issue(variant->sleep(beyond, TUTEX_SHARED)));
}

TEST_F(sleeping, read_only_file_serves_a_wait_but_no_semaphore)
{
	int fd = new_memfd(PAGE, 0);
	uint32_t *writable = map_shared(fd), *read_only = map(fd, PAGE, 0, PROT_READ, MAP_SHARED);

	if (variant->table != TUTEX_SEMAPHORE) {
		park(&waiter, variant->sleep(read_only, TUTEX_SHARED));
		ASSERT_EQ(1, issue(variant->wake(writable, TUTEX_SHARED)));
		EXPECT_EQ(0, finish(&waiter));
		return;
	}
	for (uint32_t units = 0; units <= 1; units++) {
		*writable = units;
		for (unsigned int flags = 0; flags <= TUTEX_SHARED; flags += TUTEX_SHARED) {
			EXPECT_EQ(-EFAULT, issue(acquire(read_only, flags)));
			EXPECT_EQ(-EFAULT, issue(release(read_only, flags)));
		}
		EXPECT_EQ(units, *writable);
	}
}

TEST_F(sleeping, shared_word_must_be_able_to_change)
{
	uint32_t *constant = map(-1, PAGE, 0, PROT_READ, MAP_PRIVATE);

	EXPECT_EQ(-EFAULT, issue(variant->sleep(constant, TUTEX_SHARED)));
	EXPECT_EQ(-EFAULT, issue(variant->sleep(NULL, TUTEX_SHARED)));
}

static void *find_mapping(const char *name)
{
	FILE *maps = fopen("/proc/self/maps", "re");
	unsigned long address = 0;
	char line[512];

	must(maps);
	while (!address && fgets(line, sizeof(line), maps))
		if (strstr(line, name))
			address = strtoul(line, NULL, 16);
	fclose(maps);
	must(address);
	return (void *)address;
}

TEST_F(sleeping, device_memory_cannot_be_shared)
{
	uint32_t *zeros = map(open("/dev/zero", O_RDONLY), PAGE, 0, PROT_READ, MAP_PRIVATE);

	EXPECT_EQ(-EFAULT, issue(variant->sleep(zeros, TUTEX_SHARED)));
	/* The kernel maps the clock's data as it maps a device's registers. */
	EXPECT_EQ(-EFAULT, issue(variant->sleep(find_mapping("[vvar]"), TUTEX_SHARED)));
}

/* The module recognises one by its file mode, which a later kernel may change. */
TEST_F(sleeping, anonymous_inode_cannot_be_shared)
{
	aio_context_t context = 0;
	uint32_t *ring;

	if (syscall(SYS_io_setup, 1, &context) && errno == ENOSYS)
		SKIP(return, "this kernel has no AIO");
	ring = find_mapping("/[aio]");
	/* The ring's second word is its size, so a call that is let through does not sleep. */
	EXPECT_EQ(-EFAULT, issue(variant->sleep(&ring[1], TUTEX_SHARED)));
}

TEST_HARNESS_MAIN
