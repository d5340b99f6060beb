// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Transfers between two accounts, each with its own lock.
 * Verdict: exhaustive
 * -DCHECKS_EARLY: crash
 * -DNO_LOCK_ORDER: deadlock
 * -DRETURNS_LOCKED: deadlock
 */
#include <assert.h>
#include <pthread.h>
#include <stdbool.h>

static struct account {
	pthread_mutex_t lock;
	int balance;
} accounts[2] = { { PTHREAD_MUTEX_INITIALIZER, 100 }, { PTHREAD_MUTEX_INITIALIZER, 100 } };

static void transfer(struct account *from, struct account *to, int amount)
{
#ifdef NO_LOCK_ORDER
	struct account *first = from, *second = to;
#else
	struct account *first = from < to ? from : to, *second = from < to ? to : from;
#endif
	bool enough;

	pthread_mutex_lock(&first->lock);
	pthread_mutex_lock(&second->lock);
	enough = from->balance >= amount;
#ifdef RETURNS_LOCKED
	if (!enough)
		return;
#endif
#ifdef CHECKS_EARLY
	pthread_mutex_unlock(&second->lock);
	pthread_mutex_unlock(&first->lock);
	pthread_mutex_lock(&first->lock);
	pthread_mutex_lock(&second->lock);
#endif
	if (enough) {
		from->balance -= amount;
		to->balance += amount;
	}
	assert(from->balance >= 0);
	pthread_mutex_unlock(&second->lock);
	pthread_mutex_unlock(&first->lock);
}

static void *customer(void *arg)
{
	long from = (long)arg % 2;

	transfer(&accounts[from], &accounts[!from], 70);
	return NULL;
}

int main(void)
{
	pthread_t threads[3];

	for (long i = 0; i < 3; i++)
		pthread_create(&threads[i], NULL, customer, (void *)i);
	for (int i = 0; i < 3; i++)
		pthread_join(threads[i], NULL);
}
