/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The link between scripts/vm and the guest's first process: typed frames on one virtio serial
 * port. Frames arrive in order, so all the output has arrived before the result does.
 */
#ifndef VM_CHANNEL_H
#define VM_CHANNEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/ioctl.h>

enum frame_type {
	/* From the guest. */
	FRAME_BOOTED, /* The guest awaits FRAME_START. */
	FRAME_STDOUT,
	FRAME_STDERR,
	FRAME_TERMINAL, /* What the command wrote to its terminal. */
	FRAME_WANT_INPUT, /* The host may send one FRAME_INPUT. */
	FRAME_EXITED, /* The result: one byte, the command's exit status. */
	FRAME_FAILED, /* The result: text that says what went wrong. */

	/* From the host. */
	FRAME_START, /* A struct streams. */
	FRAME_INPUT, /* Standard input. An empty frame ends it. */
	FRAME_RESIZE, /* A struct winsize. */
	FRAME_TIME_UP, /* The guest should log what is stuck, and fail. */
};

/* Which of the command's standard streams are a terminal, and its size. */
struct streams {
	bool is_terminal[3];
	struct winsize size;
};

#define FRAME_CAPACITY 32000

struct frame {
	uint32_t type;
	uint32_t length;
	union {
		char bytes[FRAME_CAPACITY];
		struct streams streams;
		struct winsize size;
	};
};

/* Each of these blocks until it is done, and returns false if the other end has gone. */
bool write_all(int fd, const void *data, size_t length);
bool send_frame(int fd, enum frame_type type, const void *data, size_t length);
bool receive_frame(int fd, struct frame *frame);

#endif
