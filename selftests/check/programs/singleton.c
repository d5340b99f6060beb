// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Double-checked locking.
 * Verdict: exhaustive
 * -DRELAXED: data-race
 * -DNO_SECOND_CHECK: crash
 */
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#ifdef RELAXED
#define PUBLISH memory_order_relaxed
#else
#define PUBLISH memory_order_release
#endif

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int *_Atomic instance;
static int made;

static void *user(void *arg)
{
	int *object = atomic_load_explicit(&instance, memory_order_acquire);

	if (!object) {
		pthread_mutex_lock(&mutex);
#ifndef NO_SECOND_CHECK
		object = atomic_load_explicit(&instance, memory_order_relaxed);
#endif
		if (!object) {
			object = malloc(sizeof(*object));
			*object = ++made;
			atomic_store_explicit(&instance, object, PUBLISH);
		}
		pthread_mutex_unlock(&mutex);
	}
	assert(*object == 1);
	return NULL;
}

int main(void)
{
	pthread_t threads[3];

	for (long i = 0; i < 3; i++)
		pthread_create(&threads[i], NULL, user, (void *)i);
	for (int i = 0; i < 3; i++)
		pthread_join(threads[i], NULL);
}
