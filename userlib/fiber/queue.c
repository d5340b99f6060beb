// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A run queue: a list of runnable fibers, first in and first out. Any thread may use any. */
#include "runtime.h"

/* Some fibers, linked from @first to @last. */
struct batch {
	struct tutex_fiber *first, *last;
	uint32_t length;
};

static void append(struct tutex_run_queue *queue, struct batch batch)
{
	tutex_thread_lock(&queue->lock);
	if (queue->length)
		queue->last->queue_next = batch.first;
	else
		queue->first = batch.first;
	queue->last = batch.last;
	__atomic_store_n(&queue->length, queue->length + batch.length, __ATOMIC_RELAXED);
	tutex_thread_unlock(&queue->lock);
}

/* Take up to @most fibers from the front. */
static struct batch take_first(struct tutex_run_queue *queue, uint32_t most)
{
	struct batch batch = { 0 };

	if (!tutex_peek(&queue->length))
		return batch;

	tutex_thread_lock(&queue->lock);
	for (; batch.length < most && batch.length < queue->length; batch.length++) {
		batch.last = queue->first;
		batch.first = batch.first ?: batch.last;
		queue->first = batch.last->queue_next;
	}
	__atomic_store_n(&queue->length, queue->length - batch.length, __ATOMIC_RELAXED);
	tutex_thread_unlock(&queue->lock);
	return batch;
}

void tutex_queue_push(struct tutex_run_queue *queue, struct tutex_fiber *fiber)
{
	append(queue, (struct batch){ fiber, fiber, 1 });
}

/* NULL if there is none. */
struct tutex_fiber *tutex_queue_pop(struct tutex_run_queue *queue)
{
	return take_first(queue, 1).first;
}

/* Half of them, so that one steal evens out the load. */
void tutex_queue_steal(struct tutex_run_queue *to, struct tutex_run_queue *from)
{
	struct batch stolen = take_first(from, (tutex_peek(&from->length) + 1) / 2);

	if (stolen.length)
		append(to, stolen);
}

/* This takes the lock, so that a push that it misses sees all that the caller did before. */
bool tutex_queue_is_empty(struct tutex_run_queue *queue)
{
	bool empty;

	tutex_thread_lock(&queue->lock);
	empty = !queue->length;
	tutex_thread_unlock(&queue->lock);
	return empty;
}
