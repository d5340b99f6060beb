/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A set of thread numbers. */
#ifndef CHECK_THREAD_SET_H
#define CHECK_THREAD_SET_H

#include <stdbool.h>
#include <stdint.h>

#define THREADS_MAX 256
#define NO_THREAD THREADS_MAX

struct thread_set {
	uint64_t bits[THREADS_MAX / 64];
};

static inline bool set_has(const struct thread_set *set, unsigned int id)
{
	return id < THREADS_MAX && set->bits[id / 64] >> id % 64 & 1;
}

static inline void set_add(struct thread_set *set, unsigned int id)
{
	set->bits[id / 64] |= 1ULL << id % 64;
}

static inline void set_remove(struct thread_set *set, unsigned int id)
{
	set->bits[id / 64] &= ~(1ULL << id % 64);
}

/* The lowest member that is at least @id, or NO_THREAD. */
static inline unsigned int set_next(const struct thread_set *set, unsigned int id)
{
	for (; id < THREADS_MAX; id = (id | 63) + 1)
		if (set->bits[id / 64] >> id % 64)
			return id + __builtin_ctzll(set->bits[id / 64] >> id % 64);
	return NO_THREAD;
}

static inline bool set_is_empty(const struct thread_set *set)
{
	return set_next(set, 0) == NO_THREAD;
}

static inline bool set_has_several(const struct thread_set *set)
{
	return set_next(set, set_next(set, 0) + 1) != NO_THREAD;
}

#define for_each_member(id, set) \
	for (unsigned int(id) = set_next(set, 0); (id) != NO_THREAD; (id) = set_next(set, (id) + 1))

#endif /* CHECK_THREAD_SET_H */
