// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A pool of workers with a queue of tasks, and a shutdown.
 * Verdict: bounded
 * -DSIGNAL_ONE: lost-wakeup
 * -DDROPS_TASKS: crash
 * -DFREES_EARLY: use-after-free
 */
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

struct task {
	int number;
	struct task *next;
};

static struct {
	pthread_mutex_t lock;
	pthread_cond_t work;
	struct task *head;
	bool stop;
} pool = { .lock = PTHREAD_MUTEX_INITIALIZER, .work = PTHREAD_COND_INITIALIZER };
static atomic_int sum;

static struct task *next_task(void)
{
	struct task *task;

	pthread_mutex_lock(&pool.lock);
	while (!pool.head && !pool.stop)
		pthread_cond_wait(&pool.work, &pool.lock);
	task = pool.head;
#ifdef DROPS_TASKS
	if (pool.stop)
		task = NULL;
#endif
	if (task)
		pool.head = task->next;
	pthread_mutex_unlock(&pool.lock);
	return task;
}

static void *worker(void *arg)
{
	for (struct task *task; (task = next_task()); free(task))
		sum += task->number;
	return NULL;
}

int main(void)
{
	pthread_t workers[2];

	for (int i = 0; i < 2; i++)
		pthread_create(&workers[i], NULL, worker, NULL);
	for (int i = 1; i <= 2; i++) {
		struct task *task = malloc(sizeof(*task));

		pthread_mutex_lock(&pool.lock);
		*task = (struct task){ i, pool.head };
		pool.head = task;
		pthread_cond_signal(&pool.work);
		pthread_mutex_unlock(&pool.lock);
#ifdef FREES_EARLY
		free(task);
#endif
	}

	pthread_mutex_lock(&pool.lock);
	pool.stop = true;
#ifdef SIGNAL_ONE
	pthread_cond_signal(&pool.work);
#else
	pthread_cond_broadcast(&pool.work);
#endif
	pthread_mutex_unlock(&pool.lock);
	for (int i = 0; i < 2; i++)
		pthread_join(workers[i], NULL);
	assert(sum == 3);
}
