/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The fiber runtime, in reading order:
 *
 *     context.c    the switch from one stack to another
 *     fiber.c      spawn, join and sleep; starting and stopping
 *     routing.c    how the locks reach the fibers
 *     worker.c     what a worker runs next; park and unpark
 *     queue.c      run queues, and stealing from them
 *     idle.c       workers with nothing to run
 *     timer.c      deadlines
 *     stack.c      stacks and their guards
 *     deadlock.c   the report when nothing can ever run again
 *
 * Every lock in here is a lock of thread_lock.h, and none is held
 * across a switch.
 */
#ifndef TUTEX_FIBER_RUNTIME_H
#define TUTEX_FIBER_RUNTIME_H

#include <pthread.h>
#include <tutex/fiber.h>
#include <tutex/locks/sema.h>

#include "../backend/sema_table.h"
#include "../locks/backoff.h"
#include "context.h"

#define NEVER UINT64_MAX
#define CACHE_LINE 64

/* On cache lines of its own, which CPUs fetch in pairs. */
#define CACHE_ALIGNED __attribute__((aligned(2 * CACHE_LINE)))

struct tutex_timer {
	struct tutex_treap_node node; /* its key is when it is due, in monotonic nanoseconds */
	uint64_t realtime_ns; /* the true deadline, if that is on CLOCK_REALTIME; or else 0 */
};

struct tutex_fiber {
	struct tutex_table_waiter waiter; /* first, so that its address is the fiber's */
	struct tutex_worker *worker; /* that runs it, or last did */
	struct tutex_fiber *queue_next; /* in a run queue */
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
	bool wants_unit; /* or else it waits for a word to change */
	char label[56]; /* its number and name */
};

struct tutex_run_queue {
	tutex_thread_lock_t lock; /* guards the rest */
	uint32_t length; /* also read without the lock */
	struct tutex_fiber *first, *last;
};

struct tutex_worker {
	struct tutex_run_queue queue;

	/* A woken fiber that goes before the queue. Only this worker fills it; any may empty it. */
	struct tutex_fiber *next;
	uint32_t next_serial; /* counts the changes of @next */

	/* Used only by this worker. */
	uint32_t streak; /* turns that have gone to @next since the queue had one */
	struct tutex_fiber *running, *previous;
	struct tutex_fiber *chosen; /* to run as soon as another thread is off its stack */
	struct tutex_context thread_context; /* the thread's own stack */
	pthread_t thread;
	int *errno_address;

	/* Used only by the worker that searches for work. */
	uint32_t seen_serial;
	uint64_t seen_at_ns;
} CACHE_ALIGNED;

struct tutex_runtime {
	/* Fixed while the workers run. */
	struct tutex_worker *workers;
	unsigned int worker_count;
	size_t stack_size;

	/* The rest is on other cache lines. */
	tutex_thread_lock_t lock CACHE_ALIGNED; /* guards all, and the spare stacks */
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

/* The calling fiber, or NULL for a thread and for a fiber that must wait as its thread. */
struct tutex_fiber *tutex_fiber_parkable(void);

/* Sleep in short steps until *@word is not @expected (0), or the deadline of @args passes. */
int tutex_fiber_poll(const uint32_t *word, uint32_t expected,
		     const struct tutex_acquire_args *args);

/* routing.c */
void tutex_routing_start(void);

/* worker.c */
void *tutex_worker_main(void *worker);
void tutex_worker_run_fiber(void *fiber);
void tutex_worker_enqueue(struct tutex_fiber *fiber);
struct tutex_worker *tutex_this_worker(void);
void tutex_worker_forget(void);

/*
 * The caller, @self, has queued its waiter. Run other fibers until whoever
 * dequeues that waiter unparks it. At the deadline, a timer does so.
 */
void tutex_fiber_park(struct tutex_fiber *self, const struct tutex_deadline *deadline,
		      unsigned int flags);

/* Make @fiber runnable, even if it has not finished parking. With @handoff it runs next. */
void tutex_fiber_unpark(struct tutex_fiber *fiber, bool handoff);

/* Let the runnable fibers of this worker have a turn. */
void tutex_fiber_give_way(struct tutex_fiber *self);

/* tutex_backoff_spin(), for a fiber. */
bool tutex_fiber_spin(struct tutex_fiber *self, struct tutex_backoff *backoff);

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
void tutex_idle_stop(void);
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
