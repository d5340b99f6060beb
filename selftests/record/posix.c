// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A program that knows nothing of tutex, to record under the preload. */
#include <semaphore.h>

#include "../support/support.h"

static pthread_mutex_t a_mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t a_rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_spinlock_t a_spin;
static sem_t a_sema;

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
	return 0;
}
