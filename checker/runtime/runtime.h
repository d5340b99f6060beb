/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The explorer. The code under test is compiled for ThreadSanitizer, so it calls this runtime at
 * every memory access. Its threads are user-level contexts on one real thread. Wherever more than
 * one thing could happen next, the runtime calls choose(). The search runs the code repeatedly
 * until it has tried every choice.
 *
 * A thread's private state is never read. That state depends only on the values that the thread
 * has observed since lock() or unlock() was called. So a hash of those values, its history,
 * represents it.
 */
#ifndef CHECK_RUNTIME_H
#define CHECK_RUNTIME_H

#include <stddef.h>
#include <string.h>

#include "../../userlib/fiber/context.h"
#include "../report.h"
#include "../subject.h"

/* Other symbols are hidden, so that they cannot clash with those of the code under test. */
#define EXPORT __attribute__((visibility("default")))
#define NORETURN __attribute__((noreturn))
#define CALLER ((uintptr_t)__builtin_return_address(0))
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define BIT(n) (1U << (n))

#define STEP_WORK 50ULL /* the cost of one step, in basic blocks */
#define PRIVATE_WORK_MAX 30000000 /* between two steps */
#define LOOP_OPS_MAX 48
#define CALLS_MAX 64
#define NO_DEADLINE UINT64_MAX
#define NS_PER_SECOND 1000000000ULL

/* A thread's steps since another thread last changed a word that it accessed. */
struct loop {
	unsigned int length;
	uint32_t time, changes;
	struct loop_op {
		uint64_t key;
		const void *address;
		uint32_t size, turns;
		uint32_t time, changes; /* the loop's counters when this step last ran */
		int event;
	} ops[LOOP_OPS_MAX];
};

/* A wake only finds threads that wait on the same word in the same set of queues. */
enum queues {
	DEVICE_PRIVATE,
	DEVICE_SHARED,
	SEMAPHORES_PRIVATE,
	SEMAPHORES_SHARED,
	LINUX_PRIVATE,
	LINUX_SHARED
};

struct sleep {
	const void *word;
	uint32_t size, bitset;
	enum queues queues;
	int64_t place; /* the lowest is first in the queue */
	uint64_t deadline;
	enum wakeup wakeup;
	int event;
};

enum status {
	READY,
	PARKED, /* spinning, and not run until a word that it reads changes */
	ASLEEP,
	FINISHED
};

enum phase {
	NOT_STARTED,
	LOCKING,
	INSIDE,
	UNLOCKING
};

struct thread {
	unsigned int id;
	enum status status;
	enum phase phase;
	enum role role;
	unsigned int round;
	uint64_t history;

	bool just_chosen; /* it was just scheduled, so its next step needs no choice */
	bool at_wait; /* its next step is a futex wait */
	bool stack_escaped; /* others may know an address on its stack */
	bool locals_escaped; /* the same for its thread-local variables */
	bool spinning; /* it runs its loop alone, to see whether the loop ends */
	unsigned int idle_turns; /* times parked or asleep since any thread made progress */
	unsigned int clock_reads, kernel_entries, timed_sleeps, most_turns;
	size_t heap_used;
	const char *stack_floor; /* the stack below this is not in use */
	const char *stack_tracked; /* the lowest stack address with a recorded access */
	unsigned int depth;
	struct sleep sleep;

	/* These two are valid only up to their lengths, and a new execution does not clear them. */
	struct loop loop;
	struct call {
		uint64_t path; /* a hash of the return addresses */
		const char *floor;
	} calls[CALLS_MAX];
};

/* The execution under way. */
struct execution {
	struct bounds bounds, left;
	enum scenario scenario;
	bool ignore_minor;
	uint64_t now;
	uint64_t last_step, fair_since; /* values of @work */
	unsigned int length; /* steps that a counterexample would show */
	unsigned int stalled_steps; /* steps since lock() or unlock() last returned */
	unsigned int mismatches, entries; /* waits that returned -EAGAIN; lock acquisitions */
	bool fair; /* in a fair run, which tests whether the threads can make progress */
	bool had_readers, lock_freed;
	int last_owner;
	enum fault fault;
};

extern struct report *report;
extern struct execution run;
extern struct thread threads[THREADS_MAX];
extern struct thread *self; /* NULL between executions */
extern uint64_t work; /* done in all executions, counted in the code's basic blocks */

#define for_each_thread(each) \
	for (struct thread * (each) = threads; (each) < threads + run.bounds.threads; (each)++)

static inline uint64_t mix(uint64_t hash, uint64_t value)
{
	__uint128_t product = (__uint128_t)(hash ^ 0x9e3779b97f4a7c15ULL) * 0xd6e8feb86659fd93ULL;

	hash = ((uint64_t)product ^ (uint64_t)(product >> 64)) + value;
	hash = (hash ^ hash >> 32) * 0xbf58476d1ce4e5b9ULL;
	return hash ^ hash >> 29;
}

static inline void observe(uint64_t value)
{
	self->history = mix(self->history, value);
}

static inline bool overlap(const void *a, size_t a_size, const void *b, size_t b_size)
{
	return (uintptr_t)a < (uintptr_t)b + b_size && (uintptr_t)b < (uintptr_t)a + a_size;
}

static inline bool within(const struct region *region, const void *address)
{
	return (uintptr_t)address - region->start < region->size;
}

/* @size is at most 8. */
static inline uint64_t peek(const void *address, size_t size)
{
	uint64_t value = 0;

	if (size == 4)
		memcpy(&value, address, 4);
	else if (size == 8)
		memcpy(&value, address, 8);
	else
		memcpy(&value, address, size);
	return value;
}

