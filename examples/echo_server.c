// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * An echo server with a fiber for each connection, and a hundred clients that
 * try it. A fiber that waits for its socket leaves its thread to the others.
 */
#include <errno.h>
#include <error.h>
#include <netinet/in.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <tutex.h>
#include <unistd.h>

#define CLIENTS 100

static void *serve(void *connection)
{
	int fd = (int)(intptr_t)connection;
	char data[256];
	ssize_t size;

	do {
		tutex_fiber_wait_fd(fd, POLLIN, NULL, 0);
		size = read(fd, data, sizeof(data));
	} while (size > 0 && tutex_fiber_wait_fd(fd, POLLOUT, NULL, 0) > 0 &&
		 send(fd, data, size, MSG_NOSIGNAL) == size);
	close(fd);
	return NULL;
}

static void *accept_clients(void *listener)
{
	for (int i = 0; i < CLIENTS; i++) {
		intptr_t fd;

		tutex_fiber_wait_fd(*(int *)listener, POLLIN, NULL, 0);
		fd = accept4(*(int *)listener, NULL, NULL, SOCK_NONBLOCK);
		if (fd < 0 || tutex_fiber_spawn(NULL, "connection", serve, (void *)fd))
			error(1, 0, "cannot serve a client");
	}
	return NULL;
}

int main(void)
{
	struct sockaddr_in address = { .sin_family = AF_INET,
				       .sin_addr = { htonl(INADDR_LOOPBACK) } };
	struct sockaddr *name = (struct sockaddr *)&address;
	socklen_t length = sizeof(address);
	int listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0), clients[CLIENTS],
	    echoed = 0;

	if (bind(listener, name, length) || listen(listener, CLIENTS) ||
	    getsockname(listener, name, &length))
		error(1, errno, "cannot listen");
	if (tutex_fiber_spawn(NULL, "listener", accept_clients, &listener))
		error(1, 0, "cannot start a fiber");

	for (int i = 0; i < CLIENTS; i++) {
		clients[i] = socket(AF_INET, SOCK_STREAM, 0);
		if (connect(clients[i], name, length))
			error(1, errno, "cannot connect");
	}
	for (int i = 0; i < CLIENTS; i++) {
		char reply[6] = "";

		echoed += write(clients[i], "hello", 5) == 5 &&
			  recv(clients[i], reply, 5, MSG_WAITALL) == 5 && !strcmp(reply, "hello");
		close(clients[i]);
	}
	tutex_fiber_stop_workers();
	printf("%d clients got their echo\n", echoed);
}
