// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* POSIX locks for the file under test. They are built on libtutex, and explored with it. */
#include <errno.h>
#include <tutex.h>

int __wrap_pthread_mutex_lock(tutex_futex_t *mutex)
{
	tutex_futex_lock(mutex);
	return 0;
}

int __wrap_pthread_mutex_trylock(tutex_futex_t *mutex)
{
	return tutex_futex_trylock(mutex) ? 0 : EBUSY;
}

int __wrap_pthread_mutex_unlock(tutex_futex_t *mutex)
{
	tutex_futex_unlock(mutex);
	return 0;
}

int __wrap_pthread_cond_wait(uint32_t *sequence, tutex_futex_t *mutex)
{
	uint32_t seen = tutex_peek(sequence);

	tutex_futex_unlock(mutex);
	tutex_wait(sequence, seen, NULL, 0);
	tutex_futex_lock(mutex);
	return 0;
}

static int advance(uint32_t *sequence, int count)
{
	__atomic_fetch_add(sequence, 1, __ATOMIC_RELAXED);
	tutex_wake(sequence, count, 0);
	return 0;
}

int __wrap_pthread_cond_signal(uint32_t *sequence)
{
	return advance(sequence, 1);
}

int __wrap_pthread_cond_broadcast(uint32_t *sequence)
{
	return advance(sequence, TUTEX_WAKE_ALL);
}
