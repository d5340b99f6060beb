// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "channel.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#define HEADER_SIZE offsetof(struct frame, bytes)

bool write_all(int fd, const void *data, size_t length)
{
	const char *next = data;

	while (length) {
		ssize_t written = write(fd, next, length);

		if (written >= 0) {
			next += written;
			length -= written;
		} else if (errno == EAGAIN) {
			/* We may have inherited a non-blocking descriptor. */
			poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1);
		} else {
			return false;
		}
	}
	return true;
}

static bool read_all(int fd, void *data, size_t length)
{
	char *next = data;

	while (length) {
		ssize_t got = read(fd, next, length);

		if (got <= 0)
			return false;
		next += got;
		length -= got;
	}
	return true;
}

/* The frame goes out in one write, so that a signal handler may send one too. */
bool send_frame(int fd, enum frame_type type, const void *data, size_t length)
{
	struct frame frame;

	frame.type = type;
	frame.length = length;
	if (length)
		memcpy(frame.bytes, data, length);
	return write_all(fd, &frame, HEADER_SIZE + length);
}

bool receive_frame(int fd, struct frame *frame)
{
	return read_all(fd, frame, HEADER_SIZE) && frame->length <= FRAME_CAPACITY &&
	       read_all(fd, frame->bytes, frame->length);
}
