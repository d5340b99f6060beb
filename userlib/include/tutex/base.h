/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the other public headers are made with. Nothing here is for programs to call. */
#ifndef TUTEX_BASE_H
#define TUTEX_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

#include "abi.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "tutex lays its locks out for little-endian machines"
#endif

#ifdef __cplusplus
#define TUTEX_API extern "C" __attribute__((visibility("default")))
#else
#define TUTEX_API __attribute__((visibility("default")))
#endif

/* A 32-bit program and its library must agree on _TIME_BITS. If not, this name fails to link. */
#if defined(__TIMESIZE) && __TIMESIZE == 32
#ifdef __USE_TIME_BITS64
#define TUTEX_TIME_MARK tutex_built_with_64_bit_time_t
#else
#define TUTEX_TIME_MARK tutex_built_with_32_bit_time_t
#endif
TUTEX_API void TUTEX_TIME_MARK(void);
static void (*const tutex_time_check)(void) __attribute__((used)) = TUTEX_TIME_MARK;
#endif

#define tutex_likely(condition) __builtin_expect(!!(condition), 1)
#define tutex_unlikely(condition) __builtin_expect(!!(condition), 0)

/* Compare and swap. On failure, *seen is updated to what the word held. */
#define tutex_cas(word, seen, next, order) \
	__atomic_compare_exchange_n(word, seen, next, false, order, __ATOMIC_RELAXED)

#define tutex_peek(word) __atomic_load_n(word, __ATOMIC_RELAXED)

/* Print "tutex: " and @cause on standard error, and abort. */
TUTEX_API void tutex_die(const char *cause) __attribute__((noreturn, cold));

/*
 * ThreadSanitizer sees the inline paths in a program, but not the library's
 * slow ones, so it is told what those did. A build that instruments the
 * library as well defines TUTEX_INSTRUMENTED, and has the real thing checked.
 */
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

/* Pass on @err, the result of a slow path that has acquired @lock if it is 0. */
static inline int tutex_acquired(void *lock, int err)
{
	if (!err)
		tutex_note_acquire(lock);
	return err;
}

#endif /* TUTEX_BASE_H */
