// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A one-shot event on futex(2), and a count under libtutex's mutex.
 * Verdict: bounded
 * -DWAKES_FIRST: lost-wakeup
 * -DIF_FOR_WHILE: data-race
 */
#include <assert.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <tutex.h>
#include <unistd.h>

static atomic_int event;
static tutex_mutex_t mutex;
static int message, heard;

static void *listener(void *arg)
{
#ifdef IF_FOR_WHILE
	if (!event)
#else
	while (!event)
#endif
		syscall(SYS_futex, &event, FUTEX_WAIT_PRIVATE, 0, NULL);
	tutex_mutex_lock(&mutex);
	heard += message;
	tutex_mutex_unlock(&mutex);
	return NULL;
}

static void *speaker(void *arg)
{
	message = 1;
#ifndef WAKES_FIRST
	event = 1;
#endif
	syscall(SYS_futex, &event, FUTEX_WAKE_PRIVATE, 2);
	event = 1;
	return NULL;
}

int main(void)
{
	pthread_t threads[3];

	pthread_create(&threads[0], NULL, listener, NULL);
	pthread_create(&threads[1], NULL, listener, NULL);
	pthread_create(&threads[2], NULL, speaker, NULL);
	for (int i = 0; i < 3; i++)
		pthread_join(threads[i], NULL);
	assert(heard == 2);
}
