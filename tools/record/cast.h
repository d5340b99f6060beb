/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A recording in memory: the lanes, locks and keys that take part, and marks of what they did. */
#ifndef RECORD_CAST_H
#define RECORD_CAST_H

#include "../lib/recording.h"
#include "record.h"

#define FIRST_FIBER_TID 10000000 /* above any thread's */

struct loaded_file {
	char *path;
	uint64_t bias;
};

struct image {
	struct name name;

	ARRAY(struct loaded_file) files;
	ARRAY(struct lock *) locks; /* to be named from those files */
};

struct process {
	struct name name;
	pid_t pid;
	struct image *image; /* NULL if only the module has seen it */
	uint32_t execs; /* after one, the same address is another lock */
	bool written;
};

struct lock {
	struct name name;
	size_t index;
	struct process *process;
	uint64_t address;
	enum tutex_kind kind;
	char *symbol;

	ARRAY(struct lane *) holders;
	bool starving;
};

enum table {
	TABLE_FUTEX,
	TABLE_SEMA,
	TABLE_LIBRARY
};

struct key {
	struct name name; /* its variant is an enum table */
	size_t index;
	uint32_t slot, priority;
	uint64_t address; /* as one of its waiters knew it, or 0 */
	struct lock *lock; /* NULL until a mark refers to the key */
};

/* A lane's outermost sleep, and the ones that it is made of. */
struct sleep {
	unsigned int depth;
	struct lock *lock;
	uint64_t word, since_ns; /* of the innermost */
	bool innermost; /* none has ended since it began */
	bool for_unit, queued, woken, refused;
};

struct lane {
	struct name name;
	struct process *process;
	uint32_t tid;
	char *title;
	bool written;

	/* Of a thread. */
	struct lane *fiber; /* that it is running */

	ARRAY(char) text; /* for its next entry */

	struct lock *waits_for;
	struct sleep sleep;

	ARRAY(struct key *) queues;
	size_t arrow; /* the id of one that has yet to arrive, or 0 */
};

/* One event of the file. */
struct mark {
	uint64_t ns;
	struct lane *lane;
	struct lane *other; /* the holder, the woken, the waiter or the fiber */
	union {
		struct lock *lock;
		struct key *key; /* of an enqueue or a dequeue */
	};
	uint64_t number; /* a state, an arrow's id or a count */
	const char *word; /* its result, why or from */
	enum mark_type type : 8;
	bool has_state, read, ticket, inferred, front;
};

struct cast {
	ARRAY(struct image *) images;
	ARRAY(struct lock *) locks;
	ARRAY(struct key *) keys;
	ARRAY(struct mark) marks;
	uint64_t now_ns; /* of the entry being replayed */
};

extern struct cast cast;

/* cast.c: each finds the one that is meant, or makes it. */
struct image *cast_image(uint64_t id);
struct lane *cast_thread(uint32_t tid);
struct lane *cast_fiber(struct process *process, uint64_t address);
struct lock *cast_lock(struct process *process, uint64_t address, enum tutex_kind kind);
struct key *cast_key(enum table table, uint64_t space, uint64_t offset);

/* NULL if it has not been made. */
struct lock *cast_known_lock(struct process *process, uint64_t address, enum tutex_kind kind);

void cast_add_file(struct image *image, char *path, uint64_t bias);
void cast_place_thread(struct lane *thread, pid_t pid, struct image *image);
void cast_retire_fiber(struct process *process, uint64_t address);
void cast_name_locks(void);

/* Whoever runs on @thread. */
static inline struct lane *cast_actor(struct lane *thread)
{
	return thread->fiber ?: thread;
}

/* Add a mark at the present time. */
void cast_mark(struct mark mark);
#define MARK(what, who, ...) cast_mark((struct mark){ .type = (what), .lane = (who), __VA_ARGS__ })

/* queues.c */
void queues_replay_library(struct lane *lane, const struct journal_entry *entry);
void queues_replay_module(struct lane *thread, const struct journal_entry *entry);
void queues_leave_all(struct lane *lane);
void arrows_note_wake(struct lane *lane, const struct journal_entry *entry);
void arrows_note_requeue(struct lane *lane, const struct journal_entry *entry);
void arrows_infer(struct lane *sleeper);
void arrows_arrive(struct lane *sleeper);

#endif /* RECORD_CAST_H */
