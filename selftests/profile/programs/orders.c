// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Planted lock orders, good and bad. Only the scenario "deadlock" really hangs. */
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "locks.h"

#define RING 1000

static mutex_t apple, berry, cherry, ring[RING];
static rwlock_t north, south;

static void nest(mutex_t *outer, mutex_t *inner)
{
	lock(outer);
	lock(inner);
	unlock(inner);
	unlock(outer);
}

static noinline void forwards(void)
{
	nest(&apple, &berry);
}

static noinline void backwards(void)
{
	nest(&berry, &apple);
}

static long call_scenario(void *scenario)
{
	((void (*)(void))scenario)();
	return 0;
}

static void in_thread(void (*scenario)(void))
{
	struct call call;

	call_start(&call, call_scenario, scenario);
	call_finish(&call);
}

/* Cycles */

static void inversion(void)
{
	in_thread(forwards);
	in_thread(backwards);
}

static void open_ring(void)
{
	for (int i = 1; i < RING; i++)
		nest(&ring[i - 1], &ring[i]);
}

static void close_ring(void)
{
	nest(&ring[RING - 1], &ring[0]);
}

static void repeated_inversion(void)
{
	for (int i = 0; i < RING; i++)
		nest(&ring[i], &apple);
	for (int i = 0; i < RING; i++)
		nest(&apple, &ring[i]);
}

/* Random orders, in groups of locks. Prints how many of them closed a cycle. */

#define GROUP 40
#define WILD_ORDERS 5

/* Each depth is another stack, and so another fault. */
static noinline void nest_at_depth(int depth, mutex_t *outer, mutex_t *inner)
{
	if (depth)
		nest_at_depth(depth - 1, outer, inner);
	else
		nest(outer, inner);
}

static bool reaches(const uint64_t *orders, int from, int to)
{
	uint64_t reached = orders[from];

	for (int i = 0; i < GROUP * GROUP; i++)
		reached |= reached >> i % GROUP & 1 ? orders[i % GROUP] : 0;
	return reached >> to & 1;
}

/* All of a group's orders ascend but the last few. */
static void random_orders(void)
{
	unsigned int seed = 1;
	int cycles = 0, depth = 0;

	for (mutex_t *group = ring; group < ring + 10 * GROUP; group += GROUP) {
		uint64_t orders[GROUP] = { 0 };

		for (int left = 4 * GROUP; left;) {
			int from = rand_r(&seed) % GROUP, to = rand_r(&seed) % GROUP;
			bool is_wild = left <= WILD_ORDERS;

			if (from == to || (from > to && !is_wild) || orders[from] >> to & 1)
				continue;
			cycles += reaches(orders, to, from);
			orders[from] |= 1ULL << to;
			nest_at_depth(is_wild ? ++depth : 0, &group[from], &group[to]);
			left--;
		}
	}
	printf("%d\n", cycles);
}

static void backwards_in_child(void)
{
	must(!child_finish(child_start(call_scenario, backwards)));
}

static void deadlock(void)
{
	lock(&apple);
	lock(&apple);
}

static void crash(void)
{
	raise(SIGKILL);
}

/* Calls that give up */

static void try_backwards(void)
{
	struct timespec deadline = deadline_in(CLOCK_MONOTONIC, SECOND);

	lock(&berry);
	must(trylock(&apple));
	unlock(&apple);
	must(!timedlock(&apple, &deadline));
	unlock(&apple);
	unlock(&berry);
}

/* A lock that was tried is held like any other, and does not hide those before it. */
static void backwards_past_try(void)
{
	must(trylock(&berry));
	must(trylock(&cherry));
	lock(&apple);
	unlock(&berry);
	unlock(&cherry);
	unlock(&apple);
}

/* The slow paths must keep the checker's bit, and must not take it for anything else. */
static void contend(void)
{
	struct timespec deadline = deadline_in(CLOCK_MONOTONIC, MILLISECOND);

	lock(&apple);
	must(timedlock(&apple, &deadline));
	unlock(&apple);

	rdlock(&north);
	must(timedwrlock(&north, &deadline));
	rdunlock(&north);
}

static void unlock_apple(void)
{
	unlock(&apple);
}

static void pass_apple_on(void)
{
	lock(&apple);
	in_thread(unlock_apple);
	lock(&berry);
	unlock(&berry);
}

/* Readers */

static void fair(void)
{
	rwlock_init(&north, false);
	rwlock_init(&south, false);
}

static void prefer_readers(void)
{
	rwlock_init(&north, true);
	rwlock_init(&south, true);
}

static noinline void nest_reads(rwlock_t *outer, rwlock_t *inner)
{
	rdlock(outer);
	rdlock(inner);
	rdunlock(inner);
	rdunlock(outer);
}

static void read_both_ways(void)
{
	nest_reads(&north, &south);
	nest_reads(&south, &north);
}

static void read_twice(void)
{
	nest_reads(&north, &north);
}

static noinline void write_north(void)
{
	wrlock(&north);
	wrunlock(&north);
}

static noinline void write_south(void)
{
	wrlock(&south);
	wrunlock(&south);
}

static void read_under_write(void)
{
	wrlock(&north);
	rdlock(&south);
	rdunlock(&south);
	wrunlock(&north);
}

