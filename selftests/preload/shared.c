// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Process-shared objects, used together with a process that has no preload library. */
#include <semaphore.h>

#include "common.h"

struct everything {
	struct game game;
	pthread_rwlock_t rwlock;
	pthread_spinlock_t spin;
	sem_t sem;
	long under_rwlock, under_spin, under_sem;
};

static long use_everything(struct everything *all)
{
	play(&all->game);
	for (int i = 0; i < ROUNDS; i++) {
		pthread_rwlock_wrlock(&all->rwlock);
		add_slowly(&all->under_rwlock);
		pthread_rwlock_unlock(&all->rwlock);
		pthread_spin_lock(&all->spin);
		add_slowly(&all->under_spin);
		pthread_spin_unlock(&all->spin);
		sem_wait(&all->sem);
		add_slowly(&all->under_sem);
		sem_post(&all->sem);
	}
	return 0;
}

static void init_everything(struct everything *all)
{
	init_mutex(&all->game.mutex, PTHREAD_MUTEX_NORMAL, true, false, PTHREAD_PRIO_NONE);
	init_cond(&all->game.cond, true, CLOCK_REALTIME);
	init_rwlock(&all->rwlock, true, PTHREAD_RWLOCK_DEFAULT_NP);
	pthread_spin_init(&all->spin, PTHREAD_PROCESS_SHARED);
	sem_init(&all->sem, true, 1);
}

static int be_other(const char *role, int fd)
{
	struct everything *all = map_file(fd);

	if (!strcmp(role, "use"))
		return use_everything(all);
	init_everything(all);
	return 0;
}

/* Start this program again, with an empty environment. */
static pid_t start_other(const char *role, int id)
{
	pid_t child = fork();
	char number[16];

	must(child >= 0);
	if (child)
		return child;

	snprintf(number, sizeof(number), "%d", id);
	syscall(SYS_execve, "/proc/self/exe", (const char *[]){ "other", role, number, NULL },
		(char *[]){ NULL });
	_exit(1);
}

static bool shares_everything(struct everything *all, int fd)
{
	pid_t other = start_other("use", fd);

	use_everything(all);
	return !child_finish(other) && all->under_rwlock == 2 * ROUNDS &&
	       all->under_spin == 2 * ROUNDS && all->under_sem == 2 * ROUNDS;
}

TEST(another_process_uses_objects_that_we_set_up)
{
	int fd;
	struct everything *all = file_memory(&fd);

	init_everything(all);
	EXPECT_TRUE(shares_everything(all, fd));
}

TEST(we_use_objects_that_another_process_set_up)
{
	int fd;
	struct everything *all = file_memory(&fd);

	ASSERT_EQ(0, child_finish(start_other("init", fd)));
	EXPECT_TRUE(shares_everything(all, fd));
}

static long lock_and_unlock(void *mutex)
{
	return pthread_mutex_lock(mutex) ?: pthread_mutex_unlock(mutex);
}

TEST(a_killed_waiter_does_not_block_the_others)
{
	pthread_mutex_t *mutex = shared_memory(PAGE);
	pid_t waiters[3];

	init_mutex(mutex, PTHREAD_MUTEX_NORMAL, true, false, PTHREAD_PRIO_NONE);
	pthread_mutex_lock(mutex);
	for (int i = 0; i < 3; i++) {
		waiters[i] = child_start(lock_and_unlock, mutex);
		ASSERT_TRUE(eventually(is_asleep(waiters[i])));
	}
	kill(waiters[0], SIGKILL);
	child_finish(waiters[0]);
	pthread_mutex_unlock(mutex);
	EXPECT_EQ(0, child_finish(waiters[1]) || child_finish(waiters[2]));
}

int main(int argc, char **argv)
{
	if (!strcmp(argv[0], "other"))
		return be_other(argv[1], strtol(argv[2], NULL, 10));
	return test_harness_run(argc, argv);
}
