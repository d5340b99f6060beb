/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The raw calls as a lock needs them. The lock has checked its deadline and
 * has just touched its word, so a sleep can only end with 0 or -ETIMEDOUT.
 * A signal is slept through. Anything else is a broken program, and aborts.
 */
#ifndef TUTEX_SLEEP_H
#define TUTEX_SLEEP_H

#include <tutex/calls.h>

/* 0 if woken, or if @word did not hold @expected. */
int tutex_sleep_on(const uint32_t *word, uint32_t expected, const struct timespec *deadline,
		   unsigned int flags);

/* @flags come from tutex_release_flags(). */
void tutex_wake_sleepers(const uint32_t *word, int count, unsigned int flags);

/*
 * A fiber cannot sleep in the kernel without stopping its thread, so in
 * tutex_sleep_on() it polls the word. In tutex_sleep_or_park() it parks. Its waker
 * must then unpark fibers as well as wake threads, but may skip the kernel if no
 * thread is there.
 */
int tutex_sleep_or_park(const uint32_t *word, uint32_t expected, const struct timespec *deadline,
			unsigned int flags);
void tutex_unpark_fibers(const uint32_t *word, int count, unsigned int flags);
bool tutex_threads_may_sleep_on(const uint32_t *word, unsigned int flags);

/* A semaphore's acquire, for threads and fibers. */
int tutex_sleep_for_unit(uint32_t *units, const struct timespec *deadline, unsigned int flags);

/* Its release: 0 or -EOVERFLOW. @flags add TUTEX_POSTED or TUTEX_HANDOFF to tutex_release_flags(). */
int tutex_give_unit(uint32_t *units, unsigned int flags);

#endif /* TUTEX_SLEEP_H */
