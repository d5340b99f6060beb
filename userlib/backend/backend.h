/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The seam through which the library sleeps and wakes. Its language is the
 * module's: an ioctl number and that ioctl's arguments. The device backend
 * passes them on; the linux backend acts them out with futex(2).
 */
#ifndef TUTEX_BACKEND_H
#define TUTEX_BACKEND_H

#include <tutex/hook.h>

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

/* Among a release's flags: the lock is shared, but its waiters sleep on the other backend. */
#define TUTEX_OTHER_BACKEND 0x80000000U

/* The flags for releasing a lock that recorded @sharing. */
static inline unsigned int tutex_release_flags(uint32_t sharing)
{
	sharing &= ~TUTEX_SEEN;
	if (!sharing)
		return 0;
	return sharing == tutex_sharing() ? TUTEX_SHARED : TUTEX_OTHER_BACKEND;
}

void tutex_die_of_other_backend(void) __attribute__((noreturn));

/* The flags for waiting on it. */
static inline unsigned int tutex_sharing_flags(uint32_t sharing)
{
	unsigned int flags = tutex_release_flags(sharing);

	if (flags & TUTEX_OTHER_BACKEND)
		tutex_die_of_other_backend();
	return flags;
}

/* Make one last call there, so that our mistake strands nobody, and then abort. */
void tutex_call_other_backend(unsigned int command, void *args) __attribute__((noreturn));

/* device.c */
int tutex_device_open(void);
const char *tutex_device_connect(void);
const struct tutex_hints *tutex_device_map_hints(void);
int tutex_device_call(unsigned int command, void *args);
int tutex_device_ioctl(int fd, unsigned int command, void *args);

/* linux.c */
int tutex_linux_call(unsigned int command, void *args);

#endif /* TUTEX_BACKEND_H */
