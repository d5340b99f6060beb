/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A round loads the modules, runs several workloads side by side, each in
 * processes of its own, and unloads them. Meanwhile the takeover is turned on
 * and off. The seed decides what every thread tries; how the threads
 * interleave is up to the scheduler.
 */
#ifndef TUTEX_FUZZ_H
#define TUTEX_FUZZ_H

#include <tutex.h>

#include "../support/device.h"
#include "../support/takeover.h"

enum workload {
	CHAOS,
	LONG_QUEUES,
	WAKE_COUNTS,
	PING_PONG,
	LOCKS,
	FUTEX_CALLS,
	WORKLOADS
};

/* Shared by every process. */
struct shared_state {
	_Atomic bool queues_filled, stop;
	_Atomic uint64_t operations[WORKLOADS];
	_Atomic uint64_t kills, switches;
};

extern struct shared_state *state;

/* worker.c. Each thread has its own random numbers. */
void seed_thread(uint64_t seed);
uint64_t any_seed(void);
unsigned int below(unsigned int bound);

static inline bool one_in(unsigned int odds)
{
	return below(odds) == 0;
}

#define PICK(array) ((array)[below(ARRAY_SIZE(array))])

struct thread_pool {
	enum workload workload;
	int threads;
	bool signalled;
	void (*step)(int thread); /* one operation */
};

/* Repeats the step on each thread until the round ends. */
void run_thread_pool(const struct thread_pool *pool);

/* A deadline up to 3 ms away, on the clock that @flags names. */
struct timespec soon(unsigned int flags);

/* The workloads, each the body of a process. They abort if something is wrong. */
void run_chaos(void);
void run_long_queues(void);
void run_wake_counts(void);
void run_ping_pong(void);
void run_locks(void);
void run_futex_calls(void);

/* chaos.c */
void chaos_init(void);
uintptr_t chaos_address(void);

/* calls.c */
void *map_hints(int device);
/* Make one random ioctl, and check that its result is a documented one. */
void random_call(int device, int watch);

/* kernel.c. Each check prints what it finds wrong. */
void load_module(const char *parameters);
bool unload_module(void);
bool tables_are_empty(void);
bool quota_is_released(void);
bool nothing_leaked(void);

#endif /* TUTEX_FUZZ_H */
