// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * One poll() waits for a socket and for a word in memory. The loop answers a
 * client until the word says to stop. A watch needs the module:
 *
 *     scripts/vm -- build/examples/event_loop
 */
#include <errno.h>
#include <error.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/socket.h>
#include <tutex.h>
#include <unistd.h>

static int sockets[2]; /* the server's end, and the client's */
static atomic_uint stop;

static void *client(void *unused)
{
	for (int number = 1, square; number <= 3; number++) {
		if (write(sockets[1], &number, sizeof(number)) < 0 ||
		    read(sockets[1], &square, sizeof(square)) < 0)
			error(1, errno, "cannot ask");
		printf("socket: %d squared is %d\n", number, square);
	}

	/* An ordinary wake: the waker does not know that its waiter is a descriptor. */
	stop = 1;
	tutex_wake(&stop, 1, 0);
	return NULL;
}

static void answer(void)
{
	int number;

	if (read(sockets[0], &number, sizeof(number)) < 0)
		error(1, errno, "cannot read the question");
	number *= number;
	if (write(sockets[0], &number, sizeof(number)) < 0)
		error(1, errno, "cannot reply");
}

static void serve(int watch)
{
	struct pollfd events[] = {
		{ .fd = sockets[0], .events = POLLIN },
		{ .fd = watch, .events = POLLIN },
	};
	int err;

	/* Arming compares the word as a wait does, so no change before the poll is missed. */
	while (!(err = tutex_watch_arm(watch, &stop, 0, 0))) {
		if (poll(events, 2, -1) > 0 && events[0].revents)
			answer();
	}
	if (err != -EAGAIN)
		error(1, -err, "cannot watch the word");
	puts("word: told to stop");
}

int main(void)
{
	int watch = tutex_watch_open();
	pthread_t thread;

	if (watch < 0)
		error(1, -watch, "this needs the module: cannot open a watch");
	if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, sockets))
		error(1, errno, "cannot make the sockets");
	if (pthread_create(&thread, NULL, client, NULL))
		error(1, 0, "cannot start a thread");

	serve(watch);
	pthread_join(thread, NULL);
}
