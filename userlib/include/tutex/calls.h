/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/**
 * DOC: futex and semaphore calls, one for each ioctl
 *
 * A word is an aligned integer in the program's memory. Flags of 0 mean a 32-bit
 * word that is private to the process. The word flags TUTEX_SIZE_8, TUTEX_SIZE_16,
 * TUTEX_SIZE_64 and TUTEX_SHARED change that. A deadline is an absolute time on
 * CLOCK_MONOTONIC, or on CLOCK_REALTIME if the flags include TUTEX_REALTIME.
 *
 * Besides the errors listed for it, a call can return -EINVAL for a bad argument,
 * -EFAULT for a bad address, and -EOPNOTSUPP if the linux backend cannot do it.
 * tutex(4) (docs/ioctl.md) has the details.
 */
#ifndef TUTEX_CALLS_H
#define TUTEX_CALLS_H

#include "base.h"

/**
 * tutex_init() - choose the backend, for the life of the process
 *
 * It is the one that TUTEX_BACKEND names, or else "device" if /dev/tutex exists
 * and "linux" if not. This call is optional: otherwise the first call that needs
 * a backend chooses it, and aborts if that fails.
 *
 * Return: NULL, or a message that names the problem and how to fix it.
 */
TUTEX_API const char *tutex_init(void);

/**
 * tutex_backend_name() - tell which backend this process uses
 * Return: "device" or "linux".
 */
TUTEX_API const char *tutex_backend_name(void);

/**
 * tutex_wait() - sleep if a word has the expected value
 * @word: the word to wait on
 * @expected: the value that the caller last read from it
 * @deadline: when to give up, or NULL for never
 * @flags: word flags and TUTEX_REALTIME
 *
 * Comparing and joining the queue are one atomic step, so a wake that follows a
 * change of the word is never lost. A wake does not prove that the word has
 * changed: read it again.
 *
 * Return: 0 if woken, -EAGAIN if the word differs, -ETIMEDOUT, or -EINTR after a signal.
 */
TUTEX_API int tutex_wait(const void *word, uint64_t expected, const struct timespec *deadline,
			 unsigned int flags);

/**
 * tutex_wake() - wake the waiters on a word, oldest first
 * @word: the word that they wait on
 * @count: the most to wake, or TUTEX_WAKE_ALL
 * @flags: word flags
 * Return: how many were woken.
 */
TUTEX_API int tutex_wake(const void *word, int count, unsigned int flags);

/**
 * tutex_wait_bitset() - like tutex_wait(), but only some wakes reach this waiter
 * @word: the word to wait on
 * @expected: the value that the caller last read from it
 * @bitset: not 0; a wake's bitset must have a bit in common with it
 * @deadline: when to give up, or NULL for never
 * @flags: word flags and TUTEX_REALTIME
 * Return: the same as tutex_wait().
 */
TUTEX_API int tutex_wait_bitset(const void *word, uint64_t expected, uint32_t bitset,
				const struct timespec *deadline, unsigned int flags);

/**
 * tutex_wake_bitset() - like tutex_wake(), but for only some of the waiters
 * @word: the word that they wait on
 * @count: the most to wake, or TUTEX_WAKE_ALL
 * @bitset: not 0; a waiter's bitset must have a bit in common with it
 * @flags: word flags
 * Return: how many were woken.
 */
TUTEX_API int tutex_wake_bitset(const void *word, int count, uint32_t bitset, unsigned int flags);

/**
 * tutex_wake_many() - wake the waiters on several words in one call
 * @words: the words' addresses
 * @n: how many words, at most TUTEX_WAKE_MANY_MAX
 * @count: the most to wake on each word
 * @flags: word flags, for all the words
 * Return: how many were woken in all, -E2BIG if @n is too large, or -ENOMEM.
 */
TUTEX_API int tutex_wake_many(const void *const words[], size_t n, int count, unsigned int flags);

/**
 * tutex_swap() - wake one waiter, give it this CPU, and wait
 * @wake_word: the word on which to wake a waiter
 * @wait_word: the word to wait on
 * @expected: the value that the caller last read from @wait_word
 * @deadline: when to give up, or NULL for never
 * @flags: word flags, for both words, and TUTEX_REALTIME
 *
 * The CPU is handed over only by the device backend, on Linux 6.6 or later.
 *
 * Return: the same as tutex_wait(). With each of those results, the wake has happened.
 */
TUTEX_API int tutex_swap(const void *wake_word, const void *wait_word, uint64_t expected,
			 const struct timespec *deadline, unsigned int flags);

/**
 * tutex_wait_any() - like tutex_wait(), but on several words at once
 * @entries: each word's address, expected value and word flags
 * @n: how many entries, from 1 to TUTEX_WAIT_ANY_MAX
 * @deadline: when to give up, or NULL for never
 * @flags: 0 or TUTEX_REALTIME
 * Return: the index of the entry that was woken, an error of tutex_wait(),
 * -ENOMEM, or -EDQUOT if this user has too many waiters.
 */
