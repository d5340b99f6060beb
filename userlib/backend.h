/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The seam through which the library sleeps and wakes. Its language is the
 * module's: an ioctl number and that ioctl's arguments. The device backend
 * passes them on; the linux backend acts them out with futex(2).
 */
#ifndef TUTEX_BACKEND_H
#define TUTEX_BACKEND_H

#include <tutex/base.h>

/* Stored in shared locks, so the values are fixed. */
enum tutex_backend {
	TUTEX_BACKEND_DEVICE = 1,
	TUTEX_BACKEND_LINUX = 2
};

enum tutex_backend tutex_backend(void);
int tutex_call(unsigned int command, void *args);

/* Count a system call that sleeps or wakes, for tutex_kernel_entries(). */
void tutex_count_kernel_entry(void);

/* What a shared lock records when it is set up. A private one has 0. */
static inline uint32_t tutex_sharing(void)
{
	return tutex_backend();
}

/* The flags for calls on a lock that recorded @sharing. */
static inline unsigned int tutex_sharing_flags(uint32_t sharing)
{
	if (!sharing)
		return 0;
	if (sharing != tutex_sharing())
		tutex_die(
			"this shared lock was set up on another backend: give every process that uses it the same TUTEX_BACKEND");
	return TUTEX_SHARED;
}

/* device.c */
int tutex_device_open(void);
const char *tutex_device_connect(void);
int tutex_device_call(unsigned int command, void *args);
int tutex_device_ioctl(int fd, unsigned int command, void *args);

/* linux.c */
int tutex_linux_call(unsigned int command, void *args);

#endif /* TUTEX_BACKEND_H */
