/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The raw calls: one function for each ioctl, on either backend.
 * docs/ioctl.md has the details and every error.
 *
 * Flags 0 mean a 32-bit word that is private to the process. Add TUTEX_SIZE_8,
 * _16 or _64, TUTEX_SHARED and TUTEX_REALTIME as needed. What futex(2) cannot
 * do is -EOPNOTSUPP on the linux backend.
 */
#ifndef TUTEX_CALLS_H
#define TUTEX_CALLS_H

#include "base.h"

/*
 * Choose the backend, for the life of the process: what TUTEX_BACKEND says, or
 * else "device" if /dev/tutex exists and "linux" if not. Returns NULL, or a
 * message that names the problem and its cure. Calling this is optional: the
 * first call that needs a backend chooses, and aborts with that message.
 */
TUTEX_API const char *tutex_init(void);
TUTEX_API const char *tutex_backend_name(void);

/*
 * Sleep if *@word holds @expected, until woken (0), the deadline (-ETIMEDOUT)
 * or a signal (-EINTR). -EAGAIN if it holds something else. A return of 0 says
 * only that somebody called wake on this address: look at the word again.
 */
TUTEX_API int tutex_wait(const void *word, uint64_t expected, const struct timespec *deadline,
			 unsigned int flags);

/* Wake up to @count waiters, oldest first, and return how many. */
TUTEX_API int tutex_wake(const void *word, int count, unsigned int flags);

/* The same two, where a wake reaches only the waits whose bitset overlaps its own. */
TUTEX_API int tutex_wait_bitset(const void *word, uint64_t expected, uint32_t bitset,
				const struct timespec *deadline, unsigned int flags);
TUTEX_API int tutex_wake_bitset(const void *word, int count, uint32_t bitset, unsigned int flags);

/* Wake up to @count waiters on each of @n words, at most TUTEX_WAKE_MANY_MAX. Returns the sum. */
TUTEX_API int tutex_wake_many(const void *const words[], size_t n, int count, unsigned int flags);

/*
 * Wake one waiter on @wake_word and hand it this CPU, then go on as
 * tutex_wait(@wait_word). The wake happens even if the result is -EAGAIN.
 */
TUTEX_API int tutex_swap(const void *wake_word, const void *wait_word, uint64_t expected,
			 const struct timespec *deadline, unsigned int flags);

/* Wait on @n words at once, at most TUTEX_WAIT_ANY_MAX. Returns the index of the one woken. */
TUTEX_API int tutex_wait_any(const struct tutex_wait_entry entries[], size_t n,
			     const struct timespec *deadline, unsigned int flags);

/* Wake @wake_count waiters on @from, and move the next @move_count to @to. Returns the sum. */
TUTEX_API int tutex_requeue(const void *from, const void *to, int wake_count, int move_count,
			    unsigned int flags);

/* The same if *@from holds @expected; otherwise -EAGAIN. */
TUTEX_API int tutex_cmp_requeue(const void *from, uint64_t expected, const void *to, int wake_count,
				int move_count, unsigned int flags);

/*
 * Apply @operation to *@op_word, wake @count waiters on @word and, if the
 * operation's condition held, @op_count on @op_word. Returns the sum.
 */
TUTEX_API int tutex_wake_op(const void *word, int count, uint32_t *op_word, int op_count,
			    struct tutex_operation operation, unsigned int flags);

/*
 * A watch is a descriptor that poll() and epoll find readable once a word has
 * been woken. Arming is a wait that does not sleep: 0, or -EAGAIN if the word
 * has changed already. Disarming returns 1 if a wake had come. End with close().
 */
TUTEX_API int tutex_watch_open(void);
TUTEX_API int tutex_watch_arm(int watch, const void *word, uint64_t expected, unsigned int flags);
TUTEX_API int tutex_watch_disarm(int watch);

/*
 * Go's semaphore, on a bare count. These always enter the kernel; tutex_sema_t
 * does so only to sleep or wake. Acquire takes TUTEX_LIFO, and a signal can end
 * it. Release takes TUTEX_HANDOFF, and returns how many it woke.
 */
TUTEX_API int tutex_semacquire(uint32_t *word, const struct timespec *deadline, unsigned int flags);
TUTEX_API int tutex_semrelease(uint32_t *word, unsigned int flags);

/* How many wait on @word: as a futex or, with TUTEX_SEMAPHORE, as a semaphore. */
TUTEX_API int tutex_waiters(const void *word, unsigned int flags);

/* The module's limits and features, and its counters. */
TUTEX_API int tutex_get_info(struct tutex_info *info);
TUTEX_API int tutex_get_stats(struct tutex_stats *stats);

/* How many system calls the library has made on this thread to sleep or to wake. */
TUTEX_API uint64_t tutex_kernel_entries(void);

#endif /* TUTEX_CALLS_H */