TUTEX_API int tutex_wait_any(const struct tutex_wait_entry entries[], size_t n,
			     const struct timespec *deadline, unsigned int flags);

/**
 * tutex_requeue() - wake some waiters, and move others to another word
 * @from: the word that they wait on
 * @to: the word that the moved waiters will wait on
 * @wake_count: the most to wake, oldest first
 * @move_count: the most to move after those
 * @flags: word flags, for both words
 * Return: how many were woken or moved.
 */
TUTEX_API int tutex_requeue(const void *from, const void *to, int wake_count, int move_count,
			    unsigned int flags);

/**
 * tutex_cmp_requeue() - like tutex_requeue(), if a word has the expected value
 * @from: the word that the waiters wait on
 * @expected: the value that the caller last read from it
 * @to: the word that the moved waiters will wait on
 * @wake_count: the most to wake, oldest first
 * @move_count: the most to move after those
 * @flags: word flags, for both words
 * Return: how many were woken or moved, or -EAGAIN if @from differs.
 */
TUTEX_API int tutex_cmp_requeue(const void *from, uint64_t expected, const void *to, int wake_count,
				int move_count, unsigned int flags);

/**
 * tutex_wake_op() - change a word atomically, and wake the waiters on two words
 * @word: the word whose waiters are always woken
 * @count: the most to wake on @word
 * @op_word: the word to change
 * @op_count: the most to wake on @op_word, if its old value passes the comparison
 * @operation: the change, and that comparison
 * @flags: 0 or TUTEX_SHARED, for both words
 * Return: how many were woken in all.
 */
TUTEX_API int tutex_wake_op(const void *word, int count, uint32_t *op_word, int op_count,
			    struct tutex_operation operation, unsigned int flags);

/**
 * tutex_watch_open() - create a watch, to wait for a word with poll() or epoll
 * Return: a file descriptor, which the caller must close(), or a negative errno.
 */
TUTEX_API int tutex_watch_open(void);

/**
 * tutex_watch_arm() - like tutex_wait(), but the watch waits instead of the thread
 * @watch: a descriptor from tutex_watch_open(); its earlier wait is cancelled
 * @word: the word to wait on
 * @expected: the value that the caller last read from it
 * @flags: word flags
 *
 * Once woken, @watch is readable until it is armed again or disarmed.
 *
 * Return: 0, -EAGAIN if the word differs, -ENOMEM, or -EDQUOT if this user has too many waiters.
 */
TUTEX_API int tutex_watch_arm(int watch, const void *word, uint64_t expected, unsigned int flags);

/**
 * tutex_watch_disarm() - cancel a watch's wait
 * @watch: a descriptor from tutex_watch_open()
 * Return: 1 if it had been woken, or else 0.
 */
TUTEX_API int tutex_watch_disarm(int watch);

/**
 * tutex_semacquire() - take a unit from a count, sleeping until there is one
 * @word: the count
 * @deadline: when to give up, or NULL for never
 * @flags: TUTEX_SHARED, TUTEX_REALTIME, and TUTEX_LIFO to queue at the front
 *
 * This is Go's runtime semaphore. On the device backend it always enters the
 * kernel, whereas a tutex_sema_t does so only to sleep or wake.
 *
 * Return: 0 with a unit taken, -ETIMEDOUT, or -EINTR after a signal.
 */
TUTEX_API int tutex_semacquire(uint32_t *word, const struct timespec *deadline, unsigned int flags);

/**
 * tutex_semrelease() - add a unit to a count, and wake the first waiter
 * @word: the count
 * @flags: TUTEX_SHARED, and either TUTEX_HANDOFF to give the unit directly to
 *         that waiter, or TUTEX_POSTED if the caller has added the unit already
 * Return: how many were woken (0 or 1), or -EOVERFLOW if the count is at TUTEX_SEMA_MAX.
 */
TUTEX_API int tutex_semrelease(uint32_t *word, unsigned int flags);

/**
 * tutex_waiters() - count the waiters on a word
 * @word: the word that they wait on
 * @flags: word flags, and TUTEX_SEMAPHORE to count those in tutex_semacquire() instead
 * Return: how many there are.
 */
TUTEX_API int tutex_waiters(const void *word, unsigned int flags);

/**
 * tutex_get_info() - read the module's ABI version, features and limits
 * @info: where to store them
 * Return: 0.
 */
TUTEX_API int tutex_get_info(struct tutex_info *info);

/**
 * tutex_get_stats() - read the module's counters, which cover the whole machine
 * @stats: where to store them
 * Return: 0.
 */
TUTEX_API int tutex_get_stats(struct tutex_stats *stats);

/**
 * tutex_kernel_entries() - count this thread's system calls to sleep or wake
 * Return: how many the library has made on this thread.
 */
TUTEX_API uint64_t tutex_kernel_entries(void);

#endif /* TUTEX_CALLS_H */
