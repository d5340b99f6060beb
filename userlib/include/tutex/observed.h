/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the wrappers in hook.h are made of. Nothing here is for programs to call. */
#ifndef TUTEX_OBSERVED_H
#define TUTEX_OBSERVED_H

#include "locks/cond.h"

extern __attribute__((visibility("default"))) bool tutex_has_observers;

/*
 * -DTUTEX_UNOBSERVED removes even the load and the branch. A build that
 * instruments the library's own atomics defines TUTEX_INSTRUMENTED.
 */
#if defined(TUTEX_UNOBSERVED) || defined(TUTEX_INSTRUMENTED)
#define tutex_observed() false
#else
#define tutex_observed() tutex_unlikely(tutex_has_observers)
#endif

/*
 * These report what they do. The first two return 0 with the lock taken.
 * Each symbol keeps the name under which programs link to it.
 */
#define TUTEX_COLD __attribute__((cold))
TUTEX_API TUTEX_COLD int tutex_observed_try(void *lock,
					    enum tutex_kind kind) __asm__("tutex_detour_try");
TUTEX_API TUTEX_COLD int tutex_observed_lock(void *lock, enum tutex_kind kind,
					     const struct timespec *deadline,
					     unsigned int flags) __asm__("tutex_detour_lock");
TUTEX_API TUTEX_COLD void tutex_observed_release(const void *lock, enum tutex_kind kind) __asm__(
	"tutex_detour_release");
TUTEX_API TUTEX_COLD int tutex_observed_cond_wait(
	tutex_cond_t *cond, tutex_mutex_t *mutex, const struct timespec *deadline,
	unsigned int flags) __asm__("tutex_cond_wait_slow");

/* ThreadSanitizer sees a program's inline fast paths, but not the library's slow paths. */
#ifdef __has_feature
#if __has_feature(thread_sanitizer)
#define TUTEX_THREAD_SANITIZER 1
#endif
#endif

#if (defined(__SANITIZE_THREAD__) || defined(TUTEX_THREAD_SANITIZER)) && \
	!defined(TUTEX_INSTRUMENTED)
#include <sanitizer/tsan_interface.h>
#define tutex_note_acquire(lock) __tsan_acquire(lock)
#define tutex_note_release(lock) __tsan_release(lock)
#else
#define tutex_note_acquire(lock) ((void)(lock))
#define tutex_note_release(lock) ((void)(lock))
#endif

#define TUTEX_WRAP_LOCK(KIND, type, prefix, trylock, timedlock, lock)                          \
	static inline bool prefix##trylock##_hook(__typeof__(type) *l)                         \
	{                                                                                      \
		bool taken = tutex_observed() ? !tutex_observed_try(l, TUTEX_KIND_##KIND) :    \
						prefix##trylock(l);                            \
		if (taken)                                                                     \
			tutex_note_acquire(l);                                                 \
		return taken;                                                                  \
	}                                                                                      \
	static inline int prefix##timedlock##_hook(__typeof__(type) *l,                        \
						   const struct timespec *deadline,            \
						   unsigned int flags)                         \
	{                                                                                      \
		int err = tutex_observed() ?                                                   \
				  tutex_observed_lock(l, TUTEX_KIND_##KIND, deadline, flags) : \
				  prefix##timedlock(l, deadline, flags);                       \
		if (!err)                                                                      \
			tutex_note_acquire(l);                                                 \
		return err;                                                                    \
	}                                                                                      \
	static inline void prefix##lock##_hook(__typeof__(type) *l)                            \
	{                                                                                      \
		if (!tutex_observed() || tutex_observed_lock(l, TUTEX_KIND_##KIND, NULL, 0))   \
			prefix##lock(l);                                                       \
		tutex_note_acquire(l);                                                         \
	}

/* This comes before a release, because afterwards the lock may have been freed. */
#define tutex_before_release(l, KIND)                                               \
	(tutex_observed() ? tutex_observed_release(l, TUTEX_KIND_##KIND) : (void)0, \
	 tutex_note_release(l))

#define TUTEX_WRAP_UNLOCK(KIND, type, prefix, unlock)                 \
	static inline void prefix##unlock##_hook(__typeof__(type) *l) \
	{                                                             \
		tutex_before_release(l, KIND);                        \
		prefix##unlock(l);                                    \
	}

#define TUTEX_WRAP_RELEASE(release)                          \
	static inline int release##_hook(tutex_sema_t *sema) \
	{                                                    \
		tutex_before_release(sema, SEMA);            \
		return release(sema);                        \
	}

#endif /* TUTEX_OBSERVED_H */