static inline void poke(void *address, size_t size, uint64_t value)
{
	memcpy(address, &value, size);
}

/* main.c */
void give_up(const char *problem) NORETURN;

/* search.c */
bool search(const struct schedule *kind, uint64_t work_limit, uint64_t *states);
void follow(const struct schedule *schedule);
unsigned int choose(unsigned int options, unsigned int usual);
unsigned int choose_spurious(unsigned int options);
bool search_at_frontier(void);
void search_visit(bool preempting);

/* hash_table.c */
struct table {
	struct table_slot *slots;
	size_t capacity, count;
};

extern _Atomic bool table_is_growing;

bool table_set_max(struct table *table, uint64_t key, uint32_t value);
bool table_has(const struct table *table, uint64_t key);
void table_clear(struct table *table);

/* threads.c */
extern struct region stacks[THREADS_MAX], locals[THREADS_MAX];

void threads_set_up(void);
void execute(const struct schedule *kind);
void switch_to(struct thread *thread);
void end_execution(void) NORETURN;
void fail(enum fault fault, int conflict);
void crash(const char *message) NORETURN;

/* harness.c */
void run_rounds(void) NORETURN;

/* scheduler.c */
void step(uintptr_t site, const void *address, size_t size);
void reschedule(void);
void note_work(unsigned int amount);
void note_progress(void);
uint64_t threads_hash(void);

/* loops.c */
struct loop_op *loop_find(uint64_t key);
bool loop_repeats(const struct loop_op *op);
void loop_note(uint64_t key, const void *address, size_t size);
struct loop_op *loop_latest(void);
void loops_note_write(const void *address, size_t size);
bool loop_may_end(const struct loop_op *op);
bool loop_may_continue(void);
void loop_note_end(void);

/* scenarios.c */
struct thread *scenario_pick(unsigned int ready);
void scenario_note_return(void);
void scenario_note_update(void);
void scenario_abandon(void) NORETURN;
void stall_owner(void);
void run_scenarios(void);

/* access.c */
enum operation {
	OP_SET,
	OP_ADD,
	OP_SUB,
	OP_AND,
	OP_OR,
	OP_XOR,
	OP_NAND
};

uint64_t apply(enum operation operation, uint64_t value, uint64_t operand);
void access_reset(void);
void finish_access(void);
void check_address(const void *address, size_t size);
void plain_access(uintptr_t site, void *address, size_t size, bool writes, int order);
void bulk_access(void *address, size_t size, bool writes);
uint64_t atomic_read(const void *address, size_t size, int order, unsigned int missed,
		     struct event *event);
uint64_t atomic_update(void *address, size_t size, enum operation operation, uint64_t operand,
		       int order, struct event *event);
void atomic_write(void *address, size_t size, uint64_t value, int order, struct event *event);
void forget_stack_under(const char *top);

/* tsan.c */
EXPORT void __tsan_read_range(void *address, size_t size);
EXPORT void __tsan_write_range(void *address, size_t size);

/* undo_log.c */
void undo_log_add(void *address, size_t size);
void undo_log_forget(const char *start, const char *end);
void undo_log_rollback(void);
uint64_t undo_log_hash(void);

/* memory_model.c */
void order_reset(void);
unsigned int order_choose_missed(const void *address, size_t size, int order,
				 const uint64_t *expected);
uint64_t order_read(const void *address, size_t size, int order, unsigned int missed,
		    struct event *event);
void order_write(const void *address, size_t size, int order, bool update, struct event *event);
bool order_choose_overwritten(const void *address, size_t size, struct event *event);
void order_fence(int order);
void order_check_race(const void *address, size_t size, bool is_write, bool atomic,
		      const struct event *event);
void order_use_data(bool is_write, const struct event *event);
void order_forget(const char *start, const char *end);
size_t order_plain_words(void);
uint64_t order_hash(void);

/* kernel.c */
int kernel_wait(enum queues queues, const void *word, size_t size, uint64_t expected,
		uint32_t bitset, uint64_t deadline);
int kernel_wake(enum queues queues, const void *word, int count, uint32_t bitset);
int kernel_requeue(enum queues queues, const void *from, size_t size, const uint64_t *expected,
		   const void *to, int wake_count, int move_count);
int kernel_wake_op(enum queues queues, const void *word, int count, uint32_t *op_word, int op_count,
		   const struct tutex_operation *operation);
int kernel_acquire(enum queues queues, uint32_t *word, uint64_t deadline, bool lifo);
int kernel_release(enum queues queues, uint32_t *word, unsigned int flags);
int kernel_waiters(enum queues queues, const void *word);
void kernel_time_out(struct thread *thread);
uint64_t kernel_clock(uintptr_t site);
uint64_t nanoseconds(int64_t seconds, int64_t fraction);
uint64_t sleep_hash(const struct thread *thread);

/* heap.c */
void heap_reset(void);
bool is_setting(const void *address);
void heap_check(const void *address);
void heap_describe(struct region regions[BLOCKS_MAX]);
uint64_t heap_hash(void);

/* trace.c */
extern bool tracing;

struct event *trace(enum event_kind kind, const void *address, size_t size, int order);
struct event *trace_step(enum event_kind kind, const void *address, size_t size, int order);
struct event *untraced(enum event_kind kind);
int event_number(const struct event *event);
void trace_schedule(const struct schedule *schedule);

#endif /* CHECK_RUNTIME_H */
