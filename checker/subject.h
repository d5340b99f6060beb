/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The explorer's interface to the file under test. */
#ifndef CHECK_SUBJECT_H
#define CHECK_SUBJECT_H

struct lock;

/* Unused bytes on each side of the lock, to catch accesses that are out of bounds. */
#define CHECK_REDZONE 256

struct check_subject {
	struct lock *lock;
	unsigned long size;
	void (*take)(struct lock *lock);
	void (*release)(struct lock *lock);
	unsigned int threads_max;
};

/* A whole program has none. */
extern const struct check_subject __check_subject __attribute__((weak));

/* tutex check puts this header after the file, with this defined. */
#ifdef CHECK_DEFINE_SUBJECT
#ifndef CHECK_THREADS
#define CHECK_THREADS 4
#endif

_Static_assert(CHECK_THREADS >= 2, "CHECK_THREADS must be at least 2");

static struct {
	char before[CHECK_REDZONE];
	struct lock lock;
	char after[CHECK_REDZONE];
} __check_padded;

const struct check_subject __check_subject = {
	&__check_padded.lock, sizeof(struct lock), lock, unlock, CHECK_THREADS,
};
#endif

#endif /* CHECK_SUBJECT_H */