static void write_under_read(void)
{
	rdlock(&south);
	write_north();
	rdunlock(&south);
}

static void read_under_other_write(void)
{
	wrlock(&south);
	rdlock(&north);
	rdunlock(&north);
	wrunlock(&south);
}

/* Memory that is used again */

static void zero_berry(void)
{
	memset(&berry, 0, sizeof(berry));
}

static noinline void with_local(bool inside)
{
	mutex_t local = { 0 };

	nest(inside ? &apple : &local, inside ? &local : &apple);
}

static void reuse_stack(void)
{
	with_local(true);
	with_local(false);
}

/* The only path from apple to berry leads through a lock that is gone. */
static void forwards_by_unmapped(void)
{
	mutex_t *between = shared_memory(sizeof(*between));

	nest(&apple, between);
	nest(between, &berry);
	must(!munmap(between, sizeof(*between)));
}

static void hold_too_many(void)
{
	for (int i = 0; i < 100; i++)
		lock(&ring[i]);
	for (int i = 0; i < 100; i++)
		unlock(&ring[i]);
}

#ifdef POSIX
static void reuse_spin(void)
{
	static pthread_spinlock_t spin;

	pthread_spin_init(&spin, false);
	lock(&apple);
	pthread_spin_lock(&spin);
	pthread_spin_unlock(&spin);
	unlock(&apple);

	pthread_spin_init(&spin, false);
	pthread_spin_lock(&spin);
	forwards();
	pthread_spin_unlock(&spin);
}
#else
static struct {
	tutex_spin_t spin;
	tutex_futex_t futex;
	tutex_hybrid_t hybrid;
} rungs;

static void up_the_rungs(void)
{
	tutex_spin_lock(&rungs.spin);
	tutex_futex_lock(&rungs.futex);
	tutex_hybrid_lock(&rungs.hybrid);
	tutex_hybrid_unlock(&rungs.hybrid);
	tutex_futex_unlock(&rungs.futex);
	tutex_spin_unlock(&rungs.spin);
}

static void down_the_rungs(void)
{
	tutex_hybrid_lock(&rungs.hybrid);
	tutex_spin_lock(&rungs.spin);
	tutex_spin_unlock(&rungs.spin);
	tutex_hybrid_unlock(&rungs.hybrid);
}

static void reuse_spin(void)
{
	up_the_rungs();
	tutex_order_forget(&rungs.spin);
	down_the_rungs();
}

static void rank(void)
{
	tutex_mutex_set_rank(&apple, 10);
	tutex_mutex_set_rank(&berry, 20);
}

/* Each fiber holds its lock while the other takes its own, on the same thread. */
static void *hold_in_turn(void *mutex)
{
	static unsigned int holders;
	unsigned int pair;

	lock(mutex);
	pair = holders++ / 2;
	while (tutex_peek(&holders) / 2 == pair)
		tutex_fiber_yield();
	unlock(mutex);
	return NULL;
}

static void *nest_across_yield(void *unused)
{
	lock(&berry);
	tutex_fiber_sleep(MILLISECOND);
	lock(&apple);
	unlock(&apple);
	unlock(&berry);
	return NULL;
}

static void run_two_fibers(mutex_t *first, mutex_t *second)
{
	must(!tutex_fiber_start_workers(1, TUTEX_FIBER_STACK_MIN));
	must(!tutex_fiber_spawn(NULL, NULL, hold_in_turn, first));
	must(!tutex_fiber_spawn(NULL, NULL, hold_in_turn, second));
	must(!tutex_fiber_stop_workers());
}

static void fibers_side_by_side(void)
{
	run_two_fibers(&apple, &berry);
	run_two_fibers(&berry, &apple);
}

static void backwards_in_fiber(void)
{
	must(!tutex_fiber_spawn(NULL, NULL, nest_across_yield, NULL));
	must(!tutex_fiber_stop_workers());
}
#endif

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		SCENARIO(forwards),
		SCENARIO(backwards),
		SCENARIO(inversion),
		SCENARIO(open_ring),
		SCENARIO(close_ring),
		SCENARIO(random_orders),
		SCENARIO(repeated_inversion),
		SCENARIO(backwards_in_child),
		SCENARIO(deadlock),
		SCENARIO(crash),
		SCENARIO(try_backwards),
		SCENARIO(backwards_past_try),
		SCENARIO(contend),
		SCENARIO(pass_apple_on),
		SCENARIO(fair),
		SCENARIO(prefer_readers),
		SCENARIO(read_both_ways),
		SCENARIO(read_twice),
		SCENARIO(write_north),
		SCENARIO(write_south),
		SCENARIO(read_under_write),
		SCENARIO(write_under_read),
		SCENARIO(read_under_other_write),
		SCENARIO(zero_berry),
		SCENARIO(reuse_stack),
		SCENARIO(reuse_spin),
		SCENARIO(forwards_by_unmapped),
		SCENARIO(hold_too_many),
#ifndef POSIX
		SCENARIO(up_the_rungs),
		SCENARIO(down_the_rungs),
		SCENARIO(rank),
		SCENARIO(fibers_side_by_side),
		SCENARIO(backwards_in_fiber),
#endif
		{ 0 },
	};

	return run_scenarios(scenarios, argv);
}
