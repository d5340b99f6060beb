// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A flag under libtutex's mutex and condition variable, released with a signal. */
#include <stdbool.h>
#include <tutex.h>

struct lock {
	tutex_mutex_t mutex;
	tutex_cond_t freed;
	bool held;
};

void lock(struct lock *l)
{
	tutex_mutex_lock(&l->mutex);
	while (l->held)
		tutex_cond_wait(&l->freed, &l->mutex);
	l->held = true;
	tutex_mutex_unlock(&l->mutex);
}

void unlock(struct lock *l)
{
	tutex_mutex_lock(&l->mutex);
	l->held = false;
	tutex_cond_signal(&l->freed);
	tutex_mutex_unlock(&l->mutex);
}
