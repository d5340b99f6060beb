/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * How the recorder, the profiler and the lock-order checker see the inline
 * paths. While one of them observes, each call makes a detour through the
 * library, which reports what happens around the very same code. Otherwise
 * the price is a load and a branch, and -DTUTEX_UNOBSERVED removes even that.
 *
 * Nothing here is for programs to call. To read a lock, skip these lines.
 */
#ifndef TUTEX_HOOK_H
#define TUTEX_HOOK_H

#include "base.h"

/* Compiled into programs, so the values are fixed. */
enum tutex_kind {
	TUTEX_KIND_WORD, /* no lock, but a word that is slept on */
	TUTEX_KIND_SPIN,
	TUTEX_KIND_FUTEX,
	TUTEX_KIND_HYBRID,
	TUTEX_KIND_MUTEX,
	TUTEX_KIND_SEMA,
	TUTEX_KIND_RDLOCK,
	TUTEX_KIND_WRLOCK,
	TUTEX_KIND_COND
};

/* `tutex order` sets this in a mutex's state, and in another lock's "sharing". Locks ignore it. */
#define TUTEX_SEEN 0x80000000U

extern __attribute__((visibility("default"))) bool tutex_has_observers;

#if defined(TUTEX_UNOBSERVED) || defined(TUTEX_INSTRUMENTED)
#define tutex_observed() false
#else
#define tutex_observed() tutex_unlikely(tutex_has_observers)
#endif

/* The detours. The first two return 0 with the lock taken. */
TUTEX_API int tutex_detour_try(void *lock, enum tutex_kind kind) __attribute__((cold));
TUTEX_API int tutex_detour_lock(void *lock, enum tutex_kind kind, const struct timespec *deadline,
				unsigned int flags) __attribute__((cold));
TUTEX_API void tutex_detour_release(const void *lock, enum tutex_kind kind) __attribute__((cold));

#define tutex_observed_try(lock, kind) (!tutex_acquired(lock, tutex_detour_try(lock, kind)))

#define tutex_observed_lock(lock, kind, deadline, flags) \
	tutex_acquired(lock, tutex_detour_lock(lock, kind, deadline, flags))

/* This comes before the release, since afterwards @lock may be gone. */
#define tutex_hook_release(lock, kind) \
	(tutex_observed() ? tutex_detour_release(lock, kind) : (void)0)

#endif /* TUTEX_HOOK_H */
