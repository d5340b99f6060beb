// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A program that knows nothing of tutex, to record on glibc's locks and on a rung. */
#include <errno.h>
#include <semaphore.h>
#include <threads.h>

#include "../support/support.h"

static pthread_mutex_t a_mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t a_rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_spinlock_t a_spin;
static sem_t a_sema;
static pthread_mutex_t a_recursive = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static pthread_mutex_t a_checked = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static pthread_barrier_t a_barrier;
static mtx_t a_c11;
static cnd_t a_cond;

static long visit_mutex(void *unused)
{
	return pthread_mutex_lock(&a_mutex) ?: pthread_mutex_unlock(&a_mutex);
}

static long visit_rwlock(void *unused)
{
	return pthread_rwlock_rdlock(&a_rwlock) ?: pthread_rwlock_unlock(&a_rwlock);
}

static long visit_sema(void *unused)
{
	return sem_wait(&a_sema);
}

static void use_the_rest_alone(void)
{
	must(!pthread_mutex_lock(&a_recursive) && !pthread_mutex_lock(&a_recursive));
	must(!pthread_mutex_unlock(&a_recursive) && !pthread_mutex_unlock(&a_recursive));
	must(!pthread_mutex_lock(&a_checked) && pthread_mutex_lock(&a_checked) == EDEADLK);
	must(!pthread_mutex_unlock(&a_checked));

	must(!mtx_init(&a_c11, mtx_plain) && !cnd_init(&a_cond) && !mtx_lock(&a_c11));
	must(cnd_timedwait(&a_cond, &a_c11, &(struct timespec){ 1, 0 }) == thrd_timedout);
	must(!mtx_unlock(&a_c11));

	must(!pthread_barrier_init(&a_barrier, NULL, 1));
	pthread_barrier_wait(&a_barrier);
}

int main(void)
{
	long (*const visits[])(void *) = { visit_mutex, visit_rwlock, visit_sema };
	struct call calls[3];

	must(!pthread_spin_init(&a_spin, 0) && !sem_init(&a_sema, 0, 0));
	must(!pthread_spin_lock(&a_spin) && !pthread_spin_unlock(&a_spin));

	/* While there is still one thread, which the preload treats apart. */
	must(!pthread_mutex_lock(&a_mutex) && !pthread_rwlock_wrlock(&a_rwlock));
	for (int i = 0; i < 3; i++) {
		call_start(&calls[i], visits[i], NULL);
		must(eventually(__atomic_load_n(&calls[i].tid, __ATOMIC_RELAXED) &&
				is_asleep(calls[i].tid)));
	}

	must(!pthread_mutex_unlock(&a_mutex) && !pthread_rwlock_unlock(&a_rwlock));
	must(!sem_post(&a_sema));
	for (int i = 0; i < 3; i++)
		must(!call_finish(&calls[i]));
	use_the_rest_alone();
	return 0;
}
