// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Hangs on libtutex's locks, in "threads" or in "fibers". */
#include <pthread.h>
#include <stdint.h>
#include <string.h>
#include <sys/prctl.h>
#include <tutex.h>
#include <tutex/fiber.h>
#include <unistd.h>

static struct account {
	long balance;
	tutex_mutex_t lock;
} accounts[3];

static tutex_sema_t first_taken, second_allowed, tickets;
static tutex_mutex_t guard;
static tutex_cond_t jobs_ready;
static tutex_rwlock_t catalog;
static tutex_futex_t plain;
static bool on_fibers;

static __attribute__((noinline)) void transfer(struct account *from, struct account *to)
{
	tutex_mutex_lock(&from->lock);
	tutex_sema_release(&first_taken);
	tutex_sema_acquire(&second_allowed);
	tutex_mutex_lock(&to->lock); /* the second lock */
	to->balance += from->balance;
	tutex_mutex_unlock(&to->lock);
	tutex_mutex_unlock(&from->lock);
}

static void *teller(void *number)
{
	transfer(&accounts[(intptr_t)number], &accounts[((intptr_t)number + 1) % 3]);
	return NULL;
}

static void *await_job(void *unused)
{
	tutex_mutex_lock(&guard);
	for (;;)
		tutex_cond_wait(&jobs_ready, &guard);
	return NULL;
}

static void *await_ticket(void *unused)
{
	tutex_sema_acquire(&tickets);
	return NULL;
}

static void *read_catalog(void *unused)
{
	tutex_rwlock_rdlock(&catalog);
	return NULL;
}

static void *take_plain(void *unused)
{
	tutex_futex_lock(&plain);
	return NULL;
}

static void start(void *(*function)(void *), intptr_t argument, const char *name)
{
	pthread_t thread;

	if (on_fibers)
		tutex_fiber_spawn(NULL, name, function, (void *)argument);
	else if (!pthread_create(&thread, NULL, function, (void *)argument))
		pthread_setname_np(thread, name);
}

static __attribute__((noinline)) void start_tellers(void)
{
	start(teller, 0, "ann");
	start(teller, 1, "bob");
	start(teller, 2, "cy");
	for (int i = 0; i < 3; i++)
		tutex_sema_acquire(&first_taken);
	for (int i = 0; i < 3; i++)
		tutex_sema_release(&second_allowed);
}

int main(int argc, char **argv)
{
	prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
	on_fibers = !strcmp(argv[1], "fibers");
	start_tellers();

	tutex_rwlock_wrlock(&catalog);
	tutex_futex_lock(&plain);
	start(read_catalog, 0, "reader");
	start(read_catalog, 0, "reader");
	start(take_plain, 0, "taker");
	start(await_job, 0, "pool");
	start(await_ticket, 0, "queue");
	pause();
	tutex_futex_unlock(&plain);
	tutex_rwlock_wrunlock(&catalog);
	return 0;
}
