// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* C11's <threads.h>. glibc's versions would call its own pthread functions, and not ours. */
#include "../glibc.h"
#include "../next.h"

INTERPOSE int mtx_init(mtx_t *mutex, int type)
{
	pthread_mutexattr_t attr;

	pthread_mutexattr_init(&attr);
	if ((type & ~mtx_timed) == mtx_recursive)
		pthread_mutexattr_settype(&attr, PTHREAD_MUTEX_RECURSIVE);
	return c11_result(pthread_mutex_init((pthread_mutex_t *)mutex, &attr));
}

INTERPOSE void mtx_destroy(mtx_t *mutex)
{
	pthread_mutex_destroy((pthread_mutex_t *)mutex);
}

INTERPOSE int mtx_lock(mtx_t *mutex)
{
	return c11_result(pthread_mutex_lock((pthread_mutex_t *)mutex));
}

INTERPOSE int mtx_timedlock(mtx_t *mutex, const struct timespec *time_point)
{
	return c11_result(pthread_mutex_timedlock((pthread_mutex_t *)mutex, time_point));
}

INTERPOSE int mtx_trylock(mtx_t *mutex)
{
	return c11_result(pthread_mutex_trylock((pthread_mutex_t *)mutex));
}

INTERPOSE int mtx_unlock(mtx_t *mutex)
{
	return c11_result(pthread_mutex_unlock((pthread_mutex_t *)mutex));
}

INTERPOSE int cnd_init(cnd_t *cond)
{
	return c11_result(pthread_cond_init((pthread_cond_t *)cond, NULL));
}

INTERPOSE void cnd_destroy(cnd_t *cond)
{
	pthread_cond_destroy((pthread_cond_t *)cond);
}

INTERPOSE int cnd_signal(cnd_t *cond)
{
	return c11_result(pthread_cond_signal((pthread_cond_t *)cond));
}

INTERPOSE int cnd_broadcast(cnd_t *cond)
{
	return c11_result(pthread_cond_broadcast((pthread_cond_t *)cond));
}

INTERPOSE int cnd_wait(cnd_t *cond, mtx_t *mutex)
{
	return c11_result(pthread_cond_wait((pthread_cond_t *)cond, (pthread_mutex_t *)mutex));
}

INTERPOSE int cnd_timedwait(cnd_t *cond, mtx_t *mutex, const struct timespec *time_point)
{
	return c11_result(pthread_cond_timedwait((pthread_cond_t *)cond, (pthread_mutex_t *)mutex,
						 time_point));
}
