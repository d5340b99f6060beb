// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A library to load after the preload. It acts as a glibc whose condition variables have their
 * flags in another place than the headers say, and exits with 7 if the preload knows one of them.
 */
#include <pthread.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

static void init_shared(pthread_cond_t *cond)
{
	memset(cond, 0, sizeof(pthread_cond_t));
	((uint32_t *)(cond + 1))[-1] = 1;
}

int pthread_cond_init(pthread_cond_t *cond, const pthread_condattr_t *attr)
{
	init_shared(cond);
	return 0;
}

int pthread_cond_signal(pthread_cond_t *cond)
{
	_exit(7);
}

static __attribute__((constructor)) void signal_a_shared_one(void)
{
	pthread_cond_t cond;

	init_shared(&cond);
	pthread_cond_signal(&cond); /* this goes to the preload first */
}
