/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The fiber runtime, in reading order:
 *
 *     context.c    the switch from one stack to another
 *     fiber.c      spawn, join and sleep; starting and stopping
 *     worker.c     what a worker runs next; park and unpark
 *     queue.c      run queues, and stealing from them
 *     idle.c       workers with nothing to run
 *     timer.c      deadlines
 *     stack.c      stacks and their guards
 *     deadlock.c   the report when nothing can ever run again
 *
 * Every lock in here is taken with tutex_lock_as_thread(), and none is held
 * across a switch.
 */
#ifndef TUTEX_FIBER_RUNTIME_H
#define TUTEX_FIBER_RUNTIME_H

#include <pthread.h>
#include <tutex/fiber.h>
#include <tutex/sema.h>

#include "../wait/parking.h"
#include "../backend/sema_table.h"
#include "context.h"

#define NEVER UINT64_MAX
#define CACHE_LINE 64

/* On cache lines of its own, which CPUs fetch in pairs. */
#define APART __attribute__((aligned(2 * CACHE_LINE)))

struct tutex_timer {
	struct tutex_treap_node node; /* its key is when it is due, in monotonic nanoseconds */
	uint64_t realtime_ns; /* the true deadline, if that is on CLOCK_REALTIME; or else 0 */
};

struct tutex_fiber {
	struct tutex_waiter waiter;
	struct tutex_worker *worker; /* that runs it, or last did */
	struct tutex_fiber *behind; /* in a run queue */
	const struct tutex_fiber *waker; /* who last unparked it; compared, never followed */
	bool on_cpu; /* some thread is still on its stack */
	bool returned;
	bool joinable;
	struct tutex_context context;
	struct tutex_timer timer;

	void *(*function)(void *arg);
	void *arg, *result;
	char *stack; /* its lowest byte */
	tutex_sema_t finished;

	/* For reports. */
	struct tutex_fiber *older, *newer;
	const struct tutex_fiber *joining;
	char label[56]; /* its number and name */
};

struct tutex_run_queue {
	tutex_hybrid_t lock; /* guards the rest */
	uint32_t length; /* also read without the lock */
	struct tutex_fiber *first, *last;
};

struct tutex_worker {
	struct tutex_run_queue queue;

	/* A woken fiber that goes before the queue. Only this worker fills it; any may empty it. */
	struct tutex_fiber *next;
	uint32_t next_serial; /* counts the fillings */

	/* Its own. */
	uint32_t streak; /* turns that have gone to @next since the queue had one */
	struct tutex_fiber *running, *previous;
	struct tutex_fiber *chosen; /* to run as soon as another thread is off its stack */
	struct tutex_context home; /* the thread's own stack */
	pthread_t thread;
	int *errno_address;

	/* The lookout's. */
	uint32_t seen_serial;
	uint64_t seen_at_ns;
} APART;

struct tutex_runtime {
	/* Fixed while the workers run. */
	struct tutex_worker *workers;
	unsigned int worker_count;
	size_t stack_size;

	/* The rest is on other cache lines. */
	tutex_hybrid_t lock APART; /* guards all, and the spare stacks */
	struct tutex_fiber *newest; /* of the unfinished; also read without the lock */
	int64_t spawned;
	unsigned int stoppers; /* threads that wait on @all_finished */
	tutex_sema_t all_finished;
};

extern struct tutex_runtime tutex_runtime;

#define for_each_worker(worker)                                      \
	for (struct tutex_worker * (worker) = tutex_runtime.workers; \
	     (worker) < tutex_runtime.workers + tutex_runtime.worker_count; (worker)++)

/* fiber.c */
void tutex_fiber_finish(struct tutex_fiber *fiber);

/* worker.c */
void *tutex_worker_main(void *worker);
void tutex_worker_run_fiber(void *fiber);
void tutex_worker_enqueue(struct tutex_fiber *fiber);
struct tutex_worker *tutex_this_worker(void);
void tutex_worker_forget(void);

/* queue.c */
void tutex_queue_push(struct tutex_run_queue *queue, struct tutex_fiber *fiber);
struct tutex_fiber *tutex_queue_pop(struct tutex_run_queue *queue);
void tutex_queue_steal(struct tutex_run_queue *to, struct tutex_run_queue *from);
bool tutex_queue_is_empty(struct tutex_run_queue *queue);

/* idle.c */
struct tutex_fiber *tutex_idle_until_work(struct tutex_worker *worker);
void tutex_idle_alert(void);
void tutex_idle_watch_next(void);
unsigned int tutex_idle_workers(void);
void tutex_idle_dismiss(void);
void tutex_idle_reset(void);

/* timer.c */
void tutex_timer_arm(struct tutex_timer *timer, const struct tutex_deadline *deadline,
		     unsigned int flags);
void tutex_timer_cancel(struct tutex_timer *timer);
void tutex_timers_fire(void);
uint64_t tutex_timers_due_ns(void);
bool tutex_timers_armed(void);
void tutex_timers_reset(void);

/* stack.c */
char *tutex_stack_map(void);
void tutex_stack_unmap(char *stack);
char *tutex_stack_take_spare(void);
bool tutex_stack_keep_spare(char *stack);
void tutex_stack_forget_spares(void);
void tutex_stack_catch_overflows(void);

/* deadlock.c */
bool tutex_all_threads_blocked(void);
_Noreturn void tutex_report_deadlock(void);

#endif /* TUTEX_FIBER_RUNTIME_H */
