// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The last of three users frees an object.
 * Verdict: exhaustive
 * -DREADS_AGAIN: use-after-free
 * -DRELAXED: use-after-free
 */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

struct object {
	atomic_int users;
	int value;
};

static struct object *object;

static void *user(void *arg)
{
	printf("%d\n", object->value);
#if defined(READS_AGAIN)
	object->users--;
	if (object->users == 0)
#elif defined(RELAXED)
	if (atomic_fetch_sub_explicit(&object->users, 1, memory_order_relaxed) == 1)
#else
	if (atomic_fetch_sub_explicit(&object->users, 1, memory_order_acq_rel) == 1)
#endif
		free(object);
	return NULL;
}

int main(void)
{
	pthread_t threads[3];

	object = calloc(1, sizeof(*object));
	object->users = 3;
	for (long i = 0; i < 3; i++)
		pthread_create(&threads[i], NULL, user, (void *)i);
	for (int i = 0; i < 3; i++)
		pthread_join(threads[i], NULL);
}
