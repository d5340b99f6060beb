// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The device with no library: one thread sleeps on a word, and another wakes it.
 * This needs the module:
 *
 *     scripts/vm -- build/examples/raw_ioctl
 */
#include <errno.h>
#include <error.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <tutex/abi.h>

static int device;
static atomic_uint ready;

static void *await_ready(void *unused)
{
	struct tutex_wait_args wait = {
		.word = (uintptr_t)&ready,
		.expected = 0,
		.bitset = TUTEX_BITSET_ANY,
	};

	/* EAGAIN means that the word changed before we could sleep. */
	while (!ready) {
		if (ioctl(device, TUTEX_IOC_WAIT, &wait) && errno != EAGAIN && errno != EINTR)
			error(1, errno, "cannot wait");
	}
	return NULL;
}

int main(void)
{
	struct tutex_word_args word = { .word = (uintptr_t)&ready };
	pthread_t sleeper;

	device = open(TUTEX_DEVICE_PATH, O_RDONLY | O_CLOEXEC);
	if (device < 0)
		error(1, errno, "this needs the module: cannot open " TUTEX_DEVICE_PATH);
	if (pthread_create(&sleeper, NULL, await_ready, NULL))
		error(1, 0, "cannot start a thread");

	/* Only for this demonstration: a real waker need not wait for its sleeper. */
	while (ioctl(device, TUTEX_IOC_WAITERS, &word) == 0)
		sched_yield();

	/* The word first, and then the wake. */
	ready = 1;
	printf("woke %d thread\n", ioctl(device, TUTEX_IOC_WAKE_ONE, &ready));
	pthread_join(sleeper, NULL);
}
