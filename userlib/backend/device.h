/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The device backend. Errors are negative errno values. */
#ifndef TUTEX_DEVICE_H
#define TUTEX_DEVICE_H

/* Open the process's descriptor. Returns NULL, or a message with the problem and its fix. */
const char *tutex_device_connect(void);
int tutex_device_call(unsigned int command, void *args);

/* For a call that needs a descriptor of its own. */
int tutex_device_open(void);
int tutex_device_ioctl(int fd, unsigned int command, void *args);

#endif /* TUTEX_DEVICE_H */
