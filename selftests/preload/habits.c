// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What programs get up to: closing everything, forking among waiters, locking in malloc. */
#include <fcntl.h>
#include <sys/resource.h>

#include "common.h"

#define FILES 100
#define HEADER 16

/* A malloc of our own, which the dynamic linker and glibc use too. It never frees. */

static pthread_mutex_t heap_mutex = PTHREAD_MUTEX_INITIALIZER;
static char heap[16 << 20] __attribute__((aligned(HEADER)));
static size_t heap_used;
static long allocations;

void *malloc(size_t size)
{
	char *block;

	pthread_mutex_lock(&heap_mutex);
	block = heap + heap_used;
	heap_used += HEADER + (size + HEADER - 1) / HEADER * HEADER;
	must(heap_used <= sizeof(heap));
	add_slowly(&allocations);
	pthread_mutex_unlock(&heap_mutex);

	memcpy(block, &size, sizeof(size));
	return block + HEADER;
}

void free(void *ptr)
{
}

/* Called through this, it is not optimised away or into calloc(). */
static void *(*volatile allocate)(size_t size) = malloc;

void *calloc(size_t nmemb, size_t size)
{
	return allocate(nmemb * size);
}

void *realloc(void *ptr, size_t size)
{
	size_t old = ptr ? *(size_t *)((char *)ptr - HEADER) : 0;
	void *block = allocate(size);

	return old ? memcpy(block, ptr, old < size ? old : size) : block;
}

static long allocate_many(void *unused)
{
	for (int i = 0; i < ROUNDS; i++)
		allocate(1);
	return 0;
}

TEST(locks_inside_malloc)
{
	long before = allocations;

	in_four_threads(allocate_many, NULL);
	EXPECT_LE(before + 4 * ROUNDS, allocations);
}

static long play_a_game(void *unused)
{
	struct game game = { .mutex = PTHREAD_MUTEX_INITIALIZER };
	struct call other;

	call_start(&other, play, &game);
	return play(&game) || call_finish(&other);
}

/* This runs before any library's constructor, glibc's included. */
static pthread_mutex_t early_mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

static void lock_early(void)
{
	must(!pthread_mutex_lock(&early_mutex));
}

static void (*const earliest)(void) __attribute__((used, section(".preinit_array"))) = lock_early;
static long early_game = -1;

static __attribute__((constructor)) void play_early(void)
{
	early_game = pthread_mutex_unlock(&early_mutex) ?: play_a_game(NULL);
}

TEST(locks_in_constructors)
{
	EXPECT_EQ(0, early_game);
}

TEST(closing_every_descriptor_and_reusing_the_numbers)
{
	int files[FILES];

	ASSERT_EQ(0, play_a_game(NULL));
	closefrom(STDERR_FILENO + 1);
	for (int i = 0; i < FILES; i++) {
		files[i] = memfd_create("mine", 0);
		ASSERT_EQ(STDERR_FILENO + 1 + i, files[i]);
		ASSERT_EQ(4, write(files[i], "mine", 4));
	}

	ASSERT_EQ(0, play_a_game(NULL));
	for (int i = 0; i < FILES; i++) {
		char text[8] = "";

		ASSERT_EQ(4, lseek(files[i], 0, SEEK_CUR));
		ASSERT_EQ(4, pread(files[i], text, sizeof(text), 0));
		ASSERT_STREQ("mine", text);
	}
}

TEST(closing_every_descriptor_and_allowing_no_more)
{
	const struct rlimit none = { STDERR_FILENO + 1, STDERR_FILENO + 1 };

	closefrom(STDERR_FILENO + 1);
	ASSERT_EQ(0, setrlimit(RLIMIT_NOFILE, &none));
	EXPECT_EQ(0, play_a_game(NULL));
}

static pthread_mutex_t contended = PTHREAD_MUTEX_INITIALIZER;

static long lock_and_unlock(void *mutex)
{
	return pthread_mutex_lock(mutex) ?: pthread_mutex_unlock(mutex);
}

static long play_alone_and_in_company(void *unused)
{
	/* As a handler from pthread_atfork() does. */
	pthread_mutex_unlock(&contended);
	in_four_threads(lock_and_unlock, &contended);
	return play_a_game(NULL);
}

TEST(forking_while_threads_wait)
{
	bool spins = rung() && !strcmp(rung(), "spin");
	struct call waiters[2];

	pthread_mutex_lock(&contended);
	for (int i = 0; i < 2; i++)
		(spins ? call_start : call_until_asleep)(&waiters[i], lock_and_unlock, &contended);

	EXPECT_EQ(0, child_finish(child_start(play_alone_and_in_company, NULL)));
	pthread_mutex_unlock(&contended);
	EXPECT_EQ(0, call_finish(&waiters[0]) || call_finish(&waiters[1]));
}

static pthread_mutex_t checked = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;

static void unlock_at_exit(void)
{
	_exit(pthread_mutex_unlock(&checked));
}

static long lock_and_end_main_thread(void *unused)
{
	must(!pthread_mutex_lock(&checked) && !atexit(unlock_at_exit));
	pthread_exit(NULL);
}

TEST(unlocking_in_an_exit_handler_after_the_last_thread_has_ended)
{
	EXPECT_EQ(0, child_finish(child_start(lock_and_end_main_thread, NULL)));
}

TEST_HARNESS_MAIN
