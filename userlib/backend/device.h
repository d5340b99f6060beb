/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The device backend. Errors are negative errno values. */
#ifndef TUTEX_DEVICE_H
#define TUTEX_DEVICE_H

#include <tutex/base.h>

/*
 * A connection is the process's descriptor, inverted so that 0 means none. Its
 * high half counts reconnections, because a descriptor's number can be used again.
 */
#define tutex_connection_fd(connection) ((int)~(connection))
#define tutex_next_connection(stale, fd) ((((stale) >> 32) + 1) << 32 | (uint32_t) ~(fd))
#define TUTEX_GAVE_UP (1ULL << 63) /* none, and the process has moved to the linux backend */

int tutex_device_call(unsigned int command, void *args);

/* Put a new descriptor in place of the connection @stale, unless another thread does so first. */
int tutex_device_reconnect(uint64_t stale);

/* device_lost.c */
const char *tutex_device_explain(int err); /* a message with the problem and its fix */
bool tutex_device_recover(uint64_t stale); /* false if the process must use the linux backend */
void tutex_check_device_not_lost(void); /* abort if so: other processes still use the module */

/* For a call that needs a descriptor of its own. */
int tutex_device_open(void);
int tutex_device_ioctl(int fd, unsigned int command, void *args);

#endif /* TUTEX_DEVICE_H */
