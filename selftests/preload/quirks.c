// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What POSIX does not promise, but glibc does and programs rely on. */
#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <semaphore.h>
#include <setjmp.h>

#include "common.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t cond = PTHREAD_COND_INITIALIZER;
static sem_t sem;
static bool waiting, ready;

/* Programs that wrap these functions find the next definition by its name and version. */
TEST(every_version_of_a_function_is_in_one_library)
{
	static const char *const names[] = {
		"pthread_mutex_lock",
		"__pthread_mutex_unlock",
		"pthread_mutex_trylock",
		"pthread_cond_wait",
		"pthread_cond_clockwait",
		"pthread_cond_broadcast",
		"mtx_lock",
		"cnd_wait",
	};
	static const char *const versions[] = { "GLIBC_2.2.5", "GLIBC_2.3.2", "GLIBC_2.17",
						"GLIBC_2.28",  "GLIBC_2.30",  "GLIBC_2.34" };
	Dl_info expected, found;

	ASSERT_TRUE(dladdr(dlsym(RTLD_NEXT, "pthread_mutex_lock"), &expected));
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		int definitions = 0;

		for (size_t j = 0; j < ARRAY_SIZE(versions); j++) {
			void *address = dlvsym(RTLD_NEXT, names[i], versions[j]);

			if (!address || !dladdr(address, &found))
				continue;
			definitions++;
			EXPECT_STREQ(expected.dli_fname, found.dli_fname);
		}
		EXPECT_LE(1, definitions);
	}
}

static long wait_until_ready(void *unused)
{
	int err = pthread_mutex_lock(&mutex);

	waiting = true;
	while (!err && !ready)
		err = pthread_cond_wait(&cond, &mutex);
	return err ?: pthread_mutex_unlock(&mutex);
}

static bool has_begun_to_wait(void)
{
	bool result;

	pthread_mutex_lock(&mutex);
	result = waiting;
	pthread_mutex_unlock(&mutex);
	return result;
}

TEST(a_mutex_that_a_condition_wait_needs_cannot_be_destroyed)
{
	struct call call;

	call_start(&call, wait_until_ready, NULL);
	ASSERT_TRUE(eventually(has_begun_to_wait()));
	ASSERT_EQ(EBUSY, pthread_mutex_destroy(&mutex));

	pthread_mutex_lock(&mutex);
	ready = true;
	pthread_cond_signal(&cond);
	pthread_mutex_unlock(&mutex);
	EXPECT_EQ(0, call_finish(&call));
	EXPECT_EQ(0, pthread_mutex_destroy(&mutex));
}

TEST(a_debugger_can_read_the_owner_and_the_count)
{
	for (int type = PTHREAD_MUTEX_NORMAL; type <= PTHREAD_MUTEX_ADAPTIVE_NP; type++) {
		init_mutex(&mutex, type, false, false, PTHREAD_PRIO_NONE);
		ASSERT_EQ(0, pthread_mutex_lock(&mutex));
		EXPECT_EQ(gettid(), mutex.__data.__owner);
		if (type == PTHREAD_MUTEX_RECURSIVE)
			EXPECT_EQ(1, mutex.__data.__count);
		ASSERT_EQ(0, pthread_mutex_unlock(&mutex));
		EXPECT_EQ(0, mutex.__data.__owner);
	}
}

TEST(unlocking_a_free_rwlock)
{
	pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;

	EXPECT_EQ(0, pthread_rwlock_unlock(&rwlock));
}

static long wait_for_post(void *unused)
{
	return sem_wait(&sem);
}

/* As Python's ctypes does. */
TEST(posting_through_a_handle_on_libc)
{
	typeof(sem_post) *post = dlsym(dlopen(LIBC_SO, RTLD_NOW), "sem_post");
	struct call call;

	sem_init(&sem, false, 0);
	call_until_asleep(&call, wait_for_post, NULL);
	ASSERT_EQ(0, post(&sem));
	EXPECT_EQ(0, call_finish(&call));
}

TEST(a_wait_that_succeeds_keeps_errno)
{
	struct call call;

	sem_init(&sem, false, 1);
	call_until_asleep(&call, wait_until_ready, NULL); /* now there are two threads */
	errno = EDOM;
	ASSERT_EQ(0, sem_wait(&sem) || pthread_mutex_lock(&mutex));
	ASSERT_EQ(ETIMEDOUT, pthread_cond_timedwait(&cond, &mutex, &long_ago));
	EXPECT_EQ(EDOM, errno);
}

/* Leaving a wait from a signal handler */

static sigjmp_buf escape;

static void jump_out(int signal)
{
	siglongjmp(escape, 1);
}

static __attribute__((noinline)) void overwrite_the_stack(void)
{
	char bytes[4 * PAGE];

	explicit_bzero(bytes, sizeof(bytes));
}

static long wait_then_exit(void *on_the_semaphore)
{
	if (!sigsetjmp(escape, true))
		(on_the_semaphore ? wait_for_post : wait_until_ready)(NULL);
	overwrite_the_stack();
	pthread_exit(NULL); /* this runs any cleanup handler that the wait left behind */
}

TEST(jumping_out_of_a_wait_and_ending_the_thread)
{
	void *const choices[] = { &sem, NULL };

	sem_init(&sem, false, 0);
	signal(SIGUSR1, jump_out);
	for (size_t i = 0; i < ARRAY_SIZE(choices); i++) {
		struct call call;

		call_until_asleep(&call, wait_then_exit, choices[i]);
		pthread_kill(call.thread, SIGUSR1);
		EXPECT_EQ(0, pthread_join(call.thread, NULL));
	}
}

TEST_HARNESS_MAIN
