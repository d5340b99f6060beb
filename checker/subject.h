/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* How the explorer reaches the file that it checks. */
#ifndef CHECK_SUBJECT_H
#define CHECK_SUBJECT_H

struct lock;

/* Bytes on each side of the lock that belong to nobody. */
#define CHECK_MOAT 256

struct check_subject {
	struct lock *lock;
	unsigned long size;
	void (*take)(struct lock *lock);
	void (*release)(struct lock *lock);
	unsigned int threads_max;
};

extern const struct check_subject __check_subject;

/* tutex check puts this header after the file, with this defined. */
#ifdef CHECK_DEFINE_SUBJECT
#ifndef CHECK_THREADS
#define CHECK_THREADS 4
#endif

_Static_assert(CHECK_THREADS >= 2, "CHECK_THREADS must be at least 2");

static struct {
	char before[CHECK_MOAT];
	struct lock lock;
	char after[CHECK_MOAT];
} __check_island;

const struct check_subject __check_subject = {
	&__check_island.lock, sizeof(struct lock), lock, unlock, CHECK_THREADS,
};
#endif

#endif /* CHECK_SUBJECT_H */
