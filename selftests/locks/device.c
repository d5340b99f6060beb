// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The library's hold on /dev/tutex, and what it says when it has none. Needs a guest. */
#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "../../userlib/backend/backend.h"
#include "each_kind.h"

#define NOBODY 65534
#define FILES 100

/* Gives this process an empty /dev of its own. */
static void hide_device(void)
{
	must(unshare(CLONE_NEWNS) == 0);
	must(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0);
	must(mount("none", "/dev", "tmpfs", 0, "mode=755") == 0);
	unsetenv("TUTEX_BACKEND");
}

static long choose(void *unused)
{
	return on_device();
}

TEST(an_ordinary_user_gets_the_device)
{
	unsetenv("TUTEX_BACKEND");
	ASSERT_EQ(0, setuid(NOBODY));
	EXPECT_TRUE(on_device());
}

TEST(without_it_the_default_is_linux)
{
	hide_device();
	EXPECT_STREQ("linux", tutex_backend_name());
}

TEST(missing_but_demanded)
{
	hide_device();
	setenv("TUTEX_BACKEND", "device", 1);
	EXPECT_TRUE(aborts_with("the module is not loaded", choose, NULL));
}

TEST(forbidden)
{
	hide_device();
	ASSERT_EQ(0, mknod(TUTEX_DEVICE_PATH, S_IFREG | 0600, 0));
	ASSERT_EQ(0, setuid(NOBODY));
	EXPECT_TRUE(aborts_with("chmod 666 /dev/tutex", choose, NULL));
}

TEST(something_else_by_its_name)
{
	hide_device();
	ASSERT_EQ(0, mknod(TUTEX_DEVICE_PATH, S_IFREG | 0600, 0));
	EXPECT_TRUE(aborts_with("ABI version", choose, NULL));
}

TEST(a_command_that_the_module_lacks_is_an_error)
{
	ASSERT_TRUE(on_device());
	EXPECT_EQ(-ENOTTY, tutex_call(_IO(TUTEX_IOC_MAGIC, 0xff), NULL));
}

static void close_all(void)
{
	must(close_range(STDERR_FILENO + 1, ~0U, 0) == 0);
}

TEST_F(each, a_daemon_closes_every_descriptor_and_reuses_the_numbers)
{
	struct lock *lock = lock_new_held(variant->kind, 0);
	struct call waiters[2];
	int files[FILES];

	ASSERT_TRUE(on_device());
	queue_for_turn(&waiters[0], lock, 1);
	close_all();
	queue_for_turn(&waiters[1], lock, 2);

	close_all();
	for (int i = 0; i < FILES; i++) {
		files[i] = memfd_create("reused", 0);
		ASSERT_EQ(4, write(files[i], "mine", 4));
	}
	variant->kind->unlock(lock);
	finish_all(waiters, 2);
	EXPECT_TRUE(is_idle(lock));

	for (int i = 0; i < FILES; i++) {
		char text[8] = "";

		EXPECT_EQ(4, lseek(files[i], 0, SEEK_CUR));
		EXPECT_EQ(4, pread(files[i], text, sizeof(text) - 1, 0));
		EXPECT_STREQ("mine", text);
	}
}

static void change_root(void)
{
	must(chroot("/proc/self/fdinfo") == 0);
}

static void use_up_descriptors(void)
{
	must(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ STDERR_FILENO + 1, STDERR_FILENO + 1 }) ==
	     0);
}

/* One waiter already sleeps in the module, and the other comes later. */
static bool works_after(void (*lose_device)(void), const struct lock_kind *kind)
{
	struct lock *lock = lock_new_held(kind, 0);
	struct call waiters[2];

	must(on_device());
	queue_for_turn(&waiters[0], lock, 1);
	close_all();
	lose_device();
	queue_for_turn(&waiters[1], lock, 2);
	kind->unlock(lock);
	finish_all(waiters, 2);
	return is_idle(lock) && !on_device();
}

TEST_F(each, a_daemon_closes_every_descriptor_and_changes_its_root)
{
	EXPECT_TRUE(works_after(change_root, variant->kind));
}

TEST_F(each, a_daemon_closes_every_descriptor_and_has_none_left)
{
	EXPECT_TRUE(works_after(use_up_descriptors, variant->kind));
}

TEST(no_descriptor_is_left_for_the_first_call)
{
	uint32_t word = 0;

	close_all();
	use_up_descriptors();
	EXPECT_EQ(-EAGAIN, tutex_wait(&word, 1, NULL, 0));
}

static long lose_device_and_wake_shared(void *word)
{
	must(on_device());
	close_all();
	change_root();
	return tutex_wake(word, 1, TUTEX_SHARED);
}

TEST(other_processes_cannot_be_woken_without_the_device)
{
	EXPECT_TRUE(aborts_with("cannot be opened again", lose_device_and_wake_shared,
				shared_memory(sizeof(uint32_t))));
}

TEST(its_descriptor_leaves_the_low_numbers_free_and_closes_on_exec)
{
	int found = 0;

	close_all();
	ASSERT_TRUE(on_device());
	EXPECT_EQ(STDERR_FILENO + 1, memfd_create("first", MFD_CLOEXEC));
	for (int fd = STDERR_FILENO + 2; fd < FILES; fd++) {
		int flags = fcntl(fd, F_GETFD);

		EXPECT_NE(0, flags);
		found += flags > 0;
	}
	EXPECT_EQ(1, found);
}

TEST_HARNESS_MAIN
